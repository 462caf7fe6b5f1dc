package process

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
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

// sweepInterval is the pause between rounds of SIGKILL, which a forking process can outrun once.
const sweepInterval = 10 * time.Millisecond

// RunShim does the shim's work and exits, if this process was started as one. Otherwise it returns.
func RunShim() {
	if len(os.Args) < 4 || os.Args[0] != shimName {
		return
	}
	// The provider is killed if the thread that started it ends, so that must be this one.
	runtime.LockOSThread()
	for _, fd := range []int{controlFD, statusFD, hurryFD, lockFD} {
		syscall.CloseOnExec(fd)
	}
	_ = os.WriteFile("/proc/self/comm", []byte(shimName), 0) // only for the look of ps
	statuses := json.NewEncoder(os.NewFile(statusFD, "status"))
	report := func(s status) { _ = statuses.Encode(s) } // a dead daemon needs no report
	if err := contain(os.Args[1], os.Args[2], os.Args[3:], report); err != nil {
		report(status{Error: "could not be started: " + err.Error()})
	}
	os.Exit(0)
}

// contain runs the provider, and returns once it and all its descendants are dead.
func contain(graceText, lockName string, command []string, report func(status)) error {
	grace, err := time.ParseDuration(graceText)
	if err != nil {
		return err
	}
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("becoming a subreaper: %w", err)
	}
	closed := whenClosed()
	locked := make(chan error, 1)
	go func() { locked <- lock(lockName) }()
	select {
	case <-closed:
		return errors.New("the session was closed first")
	case err := <-locked:
		if err != nil {
			return fmt.Errorf("locking the thread: %w", err)
		}
	}

	pid, err := startProvider(command)
	if err != nil {
		return err
	}
	report(status{PID: pid})
	exited, childless := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(childless)
		reap(pid, func(how unix.WaitStatus) {
			report(status{Error: describeExit(how)})
			close(exited)
		})
	}()
	select {
	case <-closed:
	case <-exited:
	}

	// A stopped process would not act on SIGTERM.
	signalAll(descendants(), unix.SIGTERM, unix.SIGCONT)
	hurried := whenHurried()
	for wait := grace; ; wait = sweepInterval {
		select {
		case <-childless:
			return nil
		case <-hurried:
		case <-time.After(wait):
		}
		signalAll(descendants(), unix.SIGKILL)
	}
}

// lock takes the byte of the lock file that a name hashes to, until the shim
// exits. One empty file then serves every thread, and none has to be cleaned up.
func lock(name string) error {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name))
	return unix.FcntlFlock(lockFD, unix.F_OFD_SETLKW, &unix.Flock_t{Type: unix.F_WRLCK, Start: int64(hash.Sum64() >> 2), Len: 1})
}

// whenClosed returns a channel that gets a value once the daemon has let go, or the shim is asked to end.
func whenClosed() <-chan os.Signal {
	closed := make(chan os.Signal, 1)
	signal.Notify(closed, unix.SIGTERM, unix.SIGINT, unix.SIGHUP, unix.SIGQUIT)
	go func() {
		_, _ = io.Copy(io.Discard, os.NewFile(controlFD, "control"))
		closed <- unix.SIGHUP
	}()
	return closed
}

// whenHurried returns a channel that gets a value if the daemon wants no more of the grace.
func whenHurried() <-chan struct{} {
	hurried := make(chan struct{}, 1)
	go func() {
		if n, _ := os.NewFile(hurryFD, "hurry").Read(make([]byte, 1)); n > 0 {
			hurried <- struct{}{}
		}
	}()
	return hurried
}

func startProvider(command []string) (pid int, err error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	// With a group of its own, an agent's "kill 0" does not reach the shim.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	switch err := cmd.Start(); {
	case errors.Is(err, exec.ErrNotFound):
		return 0, fmt.Errorf("there is no program %q on the daemon's PATH: install it, or set the provider's command in the configuration", command[0])
	case err != nil:
		return 0, err
	}
	// Held here too, the pipes would stay open after the provider had closed them.
	_, _ = os.Stdin.Close(), os.Stdout.Close()
	return cmd.Process.Pid, nil
}

// reap waits for every child, adopted ones too. A subreaper with no child has no descendant.
func reap(provider int, exited func(unix.WaitStatus)) {
	for {
		var how unix.WaitStatus
		switch pid, err := unix.Wait4(-1, &how, unix.WALL, nil); {
		case errors.Is(err, unix.ECHILD):
			return
		case pid == provider:
			provider = 0 // the number may be used again
			exited(how)
		}
	}
}

func describeExit(how unix.WaitStatus) string {
	if how.Signaled() {
		return "was killed by " + unix.SignalName(how.Signal())
	}
	return fmt.Sprintf("exited with status %d", how.ExitStatus())
}
