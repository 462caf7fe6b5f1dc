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
		Long: `Say whether a daemon runs, its version and address, and how much is live. With none, it names
the sessions whose agents are working on without one, and exits 1. On a machine that is a
worker, it also says whether that runs and is connected.`,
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
		case errors.Is(err, client.ErrNoDaemon) && !c.remote():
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
			c.describeDaemon(daemon)
			c.describeWorkers(workers)
			c.describeOwnWorker(own)
		})
	})
}

func (c *cli) describeDaemon(d record.Daemon) {
	c.out.Linef("reeve %s is running at %s (pid %d, up %s)", term.Line(d.Version), term.Line(d.URL), d.PID, phrase.Span(time.Since(d.StartedAt)))
	live := d.Live
	c.out.Linef("%s, %d detached; %d running and %d queued runs; %s; %s", phrase.Plural(live.Sessions, "session"), live.Detached,
		live.Running, live.Queued, phrase.Plural(live.Tasks, "open task"), phrase.Plural(live.Requests, "pending request"))
	if grace := time.Duration(d.DetachGrace * float64(time.Second)); grace > 0 {
		c.out.Linef("if it dies, agents work on for %s", phrase.Span(grace))
	} else {
		c.out.Linef("if it dies, so do its agents")
	}
	switch {
	case !d.DrainUntil.IsZero():
		c.out.Linef("it is draining, and ends what is left in %s", phrase.Span(time.Until(d.DrainUntil)))
	case d.Draining:
		c.out.Linef("it is draining")
	}
	if d.Version != runtime.Version() && !c.remote() {
		c.hint("This command is reeve " + runtime.Version() + ". 'reeve restart' loads the program that is now at the daemon's path.")
	}
}

func (c *cli) reportNoDaemon() error {
	dir, err := c.dataDirectory()
	if err != nil {
		return err
	}
	detached := append([]string{}, runtime.Detached(dir)...)
	status, own := map[string]any{"running": false, "detached_sessions": detached}, c.ownWorker()
	if own != nil {
		status["worker"] = own
	}
	err = c.report(status, func() {
		c.describeOwnWorker(own)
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
