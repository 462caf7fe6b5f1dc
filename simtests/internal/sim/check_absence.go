package sim

import (
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/actors/shim"
)

// These checks follow a session through its worker's absence, by what has really become of its processes.

const (
	deadWhenLost = "a session is given up only once its processes are dead"
	costsNoTurn  = "an absence shorter than the grace costs no turn"
	showsAbsence = "what waits for a worker is shown so"
	// lossMargin is how long past its lease, and its clock's drift, a session may wait for its worker.
	lossMargin = 10 * time.Second
)

// checkWorkerLost holds of a record that has just closed with the cause worker_lost.
func (w *world) checkWorkerLost(s *stored) {
	isLost := func(thread string) bool {
		session := w.lastSession(thread)
		return w.listingOf(thread).removed || session != nil && w.closedNow(session) && w.isLost(session)
	}
	w.reach(removalEndsWork, s.is(record.KindRun) && w.listingOf(s.Thread).removed)
	w.require(w.reachedNow(s, func(above *stored) bool {
		if above.is(record.KindTask) {
			return isLost(childOf(above))
		}
		return above.is(record.KindSession) && isLost(above.Thread)
	}), costsNoTurn, "it took %s", s)
}

// isLost reports whether a session's worker has stayed away for the grace, or has come back without it.
func (w *world) isLost(session *stored) bool {
	machine, p := w.listingOf(session.Thread), w.processNamed(session.ID)
	if machine.isAway() && !session.live { // or else it said so, and has left again
		return w.committedAt().Sub(machine.Since) >= w.limits.DetachGrace
	}
	// A session hears of an absence only after a commit. So behind a stalled disk, or in a daemon that is held up, its wait for a link goes on from before.
	wasStalled := !w.disk.stalledAt.After(machine.Since) && w.disk.resumedAt.After(machine.Since)
	hasWaited := w.committedAt().Sub(machine.Since) >= max(w.limits.DetachGrace, w.limits.StartTimeout) || wasStalled || w.hurriedAt.After(machine.Since)
	isGone := p == nil || p.closed || w.stayedDetached(session) && (hasWaited || p.shim.truth.wasPaused)
	w.reach(launchLost, machine.Name != "" && p == nil && w.wasLaunched[session.ID])
	w.reach(workerReturnsWithout, machine.Name != "" && p != nil && p.closed)
	return machine.Name != "" && isGone
}

// checkSessionAfar holds of one on a worker that the latest commit has written.
func (w *world) checkSessionAfar(s *stored, before record.Record) {
	machine, p, d := w.listingOf(s.Thread), w.processNamed(s.ID), w.daemon
	if was, _ := before.(record.Session); p != nil && was.Detached && s.open() && !s.current.(record.Session).Detached {
		w.reach(sessionOutlastsAbsence, true)
	}
	if p == nil || before == nil || !before.Live() || s.live {
		return
	}
	t := &p.shim.truth
	waitsForNoWorker := !d.ready || d.disturbed || d.closing || d.draining || machine.removed
	t.isForsaken = t.isForsaken || waitsForNoWorker || machine.isAway()
	wasSeenToEnd := before.Head().IsClosed() && t.wasSeenToEnd
	if waitsForNoWorker || wasSeenToEnd || !machine.isAway() {
		return
	}
	w.reach(sessionGivenUp, true)
	w.reach(stopNeverArrives, before.Head().IsClosed())
	w.require(w.committedAt().Sub(machine.Since) >= w.limits.DetachGrace, costsNoTurn, "%s was given up early", s)
	// One that was launched by a worker which had only just continued is never given a prompt.
	w.require(p.dead || t.wasPaused || t.launchedAt.After(machine.Since), deadWhenLost, "%s still has some", s)
	if task := w.assignedAt(s.Thread, w.disk.seq()); task != nil && w.closedNow(s) {
		isWaiting := !slices.ContainsFunc(w.workAt(task, w.disk.seq()), func(o *stored) bool { return o.is(record.KindRun) })
		w.require(isWaiting, "a lost worker's tasks end", "%s is left", task)
	}
}

// checkOnePlace holds as a provider is launched on a worker. One that no daemon could wait for is left to the thread's lock.
func (w *world) checkOnePlace(launched *process) {
	if !w.disk.records[launched.launch.Session].open() || w.daemon.disturbed {
		launched.shim.truth.isForsaken = true
		return
	}
	for _, p := range w.processes {
		isLive := p != launched && p.launch.Thread == launched.launch.Thread && !p.dead
		w.require(!isLive || p.shim.truth.isForsaken, "a thread never runs in two places", "%s is alive beside %s", p.launch.Session, launched.launch.Session)
	}
}

// checkDeadlineWaited holds of a record that a deadline has just closed. Its provider may have met that, unheard.
func (w *world) checkDeadlineWaited(s, session *stored) {
	p := w.processNamed(session.ID)
	if p == nil || p.worker.isInTouch() || p.shim.truth.wasPaused || p.shim.truth.wasHeldUp {
		return
	}
	since := latest(p.worker.lostTouch, w.daemon.began)
	isExcused := !w.hurriedAt.Before(since) || s.ClosedAt.Sub(since) < clockSlack
	w.require(isExcused, "deadlines wait for a worker", "%s, though %s is out of touch", s, p.worker.name)
}

// isUnheard reports whether a shim's worker has had no answer from a daemon for longer than its lease.
func (s *simShim) isUnheard(margin time.Duration) bool {
	k := s.process.worker
	return !k.isInTouch() && k.silence() >= s.truth.lease+link.Silence+margin
}

// checkContact holds whenever all is quiet, with a daemon or without.
func (w *world) checkContact(s *simShim) {
	isDue := s.isUnheard(shim.UnheardEvery+clockSlack) && s.process.clock()-s.truth.watchedFrom > shim.UnheardEvery+clockSlack
	w.require(!isDue, leaseHolds, "that of %s is left, unheard", s.process.launch.Session)
}

// forsakeIfClosed is for a daemon's end, since the next waits only for the sessions that are live.
// A daemon that is shutting down lets go as soon as the worker is away.
func (w *world) forsakeIfClosed(p *process) {
	if session := w.disk.records[p.launch.Session]; session != nil && (session.gone != 0 || !session.live) {
		p.shim.truth.isForsaken = true
	}
}

// isStray reports whether only an audit or its lease will end a process on a worker, and no audit has had the chance.
func (w *world) isStray(p *process) bool {
	t, session := p.shim.truth, w.disk.records[p.launch.Session]
	return p.worker != nil && !session.open() && !t.wasAudited && (t.isForsaken || w.daemon.disturbed || session.gone != 0)
}

// noteAudit is for one that nothing races.
func (w *world) noteAudit() {
	for _, p := range w.processes {
		if w.isStray(p) && p.worker.inTouch && !p.closed {
			w.reach(strayOnWorker, true)
			p.shim.truth.wasAudited = true
		}
	}
}

// isUnconfirmed reports whether the daemon may be waiting for a worker to say that a closed session's processes are gone.
func (w *world) isUnconfirmed(s *stored) bool {
	session, _ := s.current.(record.Session)
	if session.Worker == "" || s.open() {
		return false
	}
	k := w.worker(session.Worker)
	return !k.inTouch && (session.Detached || s.gone != 0 || w.daemon.reaches(k))
}

// checkAbsences holds once all is quiet.
func (w *world) checkAbsences() {
	for _, s := range w.disk.all {
		if s.gone != 0 || !s.is(record.KindThread) || w.machineOf(s.ID) == "" {
			continue
		}
		thread, machine := s.asThread, w.daemon.known.of(w.machineOf(s.ID))
		session := w.lastSession(s.ID)
		hasSession := session != nil && session.live
		if hasSession {
			w.checkAwaitsWorker(session, machine)
		}
		waits := machine.isAway() && (hasSession || slices.ContainsFunc(w.disk.thread(s.ID), isDue))
		mayStartNothing := !hasSession && (w.mayBePaused(s) || w.daemon.closing || w.daemon.draining)
		w.require(thread.WorkerAway == waits || waits && mayStartNothing, showsAbsence, "%s says %v", s, thread.WorkerAway)
		if slices.ContainsFunc(w.disk.ofFamily[thread.FamilyID()], w.isAtWork) && !w.mayBePaused(s) {
			mode := w.modeOf(s.ID)
			w.require(!isWider(mode, machine.MaxMode), "a new cap applies at once", "%s has %s, past %s", s, mode, machine.MaxMode)
		}
	}
}

// isAtWork leaves out a task that a daemon on its way out may have left to the next.
func (w *world) isAtWork(s *stored) bool {
	isLeft := s.is(record.KindTask) && (w.daemon.closing || w.daemon.draining)
	return s.open() && s.Status == record.Running && !isLeft
}

func (w *world) checkAwaitsWorker(s *stored, machine listing) {
	session := s.current.(record.Session)
	w.require(!machine.removed, "a removed worker has no sessions", "%s is left", s)
	if !machine.isAway() {
		w.require(s.open(), showsAbsence, "%s, though its worker is back", s)
		isAsking := slices.ContainsFunc(w.disk.thread(s.Thread), func(o *stored) bool { return o.isTrust() && o.open() })
		isHeldUp := isAsking || w.daemon.blocked || !w.worker(machine.Name).inTouch
		w.require(w.processNamed(s.ID) != nil || isHeldUp, "what a cut has lost is asked for again", "%s has no process", s)
		return
	}
	w.reach(stopWaitsForWorker, s.IsClosed() || s.Status == record.Interrupting)
	w.require(session.Detached || !w.wasLaunched[s.ID], showsAbsence, "%s is not detached", s)
	for _, o := range w.disk.thread(s.Thread) {
		request := o.asRequest
		w.reach(answerWaitsForWorker, request.Delivered != nil && !*request.Delivered && o.ClosedAt.After(machine.Since))
	}
	lease := max(session.Lease, w.limits.DetachGrace)
	waited := w.now.Sub(latest(latest(machine.Since, s.CreatedAt), w.hurriedAt))
	w.require(waited <= lease+lease*(maxDrift+1)/100+lossMargin, "a lost worker's sessions are given up", "%s has waited for %s", s, waited)
}
