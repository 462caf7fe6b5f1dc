package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/launcher"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/option"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/runtime"
	"github.com/reeve-runtime/reeve/runtime/client"
)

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
		case errors.Is(err, client.ErrNoDaemon) && !c.launcher().IsRemote() && !flags.cancel:
			return c.endDetached(ctx, flags.drain)
		case err != nil:
			return err
		case flags.cancel:
			return c.cancelDrain(ctx)
		}
		if err := c.launcher().ShutDown(ctx, c.daemon, launcher.Shutdown{Drain: flags.drain, Timeout: flags.timeout}); err != nil {
			return err
		}
		if dir, _ := c.launcher().Directory(); !c.launcher().IsRemote() && len(runtime.Detached(dir)) > 0 {
			c.hint("The daemon died before it had ended its agents.")
			return c.endDetached(ctx, flags.drain)
		}
		return c.report(map[string]bool{"stopped": true}, func() {
			c.out.Linef("the daemon has stopped")
			if own := c.ownWorker(); own != nil && (own.Running || len(own.Sessions) > 0) {
				c.health().OwnWorker(own)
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
	config, err := c.launcher().Config("")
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
			c.health().OwnWorker(own)
			c.hint("It is left running. To end its agents, stop it or its service, and run this again.")
		}
	})
}
