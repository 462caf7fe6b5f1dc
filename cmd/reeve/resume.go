package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

func (c *cli) resumeCommand() *cobra.Command {
	var atReset bool
	cmd := c.onRecord(&cobra.Command{
		Annotations: marked(deliberate),
		Use:         "resume THREAD",
		Short:       "Start the prompts that are held on a thread",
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

func (c *cli) resumeAtReset(ctx context.Context, t record.Thread) error {
	switch name := wording.Handle(t); {
	case t.LastRun.Cause != record.CauseRateLimit || t.Status != record.Idle:
		return fmt.Errorf("%s is not waiting on a rate limit: 'reeve set %[1]s --auto-resume' has it go on after the next", name)
	case t.RateLimit.ResetsAt.IsZero():
		return fmt.Errorf("%s has not said when its rate limit resets: once it has reset, use 'reeve send %s' or 'reeve resume %[2]s'", t.Provider, name)
	case !lookup.Offers(t, record.ActionSend):
		return fmt.Errorf("%s takes no work now: 'reeve show %[1]s' says whether it is archived, outside or over its budget", name)
	}
	t, err := c.daemon.UpdateThread(ctx, t.ID, record.UpdateThread{AutoResume: new(true)})
	if err != nil {
		return err
	}
	return c.report(t, func() {
		c.out.Linef("%s resumes when the rate limit resets, %s", wording.Handle(t), phrase.At(t.RateLimit.ResetsAt))
		c.hint("It will after later ones too, until 'reeve set " + wording.Handle(t) + " --auto-resume=false'.")
	})
}
