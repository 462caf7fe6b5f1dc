//go:build linux || darwin

package process

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// shimName does not say "reeve", so that killing the daemon by name spares the shims that clean up after it.
const shimName = "agent-shim"

// The shim's descriptors, after the provider's three.
const (
	controlFD = 3 + iota
	statusFD
	hurryFD
	lockFD
)

// descendants is how a shim knows what is beneath it.
type descendants interface {
	list() []entry
	// awaitNone is called once the shim has no child left.
	awaitNone()
}

// A shim takes over here, and not in main. This package needs so little that it is initialized
// before most of the program, whose start-up would nearly double the memory of every shim.
func init() { runShim(becomeShim) }

// runShim does the shim's work and exits, if this process was started as one. Otherwise it returns.
func runShim(become func() (descendants, error)) {
	if len(os.Args) < 4 || os.Args[0] != shimName {
		return
	}
	// Linux kills the provider if the thread that started it ends, so that must be this one.
	runtime.LockOSThread()
	for _, fd := range []int{controlFD, statusFD, hurryFD, lockFD} {
		syscall.CloseOnExec(fd)
	}
	statuses := json.NewEncoder(os.NewFile(statusFD, "status"))
	report := func(s status) { _ = statuses.Encode(s) } // a dead daemon needs no report
	grace, graceErr := time.ParseDuration(os.Args[1])
	beneath, err := become()
	if err = errors.Join(graceErr, err); err != nil {
		report(notStarted(err))
	} else {
		contain(&shimTree{beneath: beneath, lockName: os.Args[2], command: os.Args[3:]}, grace, whenClosed(), whenHurried(), report)
	}
	os.Exit(0)
}

// whenClosed returns a channel that is closed once the daemon has let go, or the shim is asked to end.
func whenClosed() <-chan struct{} {
	asked, closed := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(asked, unix.SIGTERM, unix.SIGINT, unix.SIGHUP, unix.SIGQUIT)
	go func() {
		_, _ = io.Copy(io.Discard, os.NewFile(controlFD, "control"))
		asked <- unix.SIGHUP
	}()
	go func() {
		<-asked
		close(closed)
	}()
	return closed
}

// whenHurried returns a channel that is closed if the daemon wants no more of the grace.
func whenHurried() <-chan struct{} {
	hurried := make(chan struct{})
	// The poller does the waiting, or every shim would need one more thread.
	_ = unix.SetNonblock(hurryFD, true)
	go func() {
		if n, _ := os.NewFile(hurryFD, "hurry").Read(make([]byte, 1)); n > 0 {
			close(hurried)
		}
	}()
	return hurried
}

// shimTree is the processes beneath this one.
type shimTree struct {
	beneath  descendants
	lockName string
	command  []string
	provider int
}

// lock holds until the shim exits.
func (t *shimTree) lock(closed <-chan struct{}) error {
	locked := make(chan error, 1)
	go func() {
		var err error = unix.EINTR
		for errors.Is(err, unix.EINTR) {
			err = unix.FcntlFlock(lockFD, awaitLock, &unix.Flock_t{Type: unix.F_WRLCK, Start: lockOffset(t.lockName), Len: 1})
		}
		locked <- err
	}()
	select {
	case <-closed:
		return errClosedFirst
	case err := <-locked:
		return err
	}
}

func (t *shimTree) start() (pid int, err error) {
	cmd := exec.Command(t.command[0], t.command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.SysProcAttr = providerAttributes()
	// With a group of its own, an agent's "kill 0" does not reach the shim.
	cmd.SysProcAttr.Setpgid = true
	switch err := cmd.Start(); {
	case errors.Is(err, exec.ErrNotFound):
		return 0, noProgram(t.command[0])
	case err != nil:
		return 0, err
	}
	// Held here too, the pipes would stay open after the provider had closed them.
	_, _ = os.Stdin.Close(), os.Stdout.Close()
	t.provider = cmd.Process.Pid
	return t.provider, nil
}

// wait reaps every child, adopted ones too.
func (t *shimTree) wait(exited func(how string)) {
	for {
		var how unix.WaitStatus
		switch pid, err := unix.Wait4(-1, &how, anyChild, nil); {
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
func (t *shimTree) ask() { signalAll(t.beneath.list(), unix.SIGTERM, unix.SIGCONT) }

func (t *shimTree) kill() { signalAll(t.beneath.list(), unix.SIGKILL) }

func describeExit(how unix.WaitStatus) string {
	if how.Signaled() {
		return "was killed by " + unix.SignalName(how.Signal())
	}
	return fmt.Sprintf("exited with status %d", how.ExitStatus())
}
