//go:build linux || darwin

package process

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"golang.org/x/sys/unix"
)

// descendants is how this process knows what is beneath it.
type descendants interface {
	list() []entry
	// awaitNone is called once it has no child left.
	awaitNone()
}

// followDescendants is a variable so that Linux can test the way of macOS.
var followDescendants = followDescendantsHere

// ownTree is the processes beneath this one.
type ownTree struct {
	spec     Spec
	beneath  descendants
	stdio    []*os.File // the provider's ends, until it has them
	lockFile *os.File
	provider int
	monitor  int // the same, if Spec.Monitored
}

func newTree(spec Spec) (_ tree, _ pipes, err error) {
	t := &ownTree{spec: spec}
	var ours []*os.File
	defer func() {
		if err != nil {
			closeAll(ours...)
			t.close()
		}
	}()
	t.beneath, err = followDescendants(markVariable + "=" + spec.Mark)
	if err != nil {
		return nil, pipes{}, err
	}
	for _, weWrite := range []bool{true, false, false} {
		mine, theirs, err := os.Pipe()
		if err != nil {
			return nil, pipes{}, err
		}
		if weWrite {
			mine, theirs = theirs, mine
		}
		ours = append(ours, mine)
		t.stdio = append(t.stdio, theirs)
	}
	t.lockFile, err = os.OpenFile(spec.LockFile, os.O_RDWR|os.O_CREATE, 0o600)
	return t, pipes{ours[0], ours[1], ours[2]}, err
}

func (t *ownTree) close() { closeAll(append(t.stdio, t.lockFile)...) }

func (t *ownTree) tryLock() (isBusy bool, _ error) {
	err := unix.FcntlFlock(t.lockFile.Fd(), setLock, &unix.Flock_t{Type: unix.F_WRLCK, Start: lockOffset(t.spec.LockName), Len: 1})
	return errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EACCES), err
}

func (t *ownTree) start() (pid int, err error) {
	// Held here too, the pipes would stay open after the provider had closed them.
	defer closeAll(slices.Concat(t.stdio, t.spec.Files)...)
	program, err := FindProgram(t.spec)
	if err != nil {
		return 0, err
	}
	cmd := &exec.Cmd{
		Path: program, Args: t.spec.Command, Dir: t.spec.Dir,
		Env:   append(slices.Clip(t.spec.Env), "PWD="+t.spec.Dir, markVariable+"="+t.spec.Mark),
		Stdin: t.stdio[0], Stdout: t.stdio[1], Stderr: t.stdio[2], ExtraFiles: t.spec.Files, SysProcAttr: providerAttributes(),
	}
	// With a group of its own, an agent's "kill 0" does not reach the shim.
	cmd.SysProcAttr.Setpgid = true
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	t.provider = cmd.Process.Pid
	if t.spec.Monitored {
		t.monitor = t.provider
	}
	return t.provider, nil
}

// wait reaps every child, adopted ones too.
func (t *ownTree) wait(exited func(how string)) {
	for {
		var how unix.WaitStatus
		pid, err := unix.Wait4(-1, &how, anyChild, nil)
		switch {
		case errors.Is(err, unix.ECHILD):
			t.beneath.awaitNone()
			return
		case pid == t.provider:
			t.provider = 0 // the number may be used again
			exited(describeExit(how))
		}
	}
}

// A stopped process would not act on SIGTERM.
func (t *ownTree) ask() {
	isMonitor := func(e entry) bool { return e.pid == t.monitor }
	signalAll(slices.DeleteFunc(t.beneath.list(), isMonitor), unix.SIGTERM, unix.SIGCONT)
}

func (t *ownTree) kill() { signalAll(t.beneath.list(), unix.SIGKILL) }

func describeExit(how unix.WaitStatus) string {
	if how.Signaled() {
		return "was killed by " + unix.SignalName(how.Signal())
	}
	return fmt.Sprintf("exited with status %d", how.ExitStatus())
}

func pipeHolds(fd uintptr) int64 {
	held, _ := unix.IoctlGetInt(int(fd), countUnread) // 0 on failure
	return int64(held)
}
