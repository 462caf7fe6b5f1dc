package outcome

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// This file is how work goes on after a rate limit has cut it short.

// PlannedRetry returns the run with which a thread will go on by itself.
func PlannedRetry(state record.State, thread string) (_ record.Run, isPlanned bool) {
	for _, run := range state.Runs {
		if run.Thread == thread && !run.IsClosed() && !run.ResumesAt.IsZero() {
			return run, true
		}
	}
	return record.Run{}, false
}

// GoesOnWith reports whether a prompt's work will go on with a planned retry: it waits behind that, or has led to it.
func GoesOnWith(prompt, retry record.Run) bool {
	if prompt.HeldBy != "" {
		return prompt.HeldBy == record.CauseRateLimit
	}
	mayHaveLed := prompt.Status == record.Completed || prompt.Cause == record.CauseRateLimit
	return mayHaveLed && !retry.CreatedAt.Before(prompt.StartedAt)
}

// RetryAhead returns the planned retry that a thread, or a held run, will go on with.
func RetryAhead(r record.Record, view *client.View) (_ record.Run, isPlanned bool) {
	thread, _ := r.(record.Thread)
	run, _ := r.(record.Run)
	if !thread.QueueHeld && run.HeldBy != record.CauseRateLimit {
		return record.Run{}, false
	}
	return PlannedRetry(view.State(), r.Head().ThreadID())
}

// wasRetried reports whether a rate limit cut a run short, and the retry that followed has started.
func wasRetried(run record.Run, state record.State) bool {
	i := slices.IndexFunc(state.Runs, func(later record.Run) bool {
		return later.Thread == run.Thread && later.Origin == record.OriginRetry && later.ID != run.ID && !later.CreatedAt.Before(run.ClosedAt)
	})
	return run.Cause == record.CauseRateLimit && i >= 0 && !state.Runs[i].StartedAt.IsZero()
}

func canResumeAtReset(t record.Thread) bool {
	return t.Parent == "" && t.LastRun.Cause == record.CauseRateLimit && !t.RateLimit.ResetsAt.IsZero()
}
