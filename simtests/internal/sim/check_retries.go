package sim

import (
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
)

// These checks hold a thread's retry, and its alarm, against the limits that its provider has really met.

const (
	retryIsAsked = "a retry is made exactly if a limit has failed a thread that resumes by itself"
	retryOnTime  = "a retry goes at its time"
	alarmsMatch  = "alarms and retries match"

	// maxRetryMargin is how long after a reset its retry may be set for.
	maxRetryMargin = 10 * time.Second
	// maxOversleep is how long after the machine has woken an overdue retry may go.
	maxOversleep = time.Minute
)

func isRetry(s *stored) bool {
	return s.is(record.KindRun) && s.asRun.Origin == record.OriginRetry
}

// resumesAt returns the time of a retry that waits for one, and otherwise zero.
func resumesAt(r record.Record) time.Time {
	run, _ := r.(record.Run)
	return run.ResumesAt
}

func queuedRetry(records []*stored) *stored {
	if i := slices.IndexFunc(records, func(s *stored) bool { return s.Status == record.Queued && isRetry(s) }); i >= 0 {
		return records[i]
	}
	return nil
}

// timeOfRetry returns zero unless a thread has a retry that waits for its time.
func (w *world) timeOfRetry(thread string) time.Time {
	if retry := queuedRetry(w.disk.thread(thread)); retry != nil {
		return retry.asRun.ResumesAt
	}
	return time.Time{}
}

func followsReset(at, reset time.Time) bool {
	return at.After(reset) && at.Sub(reset) <= maxRetryMargin
}

// isHeardLate reports whether a limit that has reset may have been met before that, by a run that is not itself a retry.
func isHeardLate(run *stored, reset time.Time) bool {
	return !isRetry(run) && reset.After(run.asRun.StartedAt)
}

// updatesNow reports whether a command that is being carried out makes a matching update to a thread.
func (w *world) updatesNow(thread string, matches func(record.UpdateThread) bool) bool {
	return w.person.awaits(func(o *order) bool {
		update, updates := o.Intent.(record.UpdateThread)
		return updates && o.Thread == thread && matches(update)
	})
}

// limitedNow reports whether the latest commit failed a run of a thread for a rate limit.
func (w *world) limitedNow(thread string) bool {
	return slices.ContainsFunc(w.disk.thread(thread), func(s *stored) bool {
		return s.is(record.KindRun) && s.Cause == record.CauseRateLimit && w.closedNow(s)
	})
}

// mayRetry reports whether nothing bars a thread from resuming by itself.
func (w *world) mayRetry(thread record.Thread) bool {
	return thread.AutoResume && thread.Outside == "" && !thread.Archived && !thread.Worktree.Removed && !w.isOverBudget(thread.ID) && !w.listingOf(thread.ID).removed
}

// checkRetries holds of a thread after every commit.
func (w *world) checkRetries(s *stored) {
	thread := s.asThread
	records := w.disk.thread(s.ID)
	retry := queuedRetry(records)
	for _, o := range records {
		w.require(o.Status != record.Queued || o == retry || !isRetry(o), "at most one retry waits", "%s and %v do", o, retry)
	}
	at := w.timeOfRetry(s.ID)
	w.require(at.IsZero() || w.mayRetry(*thread), retryIsAsked, "%v waits on %s", retry, s)
	if thread.LastRun.Cause != record.CauseRateLimit || !w.mayRetry(*thread) {
		return
	}
	last, was := w.disk.records[thread.LastRun.ID], w.before(s).(record.Thread)
	if reset := w.truth.limitedUntil[last.ID]; w.closedNow(last) && (reset.After(last.ClosedAt) || isHeardLate(last, reset)) {
		w.require(followsReset(at, reset), retryIsAsked, "%s is limited until %s, and retried at %s", last, reset, at)
	}
	// A run that is under way, or about to be, will show for itself whether the limit holds.
	goesOn := slices.ContainsFunc(records, func(o *stored) bool { return isDue(o) || o.is(record.KindRun) && o.Status == record.Running })
	if !was.AutoResume && !goesOn && !thread.RateLimit.ResetsAt.IsZero() {
		w.reach(retryAskedLate, true)
		w.require(!at.IsZero(), retryIsAsked, "%s has none for %s", s, last)
	}
}

// checkRetryChange holds of a run that the latest commit has written.
func (w *world) checkRetryChange(s *stored, run, was record.Run) {
	if run.ResumesAt.IsZero() {
		return
	}
	w.require(isRetry(s) && run.HeldBy == record.CauseRateLimit, retryOnTime, "%s has a time", s)
	if run.ResumesAt.Equal(was.ResumesAt) {
		return
	}
	w.reach(retryPostponed, was.ID != "")
	last := w.disk.records[s.Thread].asThread.LastRun
	asked := last.Cause == record.CauseRateLimit && w.updatesNow(s.Thread, func(u record.UpdateThread) bool { return u.AutoResume != nil })
	w.require(asked || w.limitedNow(s.Thread), retryIsAsked, "nothing called for %s", s)
	w.require(slices.ContainsFunc(w.truth.resets[s.Thread], func(reset time.Time) bool {
		wasHeardLate := slices.ContainsFunc(w.disk.thread(s.Thread), func(o *stored) bool {
			return o.is(record.KindRun) && o.Cause == record.CauseRateLimit && w.closedNow(o) && isHeardLate(o, reset)
		})
		return followsReset(run.ResumesAt, reset) && (asked || reset.After(w.committedAt()) || wasHeardLate)
	}), "a retry waits for a reset, and so never loops", "%s is for %s, at %s", s, run.ResumesAt, w.committedAt())
}

// ringsNow reports whether a thread had a retry before the latest commit, whose time had come.
func (w *world) ringsNow(thread string) bool {
	return slices.ContainsFunc(w.disk.thread(thread), func(s *stored) bool {
		at := resumesAt(w.before(s))
		return !at.IsZero() && !w.committedAt().Before(at)
	})
}

// checkRetryReleased holds of one that the latest commit has let go.
func (w *world) checkRetryReleased(retry *stored) {
	w.reach(retryRings, !w.resumes(retry.Thread))
	w.reach(retryOutlastsDaemon, w.disk.log[retry.versions[0].seq-1].epoch != w.disk.epoch)
	for _, s := range w.disk.thread(retry.Thread) {
		w.require(s.asRun.HeldBy != record.CauseRateLimit, retryOnTime, "%s has not gone with %s", s, retry)
	}
}

// checkRunPassesRetry holds of a run that has just left the queue.
func (w *world) checkRunPassesRetry(s *stored, run record.Run) {
	if retry := queuedRetry(w.disk.thread(s.Thread)); retry != nil {
		w.require(!isDue(retry), "the retry goes first", "%s passed %s", s, retry)
		w.require(run.Origin != record.OriginUser, "a person's prompt replaces the retry", "%s has left %s", s, retry)
	}
}

// retryCalledOff reports whether a record is a retry that the latest commit had a reason of its own to cancel.
func (w *world) retryCalledOff(s *stored) bool {
	if !isRetry(s) || s.Status != record.Cancelled {
		return false
	}
	switch s.Cause {
	case record.CauseStopped:
		disabled := w.updatesNow(s.Thread, func(u record.UpdateThread) bool { return u.AutoResume != nil && !*u.AutoResume })
		return disabled || w.person.awaits(func(o *order) bool { return o.Intent == command.HandOff{} && o.Thread == s.Thread })
	case record.CauseReplaced:
		passed := slices.ContainsFunc(w.disk.thread(s.Thread), func(o *stored) bool {
			run := o.asRun
			return run.Origin == record.OriginUser && run.StartedAt.Equal(s.ClosedAt)
		})
		w.reach(retryReplaced, passed)
		return passed || w.updatesNow(s.Thread, func(u record.UpdateThread) bool { return u.Conversation != nil })
	case record.CauseWorkerLost:
		return w.listingOf(s.Thread).removed
	case record.CauseRestored:
		return w.daemon.restored && !w.daemon.ready
	default:
		return false
	}
}

// alarms returns the actors that stand for no record, by the thread whose actor is their parent.
func (w *world) alarms() map[string][]*simActor {
	alarms, living := map[string][]*simActor{}, w.daemon.living()
	for _, a := range living {
		if record.KindOf(a.node) != record.KindRun || w.disk.records[a.node] != nil {
			continue
		}
		if parent := slices.IndexFunc(living, func(o *simActor) bool { return o.pid.Equal(a.context.Parent()) }); parent >= 0 {
			thread := nodeOf(living[parent])
			alarms[thread] = append(alarms[thread], a)
		}
	}
	return alarms
}

// checkAlarms holds once all is quiet.
func (w *world) checkAlarms() {
	alarms := w.alarms()
	hasDrained := w.daemon.draining && !slices.ContainsFunc(w.disk.all, func(s *stored) bool { return s.is(record.KindSession) && s.open() })
	for _, s := range w.disk.all {
		if !s.is(record.KindThread) {
			continue
		}
		at, count := w.timeOfRetry(s.ID), len(alarms[s.ID])
		if at.IsZero() || w.daemon.closing {
			w.require(count == 0, alarmsMatch, "%s has an alarm", s)
			continue
		}
		if w.isPaused(s) || hasDrained {
			continue
		}
		w.require(count == 1, alarmsMatch, "%s has %d", s, count)
		isOverdue := w.now.Sub(at) > clockSlack
		w.reach(retryOverslept, isOverdue)
		w.require(!isOverdue || w.slept > 0 && w.awake()-w.wokeAt < maxOversleep+clockSlack, retryOnTime, "that of %s is %s late", s, w.now.Sub(at))
	}
}
