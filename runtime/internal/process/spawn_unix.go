//go:build linux || darwin

package process

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// markVariable carries Spec.Mark down to every descendant that keeps its environment.
const markVariable = "SUPERVISED_SESSION"

// shim is the daemon's side of a shim: the process, and one end of each pipe.
type shim struct {
	cmd                                             *exec.Cmd
	stdin, stdout, stderr, control, status, hurried *os.File
	statuses                                        *json.Decoder
}

func startShim(spec Spec) (_ *shim, err error) {
	var ours, theirs []*os.File
	defer func() {
		if err != nil {
			theirs = append(theirs, ours...)
		}
		closeAll(theirs...)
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
	return &shim{cmd, ours[0], ours[1], ours[2], ours[3], ours[4], ours[5], json.NewDecoder(bufio.NewReaderSize(ours[4], 256))}, nil
}

func (s *shim) next() (next status) {
	if s.statuses.Decode(&next) != nil {
		next.Error = "lost its shim, which was killed"
	}
	return next
}

func (s *shim) close() { closeAll(s.control) }

// hurry sends a byte and not a close, which the daemon's death would be too. It fails only if all are dead.
func (s *shim) hurry() { _, _ = s.hurried.Write([]byte{0}) }

// wait returns once the shim and everything that was beneath it are dead.
func (s *shim) wait(spec Spec) {
	if s.cmd.Wait() != nil {
		// The shim was killed, and its descendants have gone to init.
		mark := markVariable + "=" + spec.Mark
		for signalAll(marked(mark), unix.SIGKILL) > 0 {
			time.Sleep(sweepInterval)
		}
	}
	closeAll(s.stdout, s.stderr, s.status, s.hurried)
}

func pipeHolds(fd uintptr) int64 {
	held, _ := unix.IoctlGetInt(int(fd), countUnread) // 0 on failure
	return int64(held)
}
