package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
)

func (c *cli) compactCommand() *cobra.Command {
	var flags sendFlags
	cmd := c.onRecord(&cobra.Command{
		Use:   "compact THREAD [INSTRUCTIONS]",
		Short: "Have an agent replace its conversation with a summary",
		Long: `Have a thread's agent replace its conversation with a summary, which frees its context. The
instructions say what to keep, to a provider that takes any. Reeve's own history stays whole.
It is a run, which is queued if the thread is busy, and this command follows it as send does.`,
		Example:     "  reeve compact thr_7x\n  reeve compact login \"Keep the list of failing tests\"",
		Annotations: marked(summedUp, deliberate),
	}, aThread, func(ctx context.Context, args []string) error {
		if err := flags.check(); err != nil {
			return err
		}
		return c.attend(flags).Compact(ctx, args[0], record.Compact{Instructions: cmp.Or(args[1:]...)})
	})
	flags.define(cmd)
	return cmd
}
