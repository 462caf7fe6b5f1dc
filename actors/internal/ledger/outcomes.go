package ledger

import "github.com/reeve-runtime/reeve/actors/record"

// noteOutcome is for a run that has just closed. A task's result is news for its parent, and a Stop is news for nobody.
func (tx *tx) noteOutcome(run *record.Run) {
	t := tx.thread
	wasStopped := run.Cause == record.CauseStopped
	if run.Status == record.Cancelled || run.Origin == record.OriginProvider && wasStopped {
		return
	}
	t.LastRun = record.LastRun{ID: run.ID, Status: run.Status, Cause: run.Cause, ClosedAt: run.ClosedAt}
	if run.Task == "" && !wasStopped {
		t.Unread = true
		tx.markActive() // a turn that begins and ends in one batch never makes the thread busy
	}
	t.RateLimit.Reached = run.Cause == record.CauseRateLimit || t.RateLimit.Reached && run.Status != record.Completed
	tx.touch(&t.Thread)
}

// markRead is given the last run that a person has seen, or "" for whichever that is.
func (tx *tx) markRead(seen string) {
	if t := tx.thread; t.Unread && (seen == "" || seen == t.LastRun.ID) {
		t.Unread = false
		tx.touch(&t.Thread)
	}
}
