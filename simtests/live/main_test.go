//go:build live && linux

package live

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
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

//go:embed package.json
var manifest []byte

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

	if programs.Node, err = output(ctx, "", "node", "--print", "process.execPath"); err != nil {
		return 1, fmt.Errorf("it needs Node.js: %w", err)
	}
	if programs.Modules, err = install(ctx); err != nil {
		return 1, fmt.Errorf("installing the providers: %w", err)
	}
	programs.Reeve = filepath.Join(bin, "reeve")
	if _, err := output(ctx, "", "go", "build", "-o", programs.Reeve, "../../cmd/reeve"); err != nil {
		return 1, err
	}
	return reexecute()
}

// install returns a node_modules that matches package.json. It gets its name
// only once it is whole, so an install that was cut short is never used.
func install(ctx context.Context) (modules string, err error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	cache = filepath.Join(cache, "reeve-live")
	modules = filepath.Join(cache, fmt.Sprintf("%.8x", sha256.Sum256(manifest)), "node_modules")
	if exists(modules) {
		return modules, nil
	}
	if err := os.MkdirAll(cache, 0o700); err != nil {
		return "", err
	}
	staging, err := os.MkdirTemp(cache, "partial-")
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(staging)) }()
	if err := os.WriteFile(filepath.Join(staging, "package.json"), manifest, 0o600); err != nil {
		return "", err
	}
	// An install script could launch its provider, with the user's environment and the network.
	if _, err := output(ctx, staging, "npm", "install", "--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund"); err != nil {
		return "", err
	}
	if err := os.Rename(staging, filepath.Dir(modules)); err != nil && !exists(modules) { // or another run has finished first
		return "", err
	}
	return modules, nil
}

func output(ctx context.Context, dir, program string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return strings.TrimSpace(string(stdout)), nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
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
