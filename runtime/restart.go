package runtime

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/shims"
)

// A restart replaces the process by exec, so that its pid and its listeners stay, and a service manager
// sees nothing. These variables and the reply are what every release says to the one that follows it.
const (
	// checkVariable has the store's format and the link's version. A program that could take those over prints checkPassed, and exits.
	checkVariable = "REEVE_RESTART_CHECK"
	checkPassed   = "ready to take over"
	// listenersVariable has the descriptors of the port and the socket.
	listenersVariable = "REEVE_RESTART_LISTENERS"
)

const (
	checkTimeout = 30 * time.Second
	// maxComplaint is how much of what a failed check has printed is passed on, in bytes.
	maxComplaint = 2 << 10
	// lastCommands is how long the commands that are under way have to finish. New connections wait for the next daemon.
	lastCommands = 10 * time.Second
)

var errRestarting = record.Unavailable.Errorf("the daemon is restarting: try again")

var program string // set by Init

// Program returns the path from which this program was started, and so from which a restart starts the next.
// It is not where a link led then, since a package manager upgrades by moving the link.
func Program() string { return program }

func findProgram() string {
	actual, _ := os.Executable() // without it, the check says that there is no such file
	if len(os.Args) == 0 {
		return actual
	}
	named, _ := exec.LookPath(os.Args[0])
	named, _ = filepath.Abs(named)
	if disk.SameFile(named, actual) {
		return named
	}
	return actual
}

// successor is what the next program is given.
type successor struct{ port, socket *os.File }

func (o operator) Restart(ctx context.Context) error {
	if !o.config.Restartable || !shims.CanOutlast {
		return record.Unsupported.Errorf("this daemon cannot restart itself: only one that 'reeve serve' runs can, on Linux or macOS")
	}
	// A rival that has passed its check cuts this one short.
	if err := checkSuccessor(ctx); err != nil && !o.operations.isRestarting() {
		return record.Invalid.Errorf("the daemon goes on as it was, since %s could not take its place: %v", program, err)
	}
	ops := &o.operations
	ops.mu.Lock()
	defer ops.mu.Unlock()
	switch {
	case ops.successor != nil:
		return nil
	case ops.stopping || ops.draining:
		return record.Unavailable.Errorf("the daemon is shutting down; 'reeve shutdown --cancel' calls a drain off")
	}
	if err := o.store.SetAdoptable(true); err != nil {
		return err
	}
	port, err := o.listeners.port.(*net.TCPListener).File()
	if err != nil {
		return err
	}
	socket, err := o.listeners.socket.(*net.UnixListener).File()
	if err != nil {
		return errors.Join(err, port.Close())
	}
	ops.successor = &successor{port, socket}
	o.config.Logger.Info("restarting", "program", program)
	go func() {
		o.clerk.ExcuseAbsences()
		o.endRequests()
		o.stopServing(lastCommands)
		o.tree.HandOver()
	}()
	return nil
}

func checkSuccessor(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	check := exec.CommandContext(ctx, program, os.Args[1:]...)
	check.Env = append(os.Environ(), fmt.Sprintf("%s=%d %d", checkVariable, persistence.FormatVersion, link.Version))
	check.WaitDelay = time.Second
	output, err := check.Output() // which keeps a bounded part of stderr
	if failed, exited := errors.AsType[*exec.ExitError](err); exited && len(bytes.TrimSpace(failed.Stderr)) > 0 {
		return errors.New(record.Cut(strings.TrimPrefix(strings.TrimSpace(string(failed.Stderr)), "reeve: "), maxComplaint))
	}
	if err == nil && !bytes.Contains(output, []byte(checkPassed)) {
		return errors.New("it is not a Reeve")
	}
	return err
}

// answerPredecessor exits, if this process is only a running daemon's check.
func (c *Config) answerPredecessor() {
	versions, isCheck := os.LookupEnv(checkVariable)
	if !isCheck || !c.Restartable {
		return
	}
	if err := c.canTakeOver(versions); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println(checkPassed)
	os.Exit(0)
}

func (c *Config) canTakeOver(versions string) error {
	var format, linkVersion int
	if _, err := fmt.Sscan(versions, &format, &linkVersion); err != nil {
		return fmt.Errorf("%s is %q: %w", checkVariable, versions, err)
	}
	switch {
	case format > persistence.FormatVersion:
		return fmt.Errorf("the store has format %d, and it reads formats up to %d", format, persistence.FormatVersion)
	case linkVersion != link.Version:
		return fmt.Errorf("the running agents' link has version %d, and it has version %d: use 'reeve shutdown --drain', and start it then", linkVersion, link.Version)
	}
	if _, err := newCatalog(c.Settings); err != nil {
		return err
	}
	_, err := notifyTargets(c.Notify)
	return err
}

// inheritedListeners returns those of the daemon that this one has replaced, or none.
func (d *Daemon) inheritedListeners() (listeners, error) {
	var portFD, socketFD uintptr
	if _, err := fmt.Sscan(os.Getenv(listenersVariable), &portFD, &socketFD); err != nil || !d.config.Restartable {
		return listeners{}, nil //nolint:nilerr // there are none
	}
	reapInherited()
	port, portErr := listenerAt(portFD)
	socket, socketErr := listenerAt(socketFD)
	return listeners{port, socket}, errors.Join(portErr, socketErr, os.Unsetenv(listenersVariable))
}

func listenerAt(descriptor uintptr) (net.Listener, error) {
	file := os.NewFile(descriptor, "listener")
	listener, err := net.FileListener(file)
	return listener, errors.Join(err, file.Close())
}

// execSuccessor is for a daemon that has handed its shims over, and closed. It returns only if it has been asked to stop meanwhile, or fails.
func (d *Daemon) execSuccessor() error {
	ops := &d.operations
	ops.mu.Lock()
	defer ops.mu.Unlock()
	defer ops.successor.port.Close()
	defer ops.successor.socket.Close()
	if !ops.stopping {
		return replaceProcess(ops.successor)
	}
	withdrawn := d.dir().Withdraw()
	_, err := EndDetached(context.Background(), d.config)
	return errors.Join(withdrawn, err)
}
