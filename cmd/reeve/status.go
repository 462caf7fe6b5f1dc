package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/runtime"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// statusPatience is how long status waits for a daemon that is there, but may be paused or hung.
const statusPatience = 10 * time.Second

var errNoAnswer = errors.New("a daemon is running, but does not answer: it may be paused")

func (c *cli) statusCommand() *cobra.Command {
	return offline(&cobra.Command{
		Use:   "status",
		Short: "Say whether a daemon runs, and what is live",
		Long: `Say whether a daemon runs, its version and address, how much is live, and how much room its store
has. With none, it names the sessions whose agents are working on without one, and exits 1. On a
machine that is a worker, it also says whether that runs and is connected.`,
		Example: "  reeve status\n  reeve status --json",
	}, func(ctx context.Context, _ []string) error {
		ctx, cancel := context.WithTimeout(ctx, statusPatience)
		defer cancel()
		var daemon record.Daemon
		err := c.connect()
		if err == nil {
			daemon, err = c.daemon.Status(ctx)
		}
		switch {
		case errors.Is(err, client.ErrNoDaemon) && !c.launcher().IsRemote():
			return c.reportNoDaemon()
		case errors.Is(err, context.DeadlineExceeded):
			return errNoAnswer
		case err != nil:
			return err
		}
		workers, _ := c.daemon.Workers(ctx) // an older daemon has no such list
		own := c.ownWorker()
		return c.report(struct {
			Running bool `json:"running"`
			record.Daemon
			Workers []record.Worker       `json:"workers,omitempty"`
			Worker  *runtime.WorkerStatus `json:"worker,omitempty"`
		}{true, daemon, workers, own}, func() {
			c.health().Daemon(daemon, c.launcher().IsRemote())
			c.health().Store(daemon.Store)
			c.health().Workers(workers)
			c.health().OwnWorker(own)
		})
	})
}

func (c *cli) reportNoDaemon() error {
	dir, err := c.launcher().Directory()
	if err != nil {
		return err
	}
	detached := append([]string{}, runtime.Detached(dir)...)
	status, own := map[string]any{"running": false, "detached_sessions": detached}, c.ownWorker()
	if own != nil {
		status["worker"] = own
	}
	err = c.report(status, func() {
		c.health().OwnWorker(own)
		c.out.Linef("no daemon is running on %s", term.Line(dir))
		if len(detached) == 0 {
			return
		}
		c.out.Linef("%s detached, and waiting for one:", phrase.Plural(len(detached), "session"))
		for _, session := range detached {
			c.out.Linef("  %s", term.Line(session))
		}
		c.hint("'reeve serve' adopts them, and 'reeve shutdown' ends them.")
	})
	if err != nil {
		return err
	}
	return exit.ErrShown
}
