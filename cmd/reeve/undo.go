package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

func (c *cli) undoCommand() *cobra.Command {
	return c.onFiles(&cobra.Command{
		Use:   "undo RUN",
		Short: "Reverse what a run has changed",
		Long: `Reverse what a run has changed, and keep all that was done since. If later work is in the
way, it changes nothing, names the files and exits 1. The thread must be idle, and its agent
is told with its next prompt. The undo is itself a run, which can be undone.`,
		Example: "  reeve undo run_2m",
	}, aRun, func(ctx context.Context, args []string) error {
		undo, err := c.daemon.Undo(ctx, args[0])
		if err != nil {
			return c.listConflicts(err)
		}
		return c.report(undo, func() {
			c.out.Linef("undid %s: %s", args[0], wording.Changes(undo.Changes))
			c.hint("'reeve undo " + undo.ID + "' brings its changes back.")
		})
	})
}
