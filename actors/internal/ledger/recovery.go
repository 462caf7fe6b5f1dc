package ledger

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
)

const shimGone = "its processes were gone when the daemon came back: they wait no longer than limits.detach_grace"

func (r Recover) apply(tx *tx) {
	tx.family.paused = r.Pause
	tx.paused = tx.paused || r.Pause
	hadSession := tx.thread.session != nil
	for _, member := range tx.everywhere() {
		member.thread.failures = r.Failures[member.thread.ID]
		if r.Restored {
			member.cancelRetry(record.CauseRestored)
			member.holdPersonsRuns(member.thread.queue, record.CauseRestored)
		}
	}
	// A paused daemon will not last, so it goes on only with what would be lost otherwise.
	isRunning := func(t *thread) bool { return t.session != nil && t.session.mayHaveShim(r.Shims) }
	if r.Shims != nil && !r.Restored && (!r.Pause || slices.ContainsFunc(tx.family.members, isRunning)) {
		r.carryOn(tx)
	} else {
		r.endAll(tx)
	}
	if r.Cause == record.CauseActorFailed && !hadSession {
		tx.countFailure(r.Cause, actorFailed) // the panic may have been in opening one
	}
}

// carryOn ends only what was in a session that is lost. That comes first, since a task's end takes with it the sessions beneath.
func (r Recover) carryOn(tx *tx) {
	for _, member := range tx.everywhere() {
		if s := member.thread.session; s != nil && !s.canAdopt(r.Shims) {
			member.cutTaskInSession(shimGone)
			member.releaseSession(r.Cause, shimGone)
		}
	}
	for _, member := range tx.everywhere() {
		if s := member.thread.session; s != nil && (!s.IsClosed() || s.session.Worker != "") {
			member.adopt(s)
		} else {
			member.releaseSession(r.Cause, "")
		}
	}
}

func (r Recover) endAll(tx *tx) {
	detail := ""
	if r.Cause == record.CauseActorFailed {
		detail = actorFailed
	}
	for _, member := range tx.everywhere() {
		member.cutTasks(r.Cause, detail)
		member.releaseSession(r.Cause, detail)
		if r.Restored {
			member.cutExpiringTasks(r.Cause)
			member.stallWake(record.CauseRestored, "the store was put back from a backup, which starts nothing by itself")
		}
	}
}

// cutExpiringTasks is for a restored backup, in which a deadline would wake a thread by itself.
func (tx *tx) cutExpiringTasks(cause record.Cause) {
	for _, k := range slices.Clone(tx.thread.tasks) {
		if k.expires() {
			tx.endTask(k, cause, "")
		}
	}
}
