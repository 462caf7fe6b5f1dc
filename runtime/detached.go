package runtime

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
	"github.com/reeve-runtime/reeve/runtime/internal/shims"
)

// catchUpWait is how long EndDetached waits for what the agents have done since their daemon died.
const catchUpWait = 2 * time.Second

func newShims(config Config) *shims.Shims {
	return shims.New(shims.Config{Dir: datadir.Dir(config.DataDir), KillGrace: config.Limits.KillGrace, Logger: config.Logger})
}

// Detached names the sessions whose agents work on in a data directory that has no daemon.
func Detached(dataDir string) []string {
	found := newShims(Config{DataDir: dataDir})
	return slices.DeleteFunc(found.List(), func(session string) bool { return !found.IsRunning(session) })
}

// EndDetached does for a data directory that has no daemon what Close would have done, and returns
// how many sessions it has ended. Their processes are ended even if the store cannot be opened.
func EndDetached(ctx context.Context, config Config) (sessions int, _ error) {
	config = Config{DataDir: config.DataDir, Logger: config.Logger, HoldQueues: true, onlyToClose: true, Settings: Settings{Limits: config.Limits, Workers: config.Workers}}
	config.Limits.DetachGrace = nil
	if err := config.complete(); err != nil {
		return 0, err
	}
	left := newShims(config)
	sessions = len(left.List())
	if sessions == 0 && config.Workers.Listen == "" {
		return 0, nil
	}
	daemon, err := Open(ctx, config)
	if errors.Is(err, ErrRunning) {
		return 0, err
	}
	if err == nil {
		sessions += daemon.sessionsOnWorkers()
		daemon.awaitCaughtUp(ctx)
		err = daemon.Close(context.WithoutCancel(ctx))
	}
	if err != nil {
		left.EndAll()
		return sessions, fmt.Errorf("the agents have been ended, but that is not recorded: %w", err)
	}
	return sessions, nil
}

func (d *Daemon) sessionsOnWorkers() (sessions int) {
	live, _ := d.store.Live() // it has just been read
	for _, s := range live.Sessions {
		sessions += oneIf(s.Worker != "")
	}
	return sessions
}

func (d *Daemon) awaitCaughtUp(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, catchUpWait)
	defer cancel()
	for ctx.Err() == nil {
		changed := d.store.Changed()
		live, err := d.store.Live()
		if err != nil || !slices.ContainsFunc(live.Sessions, func(s record.Session) bool { return s.Detached }) {
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}
