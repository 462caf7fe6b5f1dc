package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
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
		before, err := c.fetchThread(ctx, args[0])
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
			if offers(before, record.ActionResume) {
				c.out.Linef("resumed %s", wording.Handle(thread))
			} else {
				c.out.Linef("nothing is held on %s", wording.Handle(thread))
			}
		})
	})
	cmd.Flags().BoolVar(&atReset, "at-reset", false, "go on when the rate limit resets, and not now")
	return cmd
}

// leftUndone explains a thread that is idle only because its queue is held, or it could not be woken.
func leftUndone(state record.State, thread string) error {
	t := threadIn(state, thread)
	_, resumes := plannedRetry(state, thread)
	var held []record.Run
	for _, run := range state.Runs {
		if run.Thread == thread && run.HeldBy != "" && (!resumes || run.HeldBy != record.CauseRateLimit) {
			held = append(held, run)
		}
	}
	if len(held) > 0 {
		prompts, them := "1 prompt is", "it"
		if len(held) > 1 {
			prompts = fmt.Sprintf("%d prompts are", len(held))
			them = "them"
		}
		return exit.CodeHeld.Errorf("%s held, since %s: %s, and 'reeve stop %s' cancels %s", prompts, wording.WhyHeld(held[0]), howToResume(t, held[0], them), wording.Handle(t), them)
	}
	for _, task := range state.Tasks {
		if task.Thread == thread && task.WakeError != "" {
			return exit.CodeHeld.Errorf("%s was not woken with the result of %s, which waits for its next run or 'reeve resume': %s", wording.Handle(t), task.ID, task.WakeError)
		}
	}
	return nil
}

func howToResume(t record.Thread, held record.Run, them string) string {
	switch {
	case held.HeldBy == record.CauseBudget:
		return fmt.Sprintf("once %s has raised that, 'reeve resume %s' starts %s", howToRaise(t), wording.Handle(t), them)
	case held.HeldBy == record.CauseWorkerLost:
		return fmt.Sprintf("'reeve resume %s' starts %s once worker %s is back", wording.Handle(t), them, t.Worker)
	case held.HeldBy == record.CauseRateLimit && canResumeAtReset(t):
		return fmt.Sprintf("'reeve resume %s --at-reset' goes on when that resets, %s", wording.Handle(t), phrase.At(t.RateLimit.ResetsAt))
	}
	return fmt.Sprintf("'reeve resume %s' starts %s", wording.Handle(t), them)
}
