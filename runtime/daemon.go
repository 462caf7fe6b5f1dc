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
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/runtime/internal/clerk"
	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
	"github.com/reeve-runtime/reeve/runtime/internal/desk"
	"github.com/reeve-runtime/reeve/runtime/internal/httpapi"
	"github.com/reeve-runtime/reeve/runtime/internal/hub"
	"github.com/reeve-runtime/reeve/runtime/internal/ids"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
	"github.com/reeve-runtime/reeve/runtime/internal/memory"
	"github.com/reeve-runtime/reeve/runtime/internal/metrics"
	"github.com/reeve-runtime/reeve/runtime/internal/notify"
	"github.com/reeve-runtime/reeve/runtime/internal/shims"
	"github.com/reeve-runtime/reeve/runtime/internal/tokens"
	"github.com/reeve-runtime/reeve/runtime/internal/tools"
	"github.com/reeve-runtime/reeve/runtime/internal/upkeep"
	"github.com/reeve-runtime/reeve/runtime/internal/worklog"
)

// ErrRunning says that another daemon has the data directory.
var ErrRunning = errors.New("a daemon is already running")

// Daemon is a running Reeve.
type Daemon struct {
	config  Config
	url     string
	handler http.Handler
	tree    *actors.Tree
	clerk   *clerk.Clerk
	store   *persistence.Store
	shims   *shims.Shims
	upkeep  *upkeep.Keeper
	began   time.Time

	listeners listeners
	server    *http.Server
	// endRequests ends the streams and waits that would keep the server from closing.
	endRequests context.CancelFunc
	operations  operations

	undo        []func() error // what Open has done, to be undone in reverse
	treeStopped chan struct{}
	closed      chan struct{}
	err         error // read after treeStopped, and for good after closed
}

// Open starts a daemon. When it returns, whatever an earlier daemon left live
// has been adopted or ended, and the API is served. The context bounds only the start.
func Open(ctx context.Context, config Config) (*Daemon, error) {
	if !initialized.Load() {
		return nil, errNoInit
	}
	if err := config.complete(); err != nil {
		return nil, err
	}
	config.answerPredecessor()
	d := &Daemon{config: config, began: time.Now(), treeStopped: make(chan struct{}), closed: make(chan struct{})}
	if err := d.open(ctx); err != nil {
		return nil, errors.Join(err, d.unwind())
	}
	go func() {
		<-d.treeStopped
		d.err = errors.Join(d.err, d.unwind())
		if d.tree.HandedOver() {
			d.err = errors.Join(d.err, d.execSuccessor())
		}
		close(d.closed)
	}()
	return d, nil
}

func (d *Daemon) open(ctx context.Context) error {
	catalog, err := newCatalog(d.config.Settings)
	if err != nil {
		return err
	}
	targets, err := notifyTargets(d.config.Notify)
	if err != nil {
		return err
	}
	// The port comes first, so that a refusal has changed nothing.
	if err := d.listenOnPort(ctx); err != nil {
		return err
	}
	if err := d.takeDataDir(); err != nil {
		return err
	}
	keeper, err := tokens.Open(d.dir())
	if err != nil {
		return err
	}
	observed, scrape, err := d.observe(catalog.List())
	if err != nil {
		return err
	}
	// Before the tree, which at once brings what agents have asked while there was no daemon.
	stopNotifying, err := notify.Start(notify.Config{
		Store: d.store, Dir: d.dir(), Targets: targets, BaseURL: cmp.Or(d.config.PublicURL, d.url), Logger: d.config.Logger,
	})
	if err != nil {
		return err
	}
	d.onClose(func() error {
		stopNotifying()
		return nil
	})
	local := machine.New(newMachine(d.dir(), d.config.Settings, catalog, d.shims))
	workers, err := d.openHub(observed.metrics)
	if err != nil {
		return err
	}
	d.clerk = clerk.New(&desk.Desk{Stopped: d.treeStopped, Store: d.store, NewID: ids.New, Logger: d.config.Logger}, local, workers)
	if d.config.Workers.Listen != "" {
		observed.fetch = d.clerk.Chores.Fetch
	}
	d.onClose(d.clerk.Chores.Close)
	d.onClose(workers.Close)
	toolbox := tools.New(d.clerk)
	left := worklog.Left(d.dir().Chores()) // before an agent can begin another
	machines := launcher{local, workers, d.store, d.config.Limits, d.config.Logger}
	if err := d.startTree(ctx, observed, machines, toolbox); err != nil {
		return err
	}
	d.clerk.Chores.FinishChores(left)
	if err := workers.Start(d.tree); err != nil {
		return err
	}
	if err := d.clerk.ExpectPresences(); err != nil {
		return err
	}
	d.clerk.Chores.KeepFetching()
	d.startUpkeep(d.clerk.Chores, observed.metrics)
	d.countExpiries(observed.metrics)
	go d.keepAuditing(observed.metrics)
	if d.config.Restartable { // or else the process, and so its collector, is another program's
		go memory.Manage(d.treeStopped)
	}
	d.handler = httpapi.New(httpapi.Config{
		Clerk: d.clerk, Tools: toolbox, Operator: operator{d}, Metrics: observed.metrics, Scrape: scrape, Tokens: keeper, Agents: d.shims, Version: Version(),
		Heartbeat: d.config.Limits.Heartbeat, MaxBodyBytes: int64(d.config.Limits.MaxBodyBytes),
		Listen: d.config.Listen, PublicURL: d.config.PublicURL, DataDir: d.config.DataDir,
	})
	d.serve()
	return d.dir().Announce()
}

func (d *Daemon) openHub(observer *metrics.Metrics) (*hub.Hub, error) {
	const framesPerLine = 4 // a request can have the same text as its title, its diff and its input
	workers, err := hub.Open(hub.Config{
		Dir: d.dir(), Listen: d.config.Workers.Listen, Advertise: d.config.Workers.Advertise, Version: Version(), Logger: d.config.Logger, Observer: observer,
		MaxFrame: framesPerLine * max(d.config.Limits.MaxLineBytes, 1<<20), Complete: d.shims.Complete,
		IsStored: func(id string) bool {
			_, err := d.store.Head(id)
			return !errors.Is(err, record.NotFound)
		},
	})
	observer.ShowWorkers(workers.List)
	return workers, err
}

func (d *Daemon) dir() datadir.Dir { return datadir.Dir(d.config.DataDir) }

// takeDataDir opens the store, whose lock makes the directory and its shims this daemon's.
func (d *Daemon) takeDataDir() (err error) {
	dir := d.dir()
	if err := dir.Create(); err != nil {
		return err
	}
	d.shims = newShims(d.config)
	if d.shims.IsWithin() {
		return fmt.Errorf("this is a process of one of the agents of %s, and so cannot be their daemon: start it from a terminal of your own", dir)
	}
	d.store, err = persistence.Open(dir.Store(), d.config.Limits.ChangeLogRetention)
	if errors.Is(err, persistence.ErrLocked) {
		return alreadyRunning(dir)
	} else if err != nil {
		return err
	}
	d.shims.Complete = prompts{d.store, d.config.Logger}.complete
	d.onClose(d.store.Close)
	d.onClose(d.leaveDataDir)
	if err := d.listenOnSocket(); err != nil {
		return err
	}
	// A full disk must refuse the start before the tree has begun a queued run, only to cut it short.
	return dir.DraftAnnouncement(datadir.Daemon{URL: d.url, PID: os.Getpid(), Socket: datadir.SocketName})
}

// leaveDataDir runs while the store is still ours. The announcement goes only once every process has.
func (d *Daemon) leaveDataDir() error {
	switch {
	case d.tree != nil && d.tree.HandedOver():
		d.shims.Close()
		if d.operations.isRestarting() {
			return nil // the next daemon has the same address and pid
		}
	case d.tree == nil || d.err != nil && d.config.Limits.detachGrace() > 0:
		d.shims.Close()
	default:
		d.shims.EndAll()
	}
	return d.dir().Withdraw()
}

func alreadyRunning(dir datadir.Dir) error {
	who := ""
	if other, running := dir.Daemon(); running {
		who = fmt.Sprintf(" (pid %d, at %s)", other.PID, other.URL)
	}
	return fmt.Errorf("%w on %s%s: use that one, or another data directory", ErrRunning, dir, who)
}

func (d *Daemon) startTree(ctx context.Context, store observedStore, machines launcher, toolbox *tools.Server) error {
	restored, err := store.Begin()
	if err != nil {
		return err
	}
	if restored {
		d.config.Logger.Warn("the store has been put back from a copy, so no agent is adopted and queued work is held")
	}
	adopt, err := store.Adoptable()
	if err != nil {
		return err
	}
	limits := d.config.Limits
	dispatch := startDispatcher()
	d.onClose(dispatch.close)
	ready := make(chan struct{})
	d.tree, err = actors.Start(actors.Config{
		System: actors.NewSystem(), Store: store, Clock: systemClock{d.began}, NewID: ids.New, Logger: d.config.Logger, Observer: store.metrics,
		Shims: ownShims{d.shims, machines}, Workers: machines, Roster: machines.hub.List(), Tools: toolbox,
		Adopt: adopt, Paused: d.config.HoldQueues, OnlyToShutDown: d.config.onlyToClose, Restored: restored, ActorOptions: dispatch.options,
		Limits: actors.Limits{
			InterruptGrace: limits.InterruptGrace, KillGrace: limits.KillGrace, StartTimeout: limits.StartTimeout,
			IdleTimeout: limits.IdleTimeout, SubagentSilence: limits.SubagentSilence, MaxSessions: limits.MaxSessions,
			MaxTaskDepth: limits.MaxTaskDepth, DetachGrace: limits.detachGrace(),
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
	toolbox.Serve(d.tree)
	d.onClose(func() error {
		// A start that fails from here on is no reason to end the agents that it has adopted.
		if adopt && limits.detachGrace() > 0 {
			d.tree.HandOver()
		} else {
			d.tree.Shutdown()
		}
		<-d.treeStopped
		return nil
	})
	if restored {
		err = store.Recovered()
	}
	return cmp.Or(err, store.SetAdoptable(limits.detachGrace() > 0), d.abandonIfCancelled(ctx))
}

// abandonIfCancelled takes a signal during the start as it would one after it.
func (d *Daemon) abandonIfCancelled(ctx context.Context) error {
	if ctx.Err() != nil {
		d.tree.Shutdown()
	}
	return ctx.Err()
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
func (d *Daemon) Client() *client.Client {
	token, _ := d.dir().Token() // without it, each call says that the token is missing
	return client.New(d.url, token)
}

// Done is closed once the daemon has stopped: after Close or a request to shut down, or because its store has failed.
func (d *Daemon) Done() <-chan struct{} { return d.closed }

// Close ends all live work with the cause daemon_shutdown, waits until every
// process is gone, and closes the store. It returns the failure that stopped
// the daemon, if one did. If ctx ends first, what is left is killed without
// its grace, and Done says when the daemon has stopped.
func (d *Daemon) Close(ctx context.Context) error {
	operator{d}.Shutdown()
	select {
	case <-d.closed:
		return d.err
	case <-ctx.Done():
		d.shims.Hurry()
		return ctx.Err()
	}
}
