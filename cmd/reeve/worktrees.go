package main

import (
	"context"

	"github.com/spf13/cobra"
)

func (c *cli) worktreesCommand() *cobra.Command {
	var prune bool
	cmd := offline(&cobra.Command{
		Use:   "worktrees",
		Short: "List the worktrees, or remove those whose work is merged",
		Long: `List the worktrees that Reeve has made, and what work each still holds. With --prune, remove
those that hold none, with their branches, and archive their threads. 'reeve fork' goes on
from such a thread.`,
		Example: "  reeve worktrees\n  reeve worktrees --prune",
	}, func(ctx context.Context, _ []string) error {
		return c.withAnyDaemon(ctx, func() error {
			list := c.daemon.Worktrees
			if prune {
				list = c.daemon.PruneWorktrees
			}
			worktrees, err := list(ctx)
			if err != nil {
				return err
			}
			return c.report(worktrees, func() { c.listing().Worktrees(ctx, worktrees, prune) })
		})
	})
	cmd.Flags().BoolVar(&prune, "prune", false, "remove those that hold no work, and archive their threads")
	return cmd
}
