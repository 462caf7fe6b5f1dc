// Package runtime is the Reeve daemon: it wires the supervision tree to a
// store, to real processes and to HTTP, and starts and stops them in order.
//
// A program that embeds it calls [Init] first in main, and then [Open].
package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/reeve-runtime/reeve/actors"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/runtime/internal/clerk"
	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
	"github.com/reeve-runtime/reeve/runtime/internal/httpapi"
	"github.com/reeve-runtime/reeve/runtime/internal/mcp"
	"github.com/reeve-runtime/reeve/runtime/internal/notify"
)

const (
	// headerTimeout and idleTimeout bound a connection that sends no request.
	headerTimeout = 10 * time.Second
	idleTimeout   = 5 * time.Minute
	// lastWords is how long clients have to read the final changes.
	lastWords = time.Second
)

// ErrRunning says that another daemon has the data directory.
var ErrRunning = errors.New("a daemon is already running")

// Daemon is a running Reeve.
type Daemon struct {
	config  Config
	url     string
	token   string
	handler http.Handler
	tree    *actors.Tree

	undo        []func() error // what Open has done, to be undone in reverse
	shutdown    sync.Once
	hurry       func()
	treeStopped chan struct{}
	closed      chan struct{}
	err         error // read after treeStopped, and for good after closed
}

// Open starts a daemon. When it returns, whatever an earlier daemon left live
// has been ended, and the API is served. The context bounds only the start.
func Open(ctx context.Context, config Config) (*Daemon, error) {
	if !initialized.Load() {
		return nil, errNoInit
	}
	if err := config.complete(); err != nil {
		return nil, err
	}
	d := &Daemon{config: config, treeStopped: make(chan struct{}), closed: make(chan struct{})}
	if err := d.open(ctx); err != nil {
		return nil, errors.Join(err, d.unwind())
	}
	go func() {
		<-d.treeStopped
		d.err = errors.Join(d.err, d.unwind())
		close(d.closed)
	}()
	return d, nil
}

func (d *Daemon) open(ctx context.Context) error {
	dir := datadir.Dir(d.config.DataDir)
	hurried, hurry := context.WithCancel(context.Background())
	d.hurry = hurry
	launcher, err := newLauncher(hurried, d.config, dir)
	if err != nil {
		return err
	}
	targets, err := notifyTargets(d.config.Notify)
	if err != nil {
		return err
	}
	// The port comes first, so that a refusal has changed nothing.
	listener, err := d.listen(ctx, dir)
	if err != nil {
		return err
	}
	launcher.toolsURL = d.url + "/mcp"
	if err := dir.Create(); err != nil {
		return err
	}
	store, err := persistence.Open(dir.Store(), d.config.Limits.ChangeLogRetention)
	if errors.Is(err, persistence.ErrLocked) {
		return alreadyRunning(dir)
	} else if err != nil {
		return err
	}
	launcher.store = store
	d.onClose(store.Close)
	d.onClose(dir.Withdraw) // while the store is still ours, and only once every process is gone
	d.onClose(launcher.wait)
	if d.token, err = dir.EnsureToken(); err != nil {
		return err
	}
	// A full disk must refuse the start before the tree has begun a queued run, only to cut it short.
	if err := dir.DraftAnnouncement(datadir.Daemon{URL: d.url, PID: os.Getpid()}); err != nil {
		return err
	}
	observed, scrape, err := d.observe(store, launcher.catalog.List())
	if err != nil {
		return err
	}
	if err := d.startTree(ctx, observed, launcher); err != nil {
		return err
	}
	stopNotifying, err := notify.Start(notify.Config{Store: store, Targets: targets, BaseURL: cmp.Or(d.config.PublicURL, d.url), Logger: d.config.Logger})
	if err != nil {
		return err
	}
	d.onClose(func() error {
		stopNotifying()
		return nil
	})
	go d.keepAuditing(observed.metrics)
	desk, maxBody := &clerk.Clerk{
		Tree: d.tree, Stopped: d.treeStopped, Store: store, Catalog: launcher.catalog, NewID: newID,
		Logger: d.config.Logger, Worktrees: dir.Worktrees(),
	}, int64(d.config.Limits.MaxBodyBytes)
	d.handler = httpapi.New(httpapi.Config{
		Clerk: desk, Tools: mcp.New(mcp.Config{Clerk: desk, Tokens: launcher.tokens, Version: Version(), MaxBodyBytes: maxBody}),
		Metrics: observed.metrics, Scrape: scrape, Token: d.token, Version: Version(), Heartbeat: d.config.Limits.Heartbeat, MaxBodyBytes: maxBody,
		Listen: d.config.Listen, PublicURL: d.config.PublicURL, DataDir: d.config.DataDir,
	})
	d.serve(listener)
	return dir.Announce()
}

func (d *Daemon) listen(ctx context.Context, dir datadir.Dir) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", d.config.Listen)
	const inUseOnWindows = syscall.Errno(10048) // WSAEADDRINUSE, which Go does not take for EADDRINUSE
	if errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, inUseOnWindows) {
		if _, running := dir.Daemon(); running {
			return nil, alreadyRunning(dir)
		}
		return nil, fmt.Errorf("another program is listening on %s: stop it, or listen on another address (port 0 picks a free one)", d.config.Listen)
	} else if err != nil {
		return nil, fmt.Errorf("cannot listen on %q, which should be an address such as 127.0.0.1:7373: %w", d.config.Listen, err)
	}
	d.onClose(func() error {
		_ = listener.Close() // the server has, if it got as far as serving
		return nil
	})
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	d.url = "http://" + address.String()
	return listener, nil
}

func alreadyRunning(dir datadir.Dir) error {
	who := ""
	if other, running := dir.Daemon(); running {
		who = fmt.Sprintf(" (pid %d, at %s)", other.PID, other.URL)
	}
	return fmt.Errorf("%w on %s%s: use that one, or another data directory", ErrRunning, dir, who)
}

func (d *Daemon) startTree(ctx context.Context, store observedStore, launcher *launcher) error {
	restored, err := store.Begin()
	if err != nil {
		return err
	}
	limits, ready, dispatch := d.config.Limits, make(chan struct{}), startDispatcher()
	d.onClose(dispatch.close)
	d.tree, err = actors.Start(actors.Config{
		System: actors.NewSystem(), Store: store, Launcher: launcher, Clock: wallClock{}, NewID: newID, Logger: d.config.Logger,
		Observer: store.metrics, Paused: d.config.HoldQueues, Restored: restored, ActorOptions: dispatch.options,
		Limits: actors.Limits{
			InterruptGrace: limits.InterruptGrace, KillGrace: limits.KillGrace, StartTimeout: limits.StartTimeout,
			IdleTimeout: limits.IdleTimeout, SubagentSilence: limits.SubagentSilence, MaxSessions: limits.MaxSessions,
			MaxTaskDepth: limits.MaxTaskDepth,
		},
		Ready: func() { close(ready) },
		Done: func(err error) {
			d.err = err
			close(d.treeStopped)
		},
	})
	if err != nil {
		return err
	}
	select {
	case <-d.treeStopped:
		return d.err
	case <-ready:
	}
	d.onClose(func() error {
		d.shutdown.Do(d.tree.Shutdown)
		<-d.treeStopped
		return nil
	})
	if restored {
		err = store.Recovered()
	}
	return cmp.Or(err, ctx.Err())
}

func (d *Daemon) serve(listener net.Listener) {
	server := &http.Server{
		Handler: d.handler, ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout,
		ErrorLog: slog.NewLogLogger(d.config.Logger.Handler(), slog.LevelWarn),
	}
	served := make(chan error, 1)
	go func() {
		served <- server.Serve(listener)
		d.shutdown.Do(d.tree.Shutdown) // a daemon that nobody can reach must not go on
	}()
	d.onClose(func() error {
		ctx, cancel := context.WithTimeout(context.Background(), lastWords)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			_ = server.Close() // it fails only on the listener, which is closed
		}
		if err := <-served; !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
}

func (d *Daemon) onClose(undo func() error) { d.undo = append(d.undo, undo) }

func (d *Daemon) unwind() (err error) {
	for _, undo := range slices.Backward(d.undo) {
		err = errors.Join(err, undo())
	}
	return err
}

// URL is where the daemon listens.
func (d *Daemon) URL() string { return d.url }

// Handler serves the same routes as URL, for a program that has a server of its own.
// It refuses a Host that is not loopback, the address that was dialled, or PublicURL's.
func (d *Daemon) Handler() http.Handler { return d.handler }

// Client returns a client of this daemon.
func (d *Daemon) Client() *client.Client { return client.New(d.url, d.token) }

// Done is closed once the daemon has stopped: after Close or a request to shut down, or because its store has failed.
func (d *Daemon) Done() <-chan struct{} { return d.closed }

// Close ends all live work with the cause daemon_shutdown, waits until every
// process is gone, and closes the store. It returns the failure that stopped
// the daemon, if one did. If ctx ends first, what is left is killed without
// its grace, and Done says when the daemon has stopped.
func (d *Daemon) Close(ctx context.Context) error {
	d.shutdown.Do(d.tree.Shutdown)
	select {
	case <-d.closed:
		return d.err
	case <-ctx.Done():
		d.hurry()
		return ctx.Err()
	}
}
