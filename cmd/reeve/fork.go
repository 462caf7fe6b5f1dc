package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/option"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

func (c *cli) forkCommand() *cobra.Command {
	var fork record.Fork
	cmd := c.onFiles(&cobra.Command{
		Use:   "fork THREAD|RUN",
		Short: "Go on from a thread, or from the end of a run, in a new worktree",
		Long: `Make a thread, in a new worktree, with the files and the conversation of a thread as it is
now, or of the end of a run, and print its id. The original is left alone. On another
provider, or one that cannot fork, the agent gets a transcript with its first prompt.`,
		Example: "  reeve send $(reeve fork run_2m) \"Try it without the cache\"\n  reeve fork thr_7x --provider claude --name second-try\n  reeve fork login --worker local",
	}, aThreadOrRun, func(ctx context.Context, args []string) error {
		thread, err := c.daemon.Fork(ctx, args[0], fork)
		if err != nil {
			return err
		}
		return c.report(thread, func() {
			c.out.Linef("%s", thread.ID)
			c.hint(wording.OnWorker("It is on the branch "+thread.Worktree.Branch, thread.Worker) + ". 'reeve send " + wording.Handle(thread) + " PROMPT' goes on with it.")
		})
	})
	cmd.Flags().StringVarP(&fork.Provider, "provider", "p", "", "the coding agent's `name` (default: the same)")
	cmd.Flags().StringVar(&fork.Model, "model", "", "the model's `name` (default: the same, or another provider's own)")
	option.Choice(cmd, &fork.Mode, "mode", "what is approved without asking (default: the same)", record.Modes()...)
	option.Name(cmd, &fork.Name)
	cmd.Flags().StringVar(&fork.Title, "title", "", "the thread's title (default: the same)")
	option.Text(cmd, &fork.Branch, "branch", "", "the `name` of its new branch (default: made from the thread's name, or else its title)")
	c.placementFlags(cmd, &fork.Placement, "the same")
	c.completeProviders(cmd)
	return cmd
}
