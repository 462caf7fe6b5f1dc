package ledger

import (
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

// The prompts behind a run that a rate limit has cut short were written in the belief that it would be done. So
// a thread that resumes by itself first has a retry: a held run at the head of its queue, which has the time to go on.

// resetMargin allows for a provider's clock that is behind this one.
const resetMargin = 5 * time.Second

// alarm is the actor that waits for a thread's retry to be due.
type alarm struct {
	node string // empty while there is none
	at   time.Time
}

func (tx *tx) noteRateLimit(limit record.RateLimit) {
	limit.UsedPercent = min(max(limit.UsedPercent, 0), 100)
	limit.ResetsAt = limit.ResetsAt.UTC()
	if limit.ResetsAt.Year() < 1 || limit.ResetsAt.Year() >= maxYear {
		limit.ResetsAt = time.Time{}
	}
	setField(tx, &tx.thread.Thread, &tx.thread.RateLimit, limit)
}

// retry returns the one that is queued, or nil. It may have been let go, and even held again for another reason.
func (t *thread) retry() *node {
	if len(t.queue) == 0 || t.queue[0].run.Origin != record.OriginRetry {
		return nil
	}
	return t.queue[0]
}

// retryAt is zero unless a retry waits for its time.
func (t *thread) retryAt() time.Time {
	if n := t.retry(); n != nil {
		return n.run.ResumesAt
	}
	return time.Time{}
}

// planRetry is for a thread whose last run a rate limit has failed.
func (tx *tx) planRetry() {
	t := tx.thread
	if !t.AutoResume || t.RateLimit.ResetsAt.IsZero() || t.mayWork() != nil {
		return
	}
	n := t.retry()
	if n == nil {
		n = tx.addRun(tx.newID(record.KindRun), record.OriginRetry)
		n.run.Prompt = retryPrompt
		t.queue = slices.Insert(t.queue, 0, n)
	}
	n.run.HeldBy = record.CauseRateLimit
	n.run.ResumesAt = t.RateLimit.ResetsAt.Add(resetMargin)
	tx.touch(n.record)
}

// cancelRetry spares one that is about to start, since the runs behind it have been let go too.
func (tx *tx) cancelRetry(cause record.Cause) {
	if n := tx.thread.retry(); n != nil && n.isHeld() {
		tx.end(n, cause, "")
	}
}

// followAutoResume is for when a person sets that. A run that is under way, or due, will show whether the limit still holds.
func (tx *tx) followAutoResume() {
	t := tx.thread
	switch {
	case !t.AutoResume:
		tx.cancelRetry(record.CauseStopped)
	case t.LastRun.Cause == record.CauseRateLimit && !t.hasRunningTurn() && !t.hasDue():
		tx.planRetry()
	}
}

// deriveAlarm gives a retry an alarm, and takes that away once the retry has gone or has another time.
func (tx *tx) deriveAlarm() {
	t := tx.thread
	var at time.Time
	if !tx.paused {
		at = t.retryAt()
	}
	if at.Equal(t.alarm.at) {
		return
	}
	tx.retireAlarm()
	if !at.IsZero() {
		t.alarm = alarm{node: tx.newID(record.KindRun), at: at}
		tx.spawnUnderThread(Spawn{Kind: record.KindRun, Node: t.alarm.node, Deadline: at, IsAlarm: true})
	}
}

func (tx *tx) retireAlarm() {
	if t := tx.thread; t.alarm.node != "" {
		tx.mail(t.alarm.node, Retire{})
		t.alarm = alarm{}
	}
}

func (r Rang) apply(tx *tx) {
	if r.Alarm != tx.thread.alarm.node {
		return
	}
	for _, n := range tx.thread.queue {
		if n.run.HeldBy == record.CauseRateLimit {
			tx.releaseRun(n)
		}
	}
}
