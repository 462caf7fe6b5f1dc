package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/option"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/runtime"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// exitPatience is how long shutdown waits for a daemon to let go of its data, once its stream has ended.
const exitPatience = time.Minute

type shutdownFlags struct {
	drain, cancel bool
	timeout       time.Duration
}

func (c *cli) shutdownCommand() *cobra.Command {
	var flags shutdownFlags
	cmd := offline(&cobra.Command{
		Use:   "shutdown",
		Short: "End the daemon and every agent, and wait until they have stopped",
		Long: `Shut the daemon down, which ends all live work and every agent's processes. With no daemon,
it ends the agents that one has left behind, and those of a worker here that is not running.

With --drain the daemon takes no new work, and first lets running runs and tasks finish; their
requests can still be answered. Queued runs and owed results wait for the next start.`,
		Example: "  reeve shutdown\n  reeve shutdown --drain --timeout 10m\n  reeve shutdown --cancel",
	}, func(ctx context.Context, _ []string) error {
		switch {
		case flags.cancel && (flags.drain || flags.timeout != 0):
			return exit.Usagef("--cancel goes with no other flag")
		case flags.timeout != 0 && !flags.drain:
			return exit.Usagef("--timeout goes only with --drain")
		}
		patience, giveUp := context.WithTimeout(ctx, statusPatience)
		defer giveUp()
		err := c.reachDaemon(patience)
		switch {
		case errors.Is(err, context.DeadlineExceeded):
			return errNoAnswer
		case errors.Is(err, client.ErrNoDaemon) && !c.remote() && !flags.cancel:
			return c.endDetached(ctx, flags.drain)
		case err != nil:
			return err
		case flags.cancel:
			return c.cancelDrain(ctx)
		}
		if err := c.shutDown(ctx, flags); err != nil {
			return err
		}
		if err := c.awaitExit(ctx); err != nil {
			return err
		}
		if dir, _ := c.dataDirectory(); !c.remote() && len(runtime.Detached(dir)) > 0 {
			c.hint("The daemon died before it had ended its agents.")
			return c.endDetached(ctx, flags.drain)
		}
		return c.report(map[string]bool{"stopped": true}, func() {
			c.out.Linef("the daemon has stopped")
			if own := c.ownWorker(); own != nil && (own.Running || len(own.Sessions) > 0) {
				c.describeOwnWorker(own)
			}
		})
	})
	cmd.Flags().BoolVar(&flags.drain, "drain", false, "first let running work finish")
	option.Duration(cmd, &flags.timeout, "timeout", "with --drain, end what is left after this long")
	cmd.Flags().BoolVar(&flags.cancel, "cancel", false, "call a drain off")
	return cmd
}

func (c *cli) cancelDrain(ctx context.Context) error {
	if err := c.daemon.CancelDrain(ctx); err != nil {
		return err
	}
	return c.report(map[string]bool{"draining": false}, func() { c.out.Linef("the daemon takes new work") })
}

func (c *cli) endDetached(ctx context.Context, drain bool) error {
	config, err := c.daemonConfig("")
	if config.DataDir == "" {
		return err
	}
	// A mistake in the configuration is no reason to leave agents running.
	if drain && len(runtime.Detached(config.DataDir)) > 0 {
		return errors.New("agents are running without a daemon, and a drain needs one: start it with 'reeve serve', or leave out --drain to end them now")
	}
	ended, err := runtime.EndDetached(ctx, config)
	if err != nil {
		return err
	}
	ofWorker := runtime.EndWorkersAgents(config.DataDir)
	ended += ofWorker
	return c.report(map[string]any{"stopped": true, "detached_sessions": ended}, func() {
		own := c.ownWorker()
		isWorking := own != nil && own.Running
		switch {
		case ofWorker > 0:
			c.out.Linef("ended %s, %d of them of this machine's worker, which is not running", phrase.Plural(ended, "session"), ofWorker)
		case ended > 0:
			c.out.Linef("no daemon was running; ended %s that it had left", phrase.Plural(ended, "session"))
		case isWorking:
			c.out.Linef("no daemon is running")
		default:
			c.out.Linef("no daemon or agent is running")
		}
		if isWorking {
			c.describeOwnWorker(own)
			c.hint("It is left running. To end its agents, stop it or its service, and run this again.")
		}
	})
}

// shutDown returns once the daemon's stream has ended, and cannot be opened again.
func (c *cli) shutDown(ctx context.Context, flags shutdownFlags) error {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	asked, lost := false, false
	for event, err := range c.daemon.Follow(ctx, "", "") {
		switch {
		case err != nil && !asked:
			return err
		case err != nil && lost:
			return nil
		}
		lost = err != nil
		if !asked {
			asked = true
			if err := c.askToShutDown(ctx, flags); err != nil {
				return err
			}
			if flags.drain {
				go c.watchDrain(ctx, giveUp)
			}
		}
		if flags.drain {
			c.hintWhatHoldsDrain(event)
		}
	}
	if errors.Is(context.Cause(ctx), errDrainCancelled) {
		return errDrainCancelled
	}
	if flags.drain {
		c.hint("The drain goes on. 'reeve shutdown --cancel' calls it off.")
	}
	return exit.WhyEnded(ctx)
}

func (c *cli) askToShutDown(ctx context.Context, flags shutdownFlags) error {
	if flags.timeout != 0 {
		return c.daemon.DrainFor(ctx, flags.timeout)
	}
	return c.daemon.Shutdown(ctx, flags.drain)
}

var errDrainCancelled = errors.New("the drain has been called off")

// watchDrain polls, since the stream has only records.
func (c *cli) watchDrain(ctx context.Context, giveUp context.CancelCauseFunc) {
	for ticks := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		if status, err := c.daemon.Status(ctx); err == nil && !status.Draining {
			giveUp(errDrainCancelled)
		}
	}
}

func (c *cli) hintWhatHoldsDrain(event record.Event) {
	running := slices.ContainsFunc(event.Change.Runs, func(run record.Run) bool { return run.Status != record.Queued })
	if event.Type == record.EventSnapshot && (running || len(event.Change.Tasks) > 0) {
		c.hint("Waiting for running work to finish. 'reeve shutdown' ends it now.")
	}
	for _, r := range event.Change.Requests {
		if r.Status == record.Pending && r.Blocking {
			c.hint("It waits for an answer to " + r.ID + ".")
		}
	}
}

// awaitExit is for a script that wants the store next, which the daemon lets go of last.
func (c *cli) awaitExit(ctx context.Context) error {
	for deadline := time.Now().Add(exitPatience); ctx.Err() == nil && time.Now().Before(deadline); time.Sleep(spinnerInterval) {
		if c.remote() || !c.isAnnounced() {
			return nil
		}
	}
	return errors.New("the daemon has closed its stream, but has not stopped")
}

func (c *cli) isAnnounced() bool {
	_, err := client.Find(c.dataDir)
	return err == nil
}
