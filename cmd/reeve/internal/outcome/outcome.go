// Package outcome reads from a thread's records how a prompt's work went, and what a person can do next.
// It waits for nothing, and prints nothing.
package outcome

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// LastWord returns the run that says how a prompt's work went. If its own did not complete, only a retry makes up for it.
func LastWord(own record.Run, state record.State) record.Run {
	if own.Status != record.Completed && !wasRetried(own, state) {
		return own
	}
	return LastToEnd(state.Runs, own.Thread, own.CreatedAt)
}

// LastToEnd returns the run that had a thread's last word, of those made since a time. It
// need not be the last that was made: that one may have been cancelled in the queue.
func LastToEnd(runs []record.Run, thread string, since time.Time) (last record.Run) {
	for _, run := range runs {
		provoked := run.Origin == record.OriginProvider && run.Cause == record.CauseStopped && run.ClosedAt.Equal(run.StartedAt)
		calledOff := run.Origin == record.OriginRetry && run.Status == record.Cancelled
		if run.Thread == thread && run.IsClosed() && !provoked && !calledOff && !run.CreatedAt.Before(since) && !run.ClosedAt.Before(last.ClosedAt) {
			last = run
		}
	}
	return last
}

// NextStep says what to do after a run that has met a budget or a rate limit. It is "" after any other.
func NextStep(state record.State, run record.Run) string {
	t := lookup.ThreadIn(state, run.Thread)
	retry, isPlanned := PlannedRetry(state, t.ID)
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

// howToRaise names the command that raises the budget of a thread's family.
func howToRaise(t record.Thread) string {
	top, flag := wording.Handle(t), "--max-tokens COUNT"
	if t.Family != "" {
		top = t.Family
	}
	if (record.Budget{MaxCost: t.MaxCost}).IsReachedBy(t.TotalUsage()) {
		flag = "--max-cost DOLLARS"
	}
	return "'reeve set " + top + " " + flag + "'"
}

// TimeTaken is from the start of one run to the end of another.
func TimeTaken(first, last record.Run) time.Duration {
	return max(last.ClosedAt.Sub(cmp.Or(first.StartedAt, last.StartedAt, last.ClosedAt)), 0)
}

// UsageSince adds up the tokens of a run, and of those that were made after it.
func UsageSince(runs []record.Run, first record.Run) (u record.Usage) {
	for _, run := range runs {
		if !run.CreatedAt.Before(first.CreatedAt) {
			u.InputTokens += run.Usage.InputTokens
			u.CachedInputTokens += run.Usage.CachedInputTokens
			u.OutputTokens += run.Usage.OutputTokens
		}
	}
	return u
}

// markTimeout is how long a command that has done its work waits to mark a thread read.
const markTimeout = 5 * time.Second

// MarkRead is given a thread as it was when its outcome was shown. A run that has closed since leaves it unread.
func MarkRead(ctx context.Context, daemon *client.Client, shown record.Record) {
	t, _ := shown.(record.Thread)
	if !t.Unread {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, markTimeout)
	defer cancel()
	_, _ = daemon.MarkRead(ctx, t.ID, t.LastRun.ID) // a token that may only read is refused, and has been shown the outcome no less
}
