package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

func (c *cli) resumeCommand() *cobra.Command {
	var atReset bool
	cmd := c.onRecord(&cobra.Command{
		Use:   "resume THREAD",
		Short: "Start the prompts that are held on a thread",
		Long: `Start the prompts that are held on a thread, and return at once. When a run fails or is
cut short, those queued behind it are held, since they may build on it. 'reeve stop' cancels them.

With --at-reset, a thread that a rate limit has cut short goes on when that resets: first with
the work that was cut, and then with its queue. That turns on its --auto-resume.`,
		Example: "  reeve resume thr_7x && reeve wait thr_7x\n  reeve resume thr_7x --at-reset",
	}, aThread, func(ctx context.Context, args []string) error {
		before, err := lookup.Thread(ctx, c.daemon, args[0])
		if err != nil {
			return err
		}
		if atReset {
			return c.resumeAtReset(ctx, before)
		}
		thread, err := c.daemon.Resume(ctx, args[0])
		if err != nil {
			return err
		}
		return c.report(thread, func() {
			if lookup.Offers(before, record.ActionResume) {
				c.out.Linef("resumed %s", wording.Handle(thread))
			} else {
				c.out.Linef("nothing is held on %s", wording.Handle(thread))
			}
		})
	})
	cmd.Flags().BoolVar(&atReset, "at-reset", false, "go on when the rate limit resets, and not now")
	return cmd
}
