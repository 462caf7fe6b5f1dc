package outcome

import (
	"fmt"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

// LeftUndone explains a thread that is idle only because its queue is held, or it could not be woken.
func LeftUndone(state record.State, thread string) error {
	t := lookup.ThreadIn(state, thread)
	_, resumes := PlannedRetry(state, thread)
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
