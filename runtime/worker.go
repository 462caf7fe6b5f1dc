package runtime

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/reeve-runtime/reeve/runtime/internal/carrier"
	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
	"github.com/reeve-runtime/reeve/runtime/internal/hub"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
	"github.com/reeve-runtime/reeve/runtime/internal/shims"
	"github.com/reeve-runtime/reeve/runtime/internal/worker"
)

// WorkerConfig is how a worker is set up.
type WorkerConfig struct {
	// DataDir is as in Config. A daemon may be using the same one.
	DataDir string
	// Join is what 'reeve worker add' has printed. The worker remembers it, so it is needed only once.
	Join string
	// Settings give it its providers, its projects, what it offers, and the limits on its sessions.
	Settings
	Logger *slog.Logger
}

var (
	// ErrWorkerRemoved says that the daemon no longer knows the worker. Its agents have been ended.
	ErrWorkerRemoved = worker.ErrRemoved
	// ErrWorkerRefused says that the daemon cannot serve the worker as it is, such as for its version.
	ErrWorkerRefused = worker.ErrRefused
	// ErrEndAgents has a worker end its agents before it stops, if it is the cause of its context's end.
	ErrEndAgents = errors.New("the worker is to end its agents")
	// ErrNoJoin says that a worker has neither been given a join string, nor remembers one.
	ErrNoJoin = errors.New("this machine has no join string")
)

// lockWait outlasts another command's look at whether a worker is running.
const lockWait = 500 * time.Millisecond

// RunWorker lends this machine to a daemon until ctx ends, or that refuses it for good. Its agents
// then work on for the daemon's DetachGrace, so that a worker which is started again loses nothing.
func RunWorker(ctx context.Context, config WorkerConfig) error {
	local, err := config.open()
	if err != nil {
		return err
	}
	lock := flock.New(local.Dir.WorkerLock())
	trying, giveUp := context.WithTimeout(context.Background(), lockWait)
	defer giveUp()
	if _, err := lock.TryLockContext(trying, lockWait/10); errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("a worker is already running on %s: use that one, or another data directory", config.DataDir)
	} else if err != nil {
		return err
	}
	defer lock.Close()
	join, err := RememberJoin(config.DataDir, config.Join)
	if err != nil {
		return err
	}
	installation, err := installationOf(local.Dir)
	if err != nil {
		return err
	}
	// It stays connected while it ends its agents, so that the daemon hears of that.
	connected, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer hangUp()
	defer context.AfterFunc(ctx, func() {
		if errors.Is(context.Cause(ctx), ErrEndAgents) {
			local.Shims.EndEach()
		}
		hangUp()
	})()
	parsed, _ := carrier.ParseJoin(join) // it has been
	err = worker.Run(connected, worker.Config{Join: parsed, Installation: installation, Host: worker.Machine{Local: local, Logger: config.Logger}, Logger: config.Logger})
	if errors.Is(err, ErrWorkerRemoved) || errors.Is(context.Cause(ctx), ErrEndAgents) || !shims.CanOutlast {
		local.Shims.EndEach()
	}
	local.Shims.Close()
	return errors.Join(err, local.Close())
}

func (c *WorkerConfig) open() (*machine.Local, error) {
	if !initialized.Load() {
		return nil, errNoInit
	}
	whole := Config{DataDir: c.DataDir, Settings: c.Settings, Logger: c.Logger}
	if err := whole.complete(); err != nil {
		return nil, err
	}
	c.DataDir = whole.DataDir
	c.Logger = whole.Logger
	catalog, err := newCatalog(whole.Settings)
	if err != nil {
		return nil, err
	}
	offer := func() carrier.Offer {
		return carrier.Offer{Version: Version(), Labels: c.Worker.Labels, Providers: catalog.List(), Slots: whole.Limits.MaxSessions, MaxMode: c.Worker.MaxMode}
	}
	if err := hub.CheckOffer(offer()); err != nil {
		return nil, fmt.Errorf("in the configuration, %w", err)
	}
	dir := datadir.Dir(c.DataDir).Worker()
	if err := dir.Create(); err != nil {
		return nil, err
	}
	its := shims.New(shims.Config{Dir: dir, KillGrace: whole.Limits.KillGrace, Logger: c.Logger})
	if its.IsWithin() {
		return nil, fmt.Errorf("this is a process of one of the agents of %s, and so cannot be their worker: start it from a terminal of your own", c.DataDir)
	}
	config := newMachine(dir, whole.Settings, catalog, its)
	config.Offer = offer
	return machine.New(config), nil
}

// RememberJoin checks a join string, and keeps it for the worker of a data directory. For "", it returns the one that is kept.
func RememberJoin(dataDir, given string) (string, error) {
	dir := datadir.Dir(dataDir).Worker()
	kept, err := os.ReadFile(dir.Path(datadir.Join))
	if given == "" && errors.Is(err, fs.ErrNotExist) {
		return "", ErrNoJoin
	} else if given == "" && err != nil {
		return "", err
	}
	join, err := carrier.ParseJoin(cmp.Or(given, string(kept)))
	if err != nil || join.String() == strings.TrimSpace(string(kept)) {
		return join.String(), err
	}
	if err := dir.Create(); err != nil {
		return "", err
	}
	return join.String(), dir.Save(datadir.Join, []byte(join.String()))
}

func installationOf(dir datadir.Dir) (string, error) {
	kept, err := os.ReadFile(dir.Path(datadir.Installation))
	if errors.Is(err, fs.ErrNotExist) {
		kept = []byte(rand.Text())
		err = dir.Save(datadir.Installation, kept)
	}
	return strings.TrimSpace(string(kept)), err
}

// WorkersAgents names the sessions that have processes on this machine for another's daemon.
func WorkersAgents(dataDir string) []string { return Detached(string(datadir.Dir(dataDir).Worker())) }

// EndWorkersAgents ends those, unless the worker is running. It returns how many sessions it has ended.
func EndWorkersAgents(dataDir string) int {
	config := Config{DataDir: string(datadir.Dir(dataDir).Worker())}
	lock := flock.New(datadir.Dir(config.DataDir).WorkerLock())
	if isOurs, _ := lock.TryLock(); !isOurs || config.complete() != nil { // it fails if this machine has never been one
		return 0
	}
	defer lock.Close()
	left := newShims(config)
	defer left.EndAll()
	return len(left.List())
}
