package process

import (
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Self is this program, even if its file has been replaced since it started.
const Self = "/proc/self/exe"

// markVariable carries Spec.Mark down to every descendant that keeps its environment.
const markVariable = "SUPERVISED_SESSION"

// shim is the daemon's side of a shim: the process, and one end of each pipe.
type shim struct {
	cmd                                           *exec.Cmd
	stdin, stdout, stderr, control, status, hurry *os.File
}

func startShim(spec Spec) (_ *shim, err error) {
	var ours, theirs []*os.File
	defer func() {
		if err != nil {
			theirs = append(theirs, ours...)
		}
		for _, f := range theirs {
			_ = f.Close()
		}
	}()
	for _, weWrite := range []bool{true, false, false, true, false, true} { // in the order of the shim's descriptors
		mine, other, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		if weWrite {
			mine, other = other, mine
		}
		ours, theirs = append(ours, mine), append(theirs, other)
	}
	lock, err := os.OpenFile(spec.LockFile, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	theirs = append(theirs, lock)

	cmd := &exec.Cmd{
		Path:  Self,
		Args:  append([]string{shimName, spec.KillGrace.String(), spec.LockName}, spec.Command...),
		Env:   append(slices.Clip(spec.Env), "PWD="+spec.Dir, markVariable+"="+spec.Mark),
		Dir:   spec.Dir,
		Stdin: theirs[0], Stdout: theirs[1], Stderr: theirs[2], ExtraFiles: theirs[3:],
		// In a session of its own, it is spared the Ctrl-C that is meant for the daemon.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &shim{cmd, ours[0], ours[1], ours[2], ours[3], ours[4], ours[5]}, nil
}

// wait returns once the shim and everything that was beneath it are dead.
func (s *shim) wait(spec Spec) {
	if s.cmd.Wait() != nil {
		// The shim was killed, and its descendants have gone to init.
		mark := markVariable + "=" + spec.Mark
		for signalAll(marked(mark), unix.SIGKILL) > 0 {
			time.Sleep(sweepInterval)
		}
	}
	for _, f := range []*os.File{s.stdout, s.stderr, s.status, s.hurry} {
		_ = f.Close()
	}
}

// unread returns how many bytes a pipe holds.
func unread(pipe *os.File) (n int64) {
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			if held, err := unix.IoctlGetInt(int(fd), unix.TIOCINQ); err == nil {
				n = int64(held)
			}
		})
	}
	return n
}
