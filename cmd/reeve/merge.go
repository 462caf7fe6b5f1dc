package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/option"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

func (c *cli) mergeCommand() *cobra.Command {
	var (
		merge record.Merge
		flags sendFlags
	)
	cmd := c.onFiles(&cobra.Command{
		Annotations: marked(deliberate),
		Use:         "merge THREAD",
		Short:       "Land a worktree's work on the branch that it came from",
		Long: `Land a worktree's work, committed or not, on the branch that it came from. Your commit hooks
and signing apply, and your uncommitted work is never overwritten. The thread must be idle.

A conflict changes nothing, names the files and exits 1. With --resolve, the conflicts go to
the thread's agent, and this command follows its run as send does. What the agent writes
then is not landed unseen: look at it with 'reeve diff', and merge again.`,
		Example: "  reeve merge thr_7x\n  reeve merge thr_7x --into release --squash -m \"Add a --quiet flag\"\n  reeve merge thr_7x --resolve",
	}, aThread, func(ctx context.Context, args []string) error {
		calling := ctx
		if merge.Resolve { // an interrupt does not cut the call short, or the run could be made and never be stopped
			calling = c.cleanup
		}
		merged, err := c.daemon.Merge(calling, args[0], merge)
		switch {
		case err != nil:
			return c.listConflicts(err)
		case merged.Run != "":
			return c.followResolution(ctx, args[0], merge, merged, flags)
		}
		return c.report(merged, func() {
			c.out.Linef("merged %s into %s, as %.*s: %s", c.asGiven(args[0]), term.Line(merged.Into), wording.CommitDigits, merged.Commit, wording.Changes(merged.Changes))
		})
	})
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if !merge.Resolve && (cmd.Flags().Changed("timeout") || cmd.Flags().Changed("on-request")) {
			return exit.Usagef("--timeout and --on-request are for the agent's run, so they need --resolve")
		}
		return nil
	}
	option.Text(cmd, &merge.Into, "into", "", "the `branch` to land on (default: the one that the worktree came from)")
	cmd.Flags().BoolVar(&merge.Squash, "squash", false, "make one commit, and leave out the agent's own")
	option.Text(cmd, &merge.Message, "message", "m", "the commit's message, as `text` (default: the thread's title)")
	cmd.Flags().BoolVar(&merge.Resolve, "resolve", false, "if there are conflicts, have the thread's agent resolve them")
	flags.defineForStaying(cmd)
	return cmd
}

func (c *cli) followResolution(ctx context.Context, thread string, merge record.Merge, merged record.Merged, flags sendFlags) error {
	c.hint("Its agent is to resolve the conflicts with " + merged.Into + " in:")
	for _, file := range merged.Conflicts {
		c.err.Block("  ", term.Plain, term.ExactLine(file))
	}
	err := c.attend(flags).StayFor(ctx, thread, merged.Run)
	again := "merge again with the same flags"
	if merge == (record.Merge{Resolve: true}) {
		again = "run 'reeve merge " + c.asGiven(thread) + "'"
	}
	if err != nil {
		c.hint(fmt.Sprintf("Nothing is merged, and the worktree may still have conflicts. Once they are resolved, %s.", again))
		return err
	}
	return c.report(merged, func() {
		c.out.Linef("Nothing is merged yet. Look at 'reeve diff %s', and then %s.", c.asGiven(thread), again)
	})
}

// listConflicts prints the files that are in the way, of which an error's sentence has only the first few. It returns the error.
func (c *cli) listConflicts(err error) error {
	problem, isProblem := errors.AsType[*record.Problem](err)
	if !isProblem || len(problem.Files) == 0 {
		return err
	}
	return errors.Join(err, c.report(problem, func() {
		for _, file := range problem.Files {
			c.out.Linef("%s  %s", c.out.Paint(term.Red, "conflict"), term.ExactLine(file))
		}
	}))
}
