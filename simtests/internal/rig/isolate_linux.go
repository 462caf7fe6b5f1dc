package rig

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// isolatedVariable tells the copy of the tests that runs in the namespaces from the one that started it.
const isolatedVariable = "REEVE_RIG_ISOLATED"

// Isolate runs the tests again in namespaces of their own, where there is only loopback and a
// mount is seen by nobody else. It returns only in that copy, whose environment has what
// prepare returned. Prepare runs outside, and is for what needs the network.
func Isolate(prepare func() (env []string, _ error)) {
	var err error
	status := 1
	if os.Getenv(isolatedVariable) == "" {
		status, err = runIsolated(prepare)
	} else if err = raiseLoopback(); err == nil {
		return
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "these tests cannot run:", err)
	}
	os.Exit(status)
}

func runIsolated(prepare func() ([]string, error)) (status int, _ error) {
	env, err := prepare()
	if err != nil {
		return 1, err
	}
	if out, err := exec.Command("go", "list", "-deps", "github.com/reeve-runtime/reeve/cmd/reeve").CombinedOutput(); err != nil {
		return 1, fmt.Errorf("fetching the modules that Main builds from: %w\n%s", err, out)
	}
	cmd := exec.Command(Must(os.Executable()), os.Args[1:]...) // its -timeout bounds it
	cmd.Env = append(append(os.Environ(), env...), isolatedVariable+"=1")
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	// Only when it unshares the mounts does Go also make them private.
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET, Unshareflags: syscall.CLONE_NEWNS, Pdeathsig: syscall.SIGKILL}
	if os.Geteuid() != 0 {
		cmd.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	runtime.LockOSThread() // Pdeathsig follows the thread, not the process
	if err := cmd.Start(); err != nil {
		return 1, fmt.Errorf("making their namespaces: allow unprivileged user namespaces, or run them as root with CAP_SYS_ADMIN: %w", err)
	}
	if cmd.Wait() != nil {
		return max(1, cmd.ProcessState.ExitCode()), nil //nolint:nilerr // the tests have said what failed
	}
	return 0, nil
}

// raiseLoopback refuses to go on if there is any other way out.
func raiseLoopback() error {
	for _, i := range Must(net.Interfaces()) {
		if i.Flags&net.FlagUp != 0 {
			return fmt.Errorf("the network interface %s is up, so this is not a new namespace: unset %s", i.Name, isolatedVariable)
		}
	}
	socket := Must(unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0))
	request := Must(unix.NewIfreq("lo"))
	request.SetUint16(unix.IFF_UP)
	return errors.Join(unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request), unix.Close(socket))
}
