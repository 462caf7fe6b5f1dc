package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
)

func (c *cli) resumeCommand() *cobra.Command {
	return c.onRecord(&cobra.Command{
		Use:   "resume THREAD",
		Short: "Start the prompts that are held on a thread",
		Long: `Start the prompts that are held on a thread, and return at once. When a run fails or is
cut short, those queued behind it are held, since they may build on it. 'reeve stop' cancels them.`,
		Example: "  reeve resume thr_7x && reeve wait thr_7x",
	}, aThread, func(ctx context.Context, args []string) error {
		before, err := c.daemon.Get(ctx, args[0])
		if err != nil {
			return err
		}
		thread, err := c.daemon.Resume(ctx, args[0])
		if err != nil {
			return err
		}
		return c.report(thread, func() {
			if offers(before.(record.Thread), record.ActionResume) {
				c.out.Linef("resumed %s", thread.ID)
			} else {
				c.out.Linef("nothing is held on %s", thread.ID)
			}
		})
	})
}

var holdWords = map[record.Cause]string{
	record.CauseRunFailed: "an earlier run failed",
	record.CauseTimeout:   "an earlier run ran out of time",
	record.CauseTurnEnded: "the provider cut an earlier run short",
	record.CauseStopped:   "a thread above it was stopped",
	record.CauseRestored:  "the store was put back from a backup",
}

// whyHeld says why a run waits for a person, or gives "" if it does not.
func whyHeld(run record.Run) string {
	return cmp.Or(holdWords[run.HeldBy], causeWords[run.HeldBy], string(run.HeldBy))
}

// leftUndone explains a thread that is idle only because its queue is held, or it could not be woken.
func leftUndone(state record.State, thread string) error {
	var held []record.Run
	for _, run := range state.Runs {
		if run.Thread == thread && run.HeldBy != "" {
			held = append(held, run)
		}
	}
	if len(held) > 0 {
		prompts, them := "1 prompt is", "it"
		if len(held) > 1 {
			prompts = fmt.Sprintf("%d prompts are", len(held))
			them = "them"
		}
		return fmt.Errorf("%[1]s held, since %[2]s: 'reeve resume %[3]s' starts %[4]s, and 'reeve stop %[3]s' cancels %[4]s", prompts, whyHeld(held[0]), thread, them)
	}
	for _, task := range state.Tasks {
		if task.Thread == thread && task.WakeError != "" {
			return fmt.Errorf("%s was not woken with the result of %s, which waits for its next run or 'reeve resume': %s", thread, task.ID, task.WakeError)
		}
	}
	return nil
}
