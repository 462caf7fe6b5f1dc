//go:build live && linux

package live

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// setUpLimit covers the install and the build.
	setUpLimit = 8 * time.Minute
	// programsVariable hands the programs to the copy of the suite that runs in the namespace.
	programsVariable = "REEVE_LIVE_PROGRAMS"
)

// programs holds absolute paths, so that nothing is ever found on the user's PATH.
var programs struct{ Reeve, Node, Modules string }

func TestMain(m *testing.M) {
	var err error
	status := 1
	if handed := os.Getenv(programsVariable); handed == "" {
		status, err = runIsolated()
	} else if err = errors.Join(json.Unmarshal([]byte(handed), &programs), raiseLoopback()); err == nil {
		status = m.Run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "the live suite cannot run:", err)
	}
	os.Exit(status)
}

// runIsolated does what needs the network, and then runs the tests without it.
func runIsolated() (status int, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), setUpLimit)
	defer cancel()
	bin, err := os.MkdirTemp("", "reeve-live-")
	if err != nil {
		return 1, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(bin)) }()

	if programs.Node, err = findNode(ctx); err != nil {
		return 1, fmt.Errorf("it needs Node.js %d.%d or later, or micromamba to install that: %w", oldestNode[0], oldestNode[1], err)
	}
	if programs.Modules, err = installProviders(ctx); err != nil {
		return 1, fmt.Errorf("installing the providers: %w", err)
	}
	programs.Reeve = filepath.Join(bin, "reeve")
	build := []string{"build", "-o", programs.Reeve}
	if flag.Parse(); *recording {
		build = append(build, tapFlag)
	}
	if _, err := output(ctx, "", "go", append(build, "../../cmd/reeve")...); err != nil {
		return 1, err
	}
	return reexecute()
}

func reexecute() (status int, err error) {
	self, err := os.Executable()
	if err != nil {
		return 1, err
	}
	handed, err := json.Marshal(programs)
	if err != nil {
		return 1, err
	}
	cmd := exec.CommandContext(context.Background(), self) // its -timeout bounds it
	cmd.Args = os.Args
	cmd.Env = append(os.Environ(), programsVariable+"="+string(handed))
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET, Pdeathsig: syscall.SIGKILL}
	if os.Geteuid() != 0 {
		cmd.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	runtime.LockOSThread() // Pdeathsig follows the thread, not the process
	if err := cmd.Start(); err != nil {
		return 1, fmt.Errorf("it keeps real providers in a network namespace, and cannot make one here: "+
			"allow unprivileged user namespaces, or run it as root with CAP_SYS_ADMIN: %w", err)
	}
	if err := cmd.Wait(); err != nil {
		return max(1, cmd.ProcessState.ExitCode()), nil //nolint:nilerr // the tests have said what failed
	}
	return 0, nil
}

// raiseLoopback refuses to go on if there is any other way out.
func raiseLoopback() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("the network interface %s is up, so this is not its own namespace: unset %s", i.Name, programsVariable)
		}
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	request, err := unix.NewIfreq("lo")
	if err == nil {
		request.SetUint16(unix.IFF_UP)
		err = unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
	}
	if err = errors.Join(err, unix.Close(socket)); err != nil {
		return fmt.Errorf("bringing up loopback in its network namespace: %w", err)
	}
	return nil
}
