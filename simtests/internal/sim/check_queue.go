package sim

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
)

// heldBy returns why a record is a held run, or "" if it is none.
func heldBy(r record.Record) record.Cause {
	run, _ := r.(record.Run)
	return run.HeldBy
}

// unfinishedNow returns a run of a thread that the latest commit closed, though it was neither done nor stopped.
func (w *world) unfinishedNow(thread string) *stored {
	for _, s := range w.disk.thread(thread) {
		unfinished := s.Status == record.Failed || s.Status == record.Interrupted && s.Cause != record.CauseStopped
		if s.is(record.KindRun) && unfinished && w.closedNow(s) {
			return s
		}
	}
	return nil
}

// checkHolds holds of a thread's queue after every commit.
func (w *world) checkHolds(thread *stored) {
	unfinished, anyHeld := w.unfinishedNow(thread.ID), false
	for _, s := range w.disk.thread(thread.ID) {
		held := s.asRun.HeldBy != ""
		anyHeld = anyHeld || held
		w.require(!held || s.Status == record.Queued && w.taskOf(s) == nil, "only a person's queued run is held", "%s is held", s)
		w.require(held || s.Status != record.Queued || unfinished == nil, "a failure holds the queue", "%s is not held behind %v", s, unfinished)
	}
	w.require(thread.asThread.QueueHeld == anyHeld, "what is derived agrees with the records", "%s has a held run: %v", thread, anyHeld)
}

// checkHoldChange asks for the reason why a run has been held, or let go.
func (w *world) checkHoldChange(s *stored, before record.Record) {
	switch was, is := heldBy(before) != "", s.asRun.HeldBy != ""; {
	case is && !was:
		behind, restored := w.unfinishedNow(s.Thread) != nil, w.daemon.restored && !w.daemon.ready
		above := w.stoppedAbove(s.Thread, false)
		w.reach(queueHeld, behind)
		w.reach(heldByRestore, restored)
		w.reach(heldByStopAbove, above)
		abandoned := w.person.awaits(func(o *order) bool {
			stop, _ := o.Intent.(command.Stop)
			return stop.Hold && o.Thread == s.Thread && w.closedNow(w.disk.records[stop.ID])
		})
		hasReason := behind || restored || above || abandoned
		switch s.asRun.HeldBy {
		case record.CauseBudget:
			w.reach(heldByBudget, true)
			hasReason = w.isOverBudget(s.Thread)
		case record.CauseWorkerLost:
			hasReason = w.listingOf(s.Thread).removed
		case record.CauseRateLimit:
			hasReason = w.limitedNow(s.Thread) || isRetry(s) && before == nil
		default:
		}
		w.require(hasReason, "nothing is held without its reason", "%s is", s)
	case !was || is || s.Cause == record.CauseStopped:
	case isRetry(s) && s.Status == record.Cancelled: // checkClosing asks why
	default:
		w.reach(queueResumed, true)
		rings := heldBy(before) == record.CauseRateLimit && w.ringsNow(s.Thread)
		w.require(rings || w.resumes(s.Thread), "a held run waits for a person, or for its retry's time", "nobody resumed %s", s)
		if isRetry(s) {
			w.checkRetryReleased(s)
		}
	}
}

// resumes reports whether a command that is being carried out resumes a thread.
func (w *world) resumes(thread string) bool {
	return w.isGiven(thread, command.Resume{})
}

// stoppedAbove reports whether a command that is being carried out stops a thread above this one; if asked, with all beneath.
func (w *world) stoppedAbove(thread string, all bool) bool {
	return w.person.awaits(func(o *order) bool {
		stop, _ := o.Intent.(command.Stop)
		stops := stop.ID == o.Thread || w.stopsAsWell(o)
		return stops && (stop.All || !all) && o.Thread != thread && w.disk.beneath(thread, o.Thread)
	})
}

// checkStopQuieted holds that a Stop of a thread, which nothing raced, has left nothing beneath it that is idle or about to start.
func (w *world) checkStopQuieted(thread *stored) {
	for _, s := range w.disk.within(thread.ID) {
		if s.is(record.KindSession) && s.open() && w.assignedAt(s.Thread, w.disk.seq()) == nil {
			works := slices.ContainsFunc(w.disk.thread(s.Thread), wakesFor) || w.inUse(s)
			w.require(works, "Stop leaves no idle process beneath it", "%s is left", s)
		}
		w.require(s.Status != record.Queued || !isDue(s) || w.taskOf(s) != nil, "Stop holds the queues beneath it", "%s is not held", s)
	}
}
