package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

func (c *cli) workerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Run agents on other machines",
		Long: `Run agents on other machines, with one inbox. The daemon's config.toml needs this:

  [workers]
  listen = "0.0.0.0:7374"`,
		Example: `  reeve worker add big                      # on the daemon's machine: prints a join string
  REEVE_JOIN='…' reeve worker run           # on the other
  reeve run --worker big --worktree "Fix the failing test"`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return exit.Usagef("say add, run, ls, drain or rm") },
	}
	cmd.AddCommand(c.addWorkerCommand(), c.runWorkerCommand(), c.listWorkersCommand(), c.drainWorkerCommand(), c.removeWorkerCommand())
	return cmd
}

func (c *cli) addWorkerCommand() *cobra.Command {
	return c.online(&cobra.Command{
		Use:   "add NAME",
		Short: "Let a machine join, and print its join string once",
		Long: `Let a machine join under a name, and print its join string: the daemon's address and key, and
that worker's own credential. Only a hash of that is kept, so it cannot be shown again.`,
		Example: "  reeve worker add big\n  reeve worker add big | ssh big reeve worker run --join-file -",
	}, func(ctx context.Context, args []string) error {
		worker, err := c.daemon.AddWorker(ctx, args[0])
		if err != nil {
			return err
		}
		return c.report(worker, func() {
			c.out.Linef("%s", term.Line(worker.Join))
			c.hint("On the other machine, put that in $REEVE_JOIN and run 'reeve worker run'. It is a secret, and cannot be shown again.")
		})
	})
}

func (c *cli) listWorkersCommand() *cobra.Command {
	return c.online(&cobra.Command{Use: "ls", Short: "List the workers", Example: "  reeve worker ls"}, func(ctx context.Context, _ []string) error {
		workers, err := c.daemon.Workers(ctx)
		if err != nil {
			return err
		}
		return c.report(workers, func() { c.listing().Workers(workers) })
	})
}

func (c *cli) drainWorkerCommand() *cobra.Command {
	var cancel bool
	cmd := c.online(&cobra.Command{
		Use:   "drain NAME",
		Short: "Give a worker no new work",
		Long: `Give a worker no new thread, task or prompt, and close its sessions as they finish. Prompts
for its threads wait until the drain is called off. 'reeve worker ls' shows what is left.`,
		Example:           "  reeve worker drain big\n  reeve worker drain big --cancel",
		ValidArgsFunction: firstArgument(c.completeFrom(c.offerWorkers)),
	}, func(ctx context.Context, args []string) error {
		worker, err := c.daemon.DrainWorker(ctx, args[0], !cancel)
		if err != nil {
			return err
		}
		return c.report(worker, func() {
			if cancel {
				c.out.Linef("%s takes new work", term.Line(worker.Name))
			} else {
				c.out.Linef("%s takes no new work, and has %s", term.Line(worker.Name), phrase.Plural(worker.Sessions, "session"))
			}
		})
	})
	cmd.Flags().BoolVar(&cancel, "cancel", false, "call the drain off")
	return cmd
}

func (c *cli) removeWorkerCommand() *cobra.Command {
	return c.online(&cobra.Command{
		Use:   "rm NAME",
		Short: "End a worker's sessions, and shut it out",
		Long: `End a worker's sessions, and make its join string useless. Its threads keep their history, and
its files stay on that machine. 'reeve fork THREAD --worker local' goes on with one that has a worktree.`,
		Example:           "  reeve worker rm big",
		ValidArgsFunction: firstArgument(c.completeFrom(c.offerWorkers)),
	}, func(ctx context.Context, args []string) error {
		if err := c.daemon.RemoveWorker(ctx, args[0]); err != nil {
			return err
		}
		return c.report(map[string]string{"removed": args[0]}, func() { c.out.Linef("%s is removed", term.Line(args[0])) })
	})
}
