package launcher

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/cmd/reeve/internal/service"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/system"
	"github.com/reeve-runtime/reeve/runtime"
	"github.com/reeve-runtime/reeve/runtime/client"
)

const (
	// startPatience is how long a command waits for a daemon that it, or a rival, has started.
	startPatience = time.Minute
	startPoll     = 10 * time.Millisecond
	// startLock is the file whose lock a command holds while it starts a daemon.
	startLock = "start.lock"
	// maxComplaint is how much of a daemon's log is shown if the start fails, in bytes.
	maxComplaint = 2 << 10
)

// ReachOrStart starts a daemon that outlasts this command, if there is none.
func (l Launcher) ReachOrStart(ctx context.Context) (*client.Client, error) {
	if daemon, err := l.Reach(ctx); !errors.Is(err, client.ErrNoDaemon) || l.IsRemote() {
		return daemon, err
	}
	config, err := l.Config("")
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(config.DataDir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot create the data directory: %w", err)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, startPatience, fmt.Errorf("no daemon has started on %s within %s", dir, startPatience))
	defer cancel()
	// Of those that race, the first starts one, and the rest then find it.
	unlock, err := system.Lock(ctx, filepath.Join(dir, startLock))
	if err != nil {
		return nil, err
	}
	defer unlock()
	if daemon, err := l.Reach(ctx); !errors.Is(err, client.ErrNoDaemon) {
		return daemon, err
	}
	// One of our own would keep the service's out.
	if manager, err := service.ForUser(service.Daemon); err == nil && manager.Serves(dir) && manager.Start(ctx) == nil {
		return l.awaitDaemon(ctx, nil)
	}
	return l.startDaemon(ctx, dir)
}

func (l Launcher) startDaemon(ctx context.Context, dir string) (*client.Client, error) {
	log, start, err := openLog(dir)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	serve := exec.Command(runtime.Program(), "serve", "--data", dir, "--listen", freeAddress(ctx))
	serve.Dir = dir
	serve.Stderr = log
	serve.SysProcAttr = system.Detached()
	if err := serve.Start(); err != nil {
		return nil, err
	}
	exited := make(chan struct{})
	go func() {
		_ = serve.Wait() // its log says why
		close(exited)
	}()
	daemon, err := l.awaitDaemon(ctx, exited)
	if err != nil {
		complaint, _ := io.ReadAll(io.NewSectionReader(log, start, maxComplaint))
		return nil, fmt.Errorf("%w\n%s", err, strings.TrimSpace(strings.TrimPrefix(string(complaint), "reeve: ")))
	}
	l.Console.Hint(fmt.Sprintf("Started a daemon in the background, at %s. It logs to %s, and 'reeve shutdown' stops it.", daemon.URL(), log.Name()))
	return daemon, nil
}

// awaitDaemon waits on a little after ours has exited: one that was started by hand may have been quicker.
func (l Launcher) awaitDaemon(ctx context.Context, exited <-chan struct{}) (*client.Client, error) {
	var overdue <-chan time.Time
	for {
		if daemon, err := l.Reach(ctx); !errors.Is(err, client.ErrNoDaemon) {
			return daemon, err
		}
		select {
		case <-exited:
			exited = nil
			overdue = time.After(time.Second)
		case <-overdue:
			return nil, errors.New("a daemon could not be started")
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(startPoll):
		}
	}
}

// Revive starts a daemon if a client's has gone. The client reaches that too, through the same socket.
func (l Launcher) Revive(ctx context.Context, daemon *client.Client) error {
	if _, err := daemon.Providers(ctx); !errors.Is(err, client.ErrNoDaemon) {
		return nil // the call that follows reports any other
	}
	_, err := l.ReachOrStart(ctx)
	return err
}

// freeAddress prefers the usual one, at which a browser is already signed in.
func freeAddress(ctx context.Context) string {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", DefaultAddress)
	if err != nil {
		return "127.0.0.1:0"
	}
	_ = listener.Close()
	return DefaultAddress
}
