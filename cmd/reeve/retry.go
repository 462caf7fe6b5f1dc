package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// This file is how work goes on after a rate limit or a budget has cut it short.

// plannedRetry returns the run with which a thread will go on by itself.
func plannedRetry(state record.State, thread string) (_ record.Run, isPlanned bool) {
	for _, run := range state.Runs {
		if run.Thread == thread && !run.IsClosed() && !run.ResumesAt.IsZero() {
			return run, true
		}
	}
	return record.Run{}, false
}

// goesOnWith reports whether a prompt's work will go on with a planned retry: it waits behind that, or has led to it.
func goesOnWith(prompt, retry record.Run) bool {
	if prompt.HeldBy != "" {
		return prompt.HeldBy == record.CauseRateLimit
	}
	mayHaveLed := prompt.Status == record.Completed || prompt.Cause == record.CauseRateLimit
	return mayHaveLed && !retry.CreatedAt.Before(prompt.StartedAt)
}

// retryAhead returns the planned retry that a thread, or a held run, will go on with.
func retryAhead(r record.Record, view *client.View) (_ record.Run, isPlanned bool) {
	thread, _ := r.(record.Thread)
	run, _ := r.(record.Run)
	if !thread.QueueHeld && run.HeldBy != record.CauseRateLimit {
		return record.Run{}, false
	}
	return plannedRetry(view.State(), r.Head().ThreadID())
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

// nextStep says what to do after a run that has met a budget or a rate limit. It is "" after any other.
func nextStep(state record.State, run record.Run) string {
	t := threadIn(state, run.Thread)
	retry, isPlanned := plannedRetry(state, t.ID)
	switch {
	case run.ID != t.LastRun.ID:
		return ""
	case run.Cause == record.CauseBudget: // whose error says how to raise it
		return fmt.Sprintf("Once the budget is raised, 'reeve send %s PROMPT' goes on.", wording.Handle(t))
	case t.IsReachedBy(t.TotalUsage()):
		return fmt.Sprintf("Its budget is spent. Raise that with %s, and 'reeve send %s PROMPT' goes on.", howToRaise(t), wording.Handle(t))
	case run.Cause == record.CauseWorkerLost && t.Worktree.Source != "":
		return fmt.Sprintf("'reeve send %[1]s PROMPT' goes on once worker %[2]s is back, and 'reeve fork %[1]s --worker local' without it.", wording.Handle(t), t.Worker)
	case run.Cause == record.CauseWorkerLost:
		return fmt.Sprintf("'reeve send %s PROMPT' goes on once worker %s is back.", wording.Handle(t), t.Worker)
	case run.Cause != record.CauseRateLimit:
		return ""
	case isPlanned:
		return fmt.Sprintf("It goes on by itself %s, and 'reeve wait %s' waits for that.", phrase.At(retry.ResumesAt), wording.Handle(t))
	case !t.RateLimit.ResetsAt.After(time.Now()):
		return fmt.Sprintf("Once the rate limit has reset, 'reeve send %s PROMPT' goes on.", wording.Handle(t))
	case canResumeAtReset(t):
		return fmt.Sprintf("The rate limit resets %s. 'reeve resume %s --at-reset' goes on then.", phrase.At(t.RateLimit.ResetsAt), wording.Handle(t))
	}
	return fmt.Sprintf("The rate limit resets %s. After that, 'reeve send %s PROMPT' goes on.", phrase.At(t.RateLimit.ResetsAt), wording.Handle(t))
}

func (c *cli) resumeAtReset(ctx context.Context, t record.Thread) error {
	switch name := wording.Handle(t); {
	case t.LastRun.Cause != record.CauseRateLimit || t.Status != record.Idle:
		return fmt.Errorf("%s is not waiting on a rate limit: 'reeve set %[1]s --auto-resume' has it go on after the next", name)
	case t.RateLimit.ResetsAt.IsZero():
		return fmt.Errorf("%s has not said when its rate limit resets: once it has reset, use 'reeve send %s' or 'reeve resume %[2]s'", t.Provider, name)
	case !offers(t, record.ActionSend):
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
