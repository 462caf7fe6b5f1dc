package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// rivalStart is how long run waits for a daemon that another run is just starting, or stopping.
const rivalStart = 5 * time.Second

// withAnyDaemon serves one for as long as it takes, if none is running.
func (c *cli) withAnyDaemon(ctx context.Context, do func() error) (err error) {
	began := time.Now()
	own, err := c.connectOrServe(ctx, false)
	if err != nil {
		return err
	}
	if own != nil {
		defer func() { err = errors.Join(err, c.stopServing(ctx, own, began)) }()
	}
	return do()
}

// connectOrServe returns the daemon that it has opened, if it found none.
func (c *cli) connectOrServe(ctx context.Context, detach bool) (*runtime.Daemon, error) {
	if detach {
		return nil, c.connectOrStart(ctx)
	}
	for deadline := time.Now().Add(rivalStart); ; {
		if err := c.reachDaemon(ctx); !errors.Is(err, client.ErrNoDaemon) || c.remote() {
			return nil, err
		}
		config, err := c.daemonConfig("")
		if err != nil {
			return nil, err
		}
		if len(runtime.Detached(config.DataDir)) > 0 || config.Workers.Listen != "" {
			return nil, c.connectOrStart(ctx) // or this command would adopt agents, only to end them
		}
		config.HoldQueues = true // or this command would start them, only to cut them short
		daemon, err := runtime.Open(ctx, config)
		if err == nil {
			c.daemon = daemon.Client()
		}
		if !errors.Is(err, runtime.ErrRunning) || time.Now().After(deadline) {
			return daemon, err
		}
	}
}

// stopServing closes the command's own daemon, once the work that others have given it is over.
func (c *cli) stopServing(ctx context.Context, daemon *runtime.Daemon, began time.Time) error {
	var view client.View
	for event, err := range c.daemon.Follow(ctx, "", "") {
		view.Apply(event)
		state := view.State()
		busy := slices.ContainsFunc(state.Runs, func(run record.Run) bool {
			return run.Live() && (run.Status != record.Queued || run.HeldBy == "" && run.CreatedAt.After(began))
		}) || slices.ContainsFunc(state.Tasks, func(task record.Task) bool {
			return task.Live() && task.WakeError == "" && task.CreatedAt.After(began)
		}) || slices.ContainsFunc(state.Sessions, func(session record.Session) bool { return session.Busy })
		if err != nil || !busy {
			break
		}
		if event.Type == record.EventSnapshot {
			c.hint("Other commands have given this daemon work, so it serves until that is over. Ctrl-C ends it now.")
		}
	}
	return c.closeDaemon(daemon)
}
