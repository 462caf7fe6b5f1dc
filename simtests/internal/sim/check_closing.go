package sim

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
)

// checkClosing asks for the reason why a record has just closed: nothing ends what is not its own.
func (w *world) checkClosing(s *stored) {
	const check = "nothing closes without its reason"
	owner := w.ownerOf(s)
	fenced := s.versions[0].seq == w.disk.seq() && owner != nil && (owner.IsClosed() || w.endedWithOwnTurn(s))
	switch r := s.current.(type) {
	case record.Request:
		w.reach(lossWithdrawsRequest, s.Cause == record.CauseWorkerLost)
		w.checkRequestClosing(s, r, owner)
		return
	case record.Item:
		w.require(r.Kind != record.ItemTool || s.Status != record.Done || w.truth.speeches[s.label].over, check, "%s, though it never ended", s)
		if speech := w.truth.speeches[s.label]; speech != nil && s.Status == record.Done && owner.Cause == "" {
			w.require(s.text == speech.text, "text is neither lost nor repeated", "%s has %d of %d bytes", s, len(s.text), len(speech.text))
		}
		return
	case record.Session:
		w.checkDeadline(s)
		if p := w.processNamed(s.ID); r.Killed || s.Cause == record.CauseStartFailed && p != nil && !p.dead && !p.closed && !p.agent.broken {
			w.checkDeadlineWaited(s, s)
		}
	case record.Task:
		w.checkTaskClosing(s)
		w.reach(lossFailsTask, s.Cause == record.CauseWorkerLost)
		if last := w.before(s).(record.Task).SoFar; s.Cause == record.CauseStopped || s.Cause == last.Cause || w.childFailed(s) {
			return // it has the cause of something that had a reason of its own
		}
	case record.Run:
		result := ""
		for _, other := range w.disk.thread(s.Thread) {
			if item, _ := other.current.(record.Item); item.Owner == s.ID && item.Kind == record.ItemMessage && item.Size > 0 {
				result = item.Text
			}
		}
		w.require(r.Result == result, "a run's result is its last message", "%s has %.40q, not %.40q", s, r.Result, result)
		if ended, told := w.truth.turnsEnded[s.ID]; !cutOff(s.Header) && r.Origin != record.OriginProvider && r.Origin != record.OriginUndo {
			_, wasLimited := w.truth.limitedUntil[s.ID]
			w.require(told && ended == s.Status && r.Error == errorOf(ended), check, "%s, though its provider said %q", s, ended)
			w.require(wasLimited == (s.Cause == record.CauseRateLimit), "a limit is named as the cause", "%s, and it met one: %v", s, wasLimited)
		}
		if w.retryCalledOff(s) {
			return
		}
	case record.Subagent:
		switch truth := w.truth.subagents[s.label]; {
		case fenced && s.Cause != "":
		case s.Cause == record.CauseStale && cutOff(s.Header):
			silent := min(s.ClosedAt.Sub(s.CreatedAt), s.ClosedAt.Sub(truth.knownToHaveSpoken))
			w.require(silent >= w.limits.IdleTimeout, "no deadline comes early", "%s after %s", s, silent)
		case s.Cause == record.CauseStale:
			w.require(!truth.working, check, "%s, though it is working", s)
		case !cutOff(s.Header):
			w.require(s.Status == truth.ended && r.Error == errorOf(s.Status), check, "%s, though its provider said %q", s, truth.ended)
		}
		w.reach(staleByProbe, s.Cause == record.CauseStale && s.Status == record.Completed)
		w.reach(staleByTimeout, s.Cause == record.CauseStale && s.Status != record.Completed)
	}
	ownerWent := owner != nil && cutOff(owner.Header) || fenced || w.closedWith(s)
	switch s.Cause {
	case record.CauseStopped:
		w.require(ownerWent || w.wasStopped(s) || w.wasProvoked(s) || s.is(record.KindSession) && (w.concludedNow(s) || w.stoppedAbove(s.Thread, false) || w.disobeyed(s)), check, "nobody stopped %s", s)
	case record.CauseIdle, record.CauseReplaced:
		w.require(s.is(record.KindSession), "only an idle session is reaped or replaced", "it took %s", s)
		w.reach(sessionReaped, s.Cause == record.CauseIdle)
		w.reach(sessionReplaced, s.Cause == record.CauseReplaced)
	case record.CauseActorFailed:
		panicked := slices.ContainsFunc(w.daemon.doomed, func(id string) bool {
			return w.reachedNow(s, func(above *stored) bool { return above.ID == id }) || owner == nil && w.disk.records[id] != nil && w.disk.records[id].Thread == s.Thread
		})
		w.require(panicked || w.codecPanicked(s.Thread) || fenced || w.daemon.rulesFaults > 0, check, "%s, though nothing above it panicked", s)
		w.reach(runStrikesOut, s.is(record.KindRun) && owner == nil)
	case record.CauseDaemonShutdown:
		w.require(w.daemon.closing || w.daemon.draining && (s.is(record.KindSession) || w.mayBePaused(s)), check, "%s", s)
	case record.CauseDaemonRestart:
		w.require(!w.daemon.ready || w.daemon.adopts, check, "%s", s)
		if s.is(record.KindSession) {
			w.checkCutByRestart(s)
		}
	case record.CauseProviderExited, record.CauseStartFailed:
		w.checkFailure(s)
	case record.CauseResourceLimit:
		if !fenced {
			w.checkLimitReached(s)
		}
	case record.CauseWorkerLost:
		if !fenced {
			w.checkWorkerLost(s)
		}
	case record.CauseBudget:
		w.checkCutByBudget(s)
	case record.CauseRestored:
		w.fail(check, "%s, though it is no retry in a backup", s)
	case record.CauseTimeout:
		w.reach(runTimedOut, s.is(record.KindRun) && overdue(s))
		w.reach(taskTimedOut, s.is(record.KindTask) && overdue(s))
		w.checkTimedOutInTruth(s, owner)
		if s.is(record.KindRun) && overdue(s) && !w.concludedNow(s) {
			w.checkDeadlineWaited(s, owner)
		}
		w.reach(jobTimedOut, w.outlasted(s))
		w.require(ownerWent || w.reachedNow(s, overdue) || w.outlasted(s), check, "%s early", s)
	case record.CauseRunFailed:
		task := w.assignedTo(s.Thread)
		w.require(fenced || w.reachedNow(s, w.failsHeld) || task != nil && w.failsHeld(task), check, "%s, though its task had nothing held", s)
	default:
	}
}

func (w *world) codecPanicked(thread string) bool {
	return slices.ContainsFunc(w.processes, func(p *process) bool { return p.launch.Thread == thread && p.codec.panicked })
}

// overdue reports whether a run or a task closed after its deadline.
func overdue(s *stored) bool {
	switch r := s.current.(type) {
	case record.Run:
		return r.TimeoutSeconds > 0 && s.ClosedAt.Sub(r.StartedAt).Seconds() >= float64(r.TimeoutSeconds)
	case record.Task:
		return r.TimeoutSeconds > 0 && s.ClosedAt.Sub(s.CreatedAt).Seconds() >= float64(r.TimeoutSeconds)
	}
	return false
}

// outlasted reports whether a record is a job that closed when its session had had no turn for the idle timeout.
func (w *world) outlasted(s *stored) bool {
	if job, _ := s.current.(record.Subagent); !job.Job {
		return false
	}
	last := s.CreatedAt
	for _, run := range w.disk.thread(s.Thread) {
		if run.is(record.KindRun) && w.ownerOf(run) != nil && !w.ownerOf(run).IsClosed() {
			last = latest(last, either(run.IsClosed(), run.ClosedAt, s.ClosedAt))
		}
	}
	return s.ClosedAt.Sub(last) >= w.limits.IdleTimeout
}

// failsHeld reports whether a record is a task that had a run queued behind one that the latest commit left unfinished.
func (w *world) failsHeld(s *stored) bool {
	return s.is(record.KindTask) && w.unfinishedNow(childOf(s)) != nil && slices.ContainsFunc(w.disk.thread(childOf(s)), func(run *stored) bool {
		return w.taskOf(run) == s && run.Status == record.Cancelled && w.closedNow(run)
	})
}

// childFailed reports whether a task has failed as a run or the session of its child just did.
func (w *world) childFailed(task *stored) bool {
	return task.Status == record.Failed && slices.ContainsFunc(w.disk.thread(childOf(task)), func(s *stored) bool {
		return !s.is(record.KindTask) && w.closedNow(s) && s.Cause == task.Cause
	})
}

// wasProvoked reports whether a record is a turn that a provider began in reaction to a Stop.
func (w *world) wasProvoked(s *stored) bool {
	run := s.asRun
	i := slices.IndexFunc(w.processes, func(p *process) bool { return p.launch.Session == run.Session })
	if run.Origin != record.OriginProvider || w.before(s) != nil || w.processes[i].codec.provocations == 0 {
		return false
	}
	w.processes[i].codec.provocations--
	w.reach(provokedTurn, true)
	return true
}

// endedWithOwnTurn reports whether a record closed with a turn of the provider's own, which may have no record itself.
func (w *world) endedWithOwnTurn(s *stored) bool {
	maker := w.truth.makerOf(s)
	if s.Cause != record.CauseTurnEnded || maker == nil || maker.by != nil || maker.run != "" {
		return false
	}
	return maker.turn == "" || maker.process.agent.endsRead[maker.turn]
}

// checkFailure holds that a provider is blamed only for what it did, and that the record says what that was.
func (w *world) checkFailure(s *stored) {
	switch r := s.current.(type) {
	case record.Session:
		p := w.processNamed(s.ID)
		tooSlow := s.Cause == record.CauseStartFailed && s.ClosedAt.Sub(s.CreatedAt) >= w.limits.StartTimeout
		w.require(p == nil || tooSlow || p.dead || p.closed || p.agent.broken || w.stayedDetached(s), "nothing closes without its reason", "%s, though its provider is well", s)
		w.require(p == nil || !p.exceeded || tooSlow || p.shim.mayHaveLostEvents(), "a limit is named as the cause", "%s had passed one", s)
	case record.Run:
		failed := slices.DeleteFunc(slices.Clone(w.disk.thread(s.Thread)), func(o *stored) bool {
			return !o.is(record.KindRun) || o.Status != record.Failed || o.Cause != s.Cause || !o.ClosedAt.Equal(s.ClosedAt)
		})
		w.require(r.Error != "" && len(failed) == 1, "a failure ends one run, and says why", "%v, with the error %q", failed, r.Error)
	}
}

// checkDeadline holds that a session which was closed for taking too long had its whole time.
func (w *world) checkDeadline(session *stored) {
	lastWork, lastRun := session.CreatedAt, session.CreatedAt
	for _, s := range w.disk.thread(session.Thread) {
		wasLive := s != session && !s.is(record.KindItem) && !s.is(record.KindTask) && !s.isQuestion() && s.ClosedAt.After(s.CreatedAt)
		if wasLive && s.ClosedAt.Before(session.ClosedAt) && w.within(s, session.ID) {
			lastWork = latest(lastWork, s.ClosedAt)
			if s.is(record.KindRun) {
				lastRun = latest(lastRun, s.ClosedAt)
			}
		}
	}
	hadItsTime := true
	switch before := session.at(w.disk.seq() - 1).Head(); {
	case w.concludedNow(session), w.stoppedAbove(session.Thread, false), w.handedOffNow(session.Thread):
	case session.Cause == record.CauseIdle && w.listingOf(session.Thread).Draining && w.assignedTo(session.Thread) == nil:
		w.reach(drainClosesSession, true)
	case session.Cause == record.CauseIdle && before.Status == record.Starting:
		hadItsTime = !slices.ContainsFunc(w.disk.thread(session.Thread), isDue)
	case session.Cause == record.CauseIdle:
		hadItsTime = (w.slotIsWanted(session) || w.makesWayForTask(session)) && w.assignedTo(session.Thread) == nil || session.ClosedAt.Sub(lastWork) >= w.limits.IdleTimeout
	case session.Cause == record.CauseStopped && before.Status == record.Interrupting:
		hadItsTime = w.wasStopped(session) || session.ClosedAt.Sub(lastRun) >= w.limits.InterruptGrace
	}
	w.require(hadItsTime, "no deadline comes early", "%s", session)
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// slotIsWanted reports whether another thread has a task, a run or a wake due, and no session.
func (w *world) slotIsWanted(session *stored) bool {
	return slices.ContainsFunc(w.disk.all, func(s *stored) bool {
		thread, wants := s.Thread, isDue(s)
		if s.is(record.KindTask) && s.open() {
			thread = childOf(s)
			wants = true
		}
		return thread != session.Thread && wants && w.machineOf(thread) == w.machineOf(session.Thread) &&
			!slices.ContainsFunc(w.disk.thread(thread), func(o *stored) bool { return o.is(record.KindSession) && o.open() })
	})
}

// makesWayForTask reports whether a session had the last slot, and another family is about to open a task.
func (w *world) makesWayForTask(session *stored) bool {
	machine := w.listingOf(session.Thread)
	_, kept := w.slotsKept(machine.Name)
	isComing := w.person.awaits(func(o *order) bool {
		_, delegates := o.Intent.(record.Delegate)
		_, followsUp := o.Intent.(command.FollowUp)
		target, _ := w.targetOf(o)
		return (delegates || followsUp) && target == machine.Name && o.Family != w.disk.familyOf(session.Thread)
	})
	w.reach(roomIsMade, isComing)
	return isComing && len(kept)+1 >= machine.Slots
}

func isDue(s *stored) bool {
	return s.Status == record.Queued && s.open() && s.asRun.HeldBy == "" || wakesFor(s)
}

// closedWith reports whether something above a record was cut off in the same commit.
func (w *world) closedWith(s *stored) bool {
	for above := w.ownerOf(s); above != nil; above = w.ownerOf(above) {
		if cutOff(above.Header) && above.ClosedAt.Equal(s.ClosedAt) {
			return true
		}
	}
	return false
}

// disobeyed reports whether a session's provider had a Stop to confirm, which is when the ladder may end it.
func (w *world) disobeyed(session *stored) bool {
	disobeyed := session.at(w.disk.seq()-1).Head().Status == record.Interrupting || w.heldByStop(session)
	w.reach(ladderKills, disobeyed)
	return disobeyed
}

func (w *world) checkRequestClosing(s *stored, r record.Request, owner *stored) {
	truth := w.truth.askingOf(s)
	if truth != nil && r.Status == record.Answered {
		w.checkConsent(s, r, truth)
	}
	switch {
	case truth != nil && slices.Contains([]record.Answerer{record.ByMode, record.ByRule, record.ByGrant}, r.AnsweredBy):
	case r.Status == record.Answered:
		w.require(w.person.awaits(func(o *order) bool {
			answer, _ := o.Intent.(command.Answer)
			return answer.Request == s.ID && o.Caller.Token == r.AnsweredWith && reflect.DeepEqual(answer.Verdict, r.Verdict)
		}), consentOnly, "nobody gave %s", s)
		w.checkNote(s, r)
		if r.Always {
			w.checkAlways(s, r)
		}
		r.Message = ""
		r.Always = false
		mayBeGranted := r.Kind == record.RequestCommand || r.Kind == record.RequestNetwork
		w.require(r.Decision == record.Deny || r.Decision == record.AllowSession && mayBeGranted || reflect.DeepEqual(r.Verdict, fittingAllow(r)), "an answer fits its request", "%s took %+v", s, r.Verdict)
	case s.isQuestion():
		dismissed := r.Cause == record.CauseDismissed && (owner.asThread.Settled || owner.asThread.Archived)
		w.require(dismissed || w.before(s) == nil || w.wasStopped(s) || r.Cause == record.CauseTimeout && w.reachedNow(s, overdue),
			"a question outlives its turn, its session and a restart", "%s", s)
	case r.Cause == record.CauseProviderWithdrew:
		w.reach(hangUpWithdraws, r.Host != "" && truth.process.running())
		w.require(truth.withdrawn, "only its own owner's end withdraws a request", "%s, which its provider still wants", s)
	default:
		w.require(r.Cause != record.CauseDaemonShutdown || w.daemon.closing, "a drain cuts nothing short", "it took %s", s)
		w.require(owner.IsClosed() || w.endedWithOwnTurn(s), "only its own owner's end withdraws a request", "%s, though its owner is %s", s, owner)
		// A session that is starting asks, about trust or a host, only for the sake of a run.
		unwanted := w.wasStarting(owner) && !slices.ContainsFunc(w.disk.thread(s.Thread), isDue)
		w.require(unwanted || r.Cause != record.CauseIdle && r.Cause != record.CauseReplaced, "only an idle session is reaped or replaced", "it took %s", s)
		waited := s.ClosedAt.After(s.CreatedAt) && r.Cause == record.CauseStale && cutOff(owner.Header)
		w.require(!waited, "waiting for a person is not silence", "%s", s)
	}
}

// checkNote holds that a note is on its way exactly if that was offered, and that the record says so if not.
func (w *world) checkNote(s *stored, r record.Request) {
	if r.Message == "" {
		return
	}
	carried := r.Decision == record.Deny || slices.ContainsFunc(w.disk.thread(s.Thread), func(o *stored) bool {
		item, _ := o.current.(record.Item)
		run := o.asRun
		return w.before(o) == nil && strings.Contains(item.Text+run.Prompt, r.Message)
	})
	w.require(carried == slices.Contains(r.NoteWith, r.Decision) && carried != r.NoteUnsent, "a note is passed on, or said not to be", "%s has %+v", s, r)
}
