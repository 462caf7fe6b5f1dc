package sim

import (
	"errors"
	"maps"
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
)

// checkQuiet holds whenever nothing is left to do but wait for time, a person or an agent.
func (w *world) checkQuiet() {
	d := w.daemon
	if w.failed() || d.dead || d.stopped || w.disk.stalled {
		return
	}
	w.require(d.ready, "recovery ends", "the daemon is not serving")
	for _, o := range w.person.orders {
		w.require(o.replied || o.daemon != d, "a command gets one reply", "%T got none", o.Intent)
	}
	for _, c := range w.clients {
		if c.feed != nil && !c.stalled {
			w.require(c.view.Live() && c.missed(c.seq, w.disk.seq()) == 0, "a connected client catches up", "%s is at %d of %d", c.label, c.seq, w.disk.seq())
		}
	}
	// A closed session's actor stays, with its thread's, until its processes are gone.
	dying := map[string]bool{}
	for _, p := range w.processes {
		if !p.shim.paused && !p.shim.lastLink().hung && !w.awaitsAudit(p) && !p.shim.isCheckpointing() && p.worker.isInTouch() && !w.isStray(p) {
			w.checkProcess(p)
			w.checkLastChanges(p)
		}
		if p.shim.listed && p.worker.isInTouch() && !w.disk.records[p.launch.Session].open() {
			dying[p.launch.Session] = true
			dying[p.launch.Thread] = true
		}
	}
	for _, s := range w.disk.all {
		if s.is(record.KindSession) && w.isUnconfirmed(s) {
			dying[s.ID] = true
			dying[s.Thread] = true
		}
	}
	w.checkActors(dying)
	w.checkAbsences()
	w.checkAlarms()
	switch {
	case d.closing:
	case d.draining:
		working := slices.ContainsFunc(w.disk.all, func(s *stored) bool {
			return s.open() && (s.is(record.KindSession) && w.inUse(s) || s.is(record.KindTask) && !w.onlyWaitedAt(s, w.disk.seq()))
		})
		w.reach(drained, working)
		w.require(working || len(dying) > 0, "a drain ends once nothing is running", "the daemon is still up")
	default:
		w.checkQueues(d.known.of(""), dying)
		for _, k := range w.workers {
			w.checkQueues(d.known.of(k.name), dying)
		}
	}
}

// awaitsAudit reports whether a panic may have ended a session before this daemon had an actor for it.
func (w *world) awaitsAudit(p *process) bool {
	return w.daemon.disturbed && p.shim.lastLink().daemon != w.daemon && !w.disk.records[p.launch.Session].open()
}

func (w *world) checkProcess(p *process) {
	session := w.disk.records[p.launch.Session]
	w.require(p.closed != session.open(), "no process is leaked", "%s, and its process is closed: %v", session, p.closed)
	for _, r := range slices.Concat(p.agent.requests, p.hostRequests, p.mergeRequests) {
		switch s := w.labelled[r.label]; {
		case s == nil || s.gone != 0 || p.closed:
		case s.open():
			w.checkReconsidered(s, r.deed)
		case s.Status == record.Answered && r.written:
			w.require(*s.asRequest.Delivered, "written means delivered", "%s is in the pipe", s)
		}
	}
	if p.closed || w.failed() {
		return
	}
	w.require(!p.dead && !p.agent.broken, "a provider's death ends its session", "%s", session)
	w.require(len(p.output) == 0, "all output is read", "%s has %d lines left", session, len(p.output))
	w.checkAttached(p, session)
	w.checkConnections(p)
	w.checkSetupHeard(p)
	w.checkStopHeard(p)
	w.checkGauges(p)
	for _, r := range p.agent.requests {
		s := w.labelled[r.label]
		w.require(s != nil, "no request is lost", "%s was never stored", r.label)
		if s != nil {
			w.require(r.withdrawn || s.open() == (r.told == 0), "a provider is not left waiting", "%s has had %d replies", s, r.told)
			w.require(!r.withdrawn || !s.open(), "a withdrawn request closes", "%s", s)
			w.require(!p.agent.endsRead[r.turn] || !s.open(), "a turn's requests end with it", "%s", s)
		}
	}
	for _, truth := range p.agent.subagents {
		truth.knownToHaveSpoken = truth.spoke
		truth.knownToHaveEnded = truth.ended != ""
		s := w.labelled[truth.label]
		w.require(s != nil, "no subagent is lost", "%s was never stored", truth.label)
		if s != nil {
			w.require(!s.open() || truth.working || truth.lost, "what has ended does not show as running", "%s", s)
			w.require(!cutOff(s.Header) || truth.stopped || !truth.working || p.agent.has(cannotStopSubagents), "every stopped subagent is told", "%s was not", s)
		}
	}
	w.require(!session.current.(record.Session).Busy || p.agent.busy, "what has ended does not show as running", "%s is busy", session)
	for _, s := range w.disk.thread(session.Thread) {
		if s.is(record.KindRun) && s.Status == record.Running {
			w.require(p.codec.turn != "", "what has ended does not show as running", "%s", s)
			w.require(!p.codec.provoked || s.asRun.Origin != record.OriginProvider, "a turn that a Stop provoked is interrupted", "%s", s)
		}
	}
}

func (w *world) checkActors(dying map[string]bool) {
	const check = "actors and live records match"
	living := map[string]bool{}
	for _, a := range w.daemon.living() {
		id := nodeOf(a)
		if living[id] {
			w.fail(check, "%s has two actors", w.name(id))
		}
		living[id] = true
		if s := w.disk.records[id]; s != nil && !dying[id] {
			hasWork := slices.ContainsFunc(w.disk.thread(id), func(o *stored) bool { return o.open() && !o.isQuestion() || wakesFor(o) })
			w.require(s.gone == 0 && s.live && !s.is(record.KindThread) && (s.open() || !s.is(record.KindTask)) || hasWork, check, "%s has an actor", s)
		}
	}
	for _, s := range w.disk.all {
		if s.is(record.KindTask) && (!s.open() || w.daemon.closing || w.daemon.draining || w.isPaused(s)) {
			continue
		}
		if s.gone == 0 && s.live && s.Status != record.Queued && !s.is(record.KindThread) && !s.is(record.KindRequest) && !s.is(record.KindItem) {
			w.require(living[s.ID] && living[s.Thread], check, "%s has no actor", s)
		}
	}
}

// isPaused reports whether a record's family is as the last daemon left it. Nothing but a command releases it.
func (w *world) isPaused(s *stored) bool {
	return w.daemon.paused && !w.person.gave(func(o *order) bool { return w.releases(o, s) })
}

// mayBePaused takes no notice of a command that has no reply yet, and may still be refused.
func (w *world) mayBePaused(s *stored) bool {
	return w.daemon.paused && !w.person.gave(func(o *order) bool { return o.replied && w.releases(o, s) })
}

func (w *world) releases(o *order, s *stored) bool {
	return o.daemon == w.daemon && o.Family == w.disk.familyOf(s.ThreadID()) && !errors.Is(o.err, record.Unavailable)
}

// slotsKept returns the open session of each of a machine's threads, and those that have one or a task.
func (w *world) slotsKept(machine string) (sessions map[string]*stored, kept map[string]bool) {
	sessions, kept = map[string]*stored{}, map[string]bool{}
	for _, s := range w.disk.all {
		if s.open() && s.is(record.KindSession) && w.machineOf(s.Thread) == machine {
			sessions[s.Thread] = s
			kept[s.Thread] = true
		} else if s.open() && s.is(record.KindTask) && w.machineOf(childOf(s)) == machine && !w.isPaused(s) {
			kept[childOf(s)] = true
		}
	}
	return sessions, kept
}

// checkQueues asks what each queued run and owed result is waiting for.
func (w *world) checkQueues(machine listing, dying map[string]bool) {
	sessions, kept := w.slotsKept(machine.Name)
	k := w.worker(machine.Name)
	isOverbooked := w.everPaused || k != nil && (k.hasShrunk || machine.Slots == 0)
	isFreeing := slices.ContainsFunc(w.disk.all, func(s *stored) bool { return dying[s.ID] && w.machineOf(s.ThreadID()) == machine.Name })
	w.require(len(kept) <= machine.Slots || isOverbooked || isFreeing, "an open task keeps its slot", "%d are taken", len(kept))
	for _, s := range w.disk.all {
		switch session := sessions[s.Thread]; {
		case !isDue(s) || w.machineOf(s.Thread) != machine.Name:
		case w.isPaused(s):
			w.reach(queuePaused, true)
			w.require(session == nil || w.daemon.disturbed || w.daemon.adopts, "a paused queue waits", "%s has a session", s)
		case machine.removed:
			w.fail("a removed worker's prompts are held", "%s is due", s)
		case session != nil:
			w.require(w.inUse(session) || w.daemon.blocked || !k.isInTouch(), "a queued run starts when it can", "%s waits, though %s", s, session)
		case isFreeing:
		case kept[s.Thread]:
			w.require(isOverbooked && len(sessions) >= machine.Slots, "an open task keeps its slot", "%s waits", s)
		case machine.Status != record.Ready:
			w.reach(runWaitsForWorker, true)
		default:
			w.reach(runWaitsForSlot, true)
			idle := slices.ContainsFunc(slices.Collect(maps.Values(sessions)), w.canBeTaken)
			w.require(len(kept) >= machine.Slots && !idle, "no slot is leaked", "%s waits, with %d taken and one idle: %v", s, len(kept), idle)
		}
	}
}

// inUse reports whether a session is doing, or expects to do, anything.
func (w *world) inUse(session *stored) bool {
	return session.Status != record.Ready || session.current.(record.Session).Busy || session.current.(record.Session).Detached || slices.ContainsFunc(w.disk.thread(session.Thread), func(o *stored) bool {
		return o.open() && o != session && !o.is(record.KindItem) && w.within(o, session.ID)
	})
}

// canBeTaken reports whether a session would be closed if its slot were wanted.
func (w *world) canBeTaken(session *stored) bool {
	mayBeSurveying := !w.worker(w.machineOf(session.Thread)).isInTouch() && slices.ContainsFunc(w.disk.thread(session.Thread), isDue)
	return !w.inUse(session) && !mayBeSurveying && !w.daemon.blocked && !w.heldByStop(session) && w.assignedAt(session.Thread, w.disk.seq()) == nil
}

// slotsNeeded counts a machine's threads that have work for a session, or a task.
func (w *world) slotsNeeded(machine string) int {
	threads := map[string]bool{}
	for _, s := range w.disk.all {
		if isDue(s) || s.open() && s.is(record.KindSession) && !w.canBeTaken(s) || w.isUnconfirmed(s) {
			threads[s.Thread] = true
		} else if s.open() && s.is(record.KindTask) {
			threads[childOf(s)] = true
		}
	}
	maps.DeleteFunc(threads, func(thread string, _ bool) bool { return w.machineOf(thread) != machine })
	return len(threads)
}

// heldByStop reports whether a session may be waiting for a stopped subagent to end.
func (w *world) heldByStop(session *stored) bool {
	return slices.ContainsFunc(w.disk.ofThread[session.Thread], func(s *stored) bool {
		return s.is(record.KindSubagent) && s.Cause != "" && !w.truth.subagents[s.label].knownToHaveEnded && w.within(s, session.ID)
	})
}
