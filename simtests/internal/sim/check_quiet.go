package sim

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

// maxRounds bounds winding down: each round ends at least one turn, or one wait.
const maxRounds = 400

// checkQuiet holds whenever nothing is left to do but wait for time, a person or an agent.
func (w *world) checkQuiet() {
	d := w.daemon
	if w.failed() || d.dead || w.disk.stalled {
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
		if p.daemon == d {
			w.checkProcess(p)
			if p.closed && !p.gone {
				dying[p.launch.Session], dying[p.launch.Thread] = true, true
			}
		}
	}
	w.checkActors(dying)
	if !d.closing {
		w.checkQueues(dying)
	}
}

func (w *world) checkProcess(p *process) {
	session := w.disk.records[p.launch.Session]
	w.require(p.closed != session.open(), "no process is leaked", "%s, and its process is closed: %v", session, p.closed)
	for _, r := range p.agent.requests {
		if s := w.labelled[r.label]; s != nil && s.gone == 0 && s.Status == record.Answered && r.written && !p.daemon.disturbed {
			w.require(*s.current.(record.Request).Delivered, "written means delivered", "%s is in the pipe", s)
		}
	}
	if p.closed {
		return
	}
	w.require(!p.dead && !p.agent.broken, "a provider's death ends its session", "%s", session)
	w.require(p.credit == p.window && len(p.output) == 0, "no credit is leaked", "%s has %d of %d", session, p.credit, p.window)
	for _, r := range p.agent.requests {
		s := w.labelled[r.label]
		if w.require(s != nil, "no request is lost", "%s was never stored", r.label); s != nil {
			w.require(r.withdrawn || s.open() == (r.told == 0), "a provider is not left waiting", "%s has had %d replies", s, r.told)
			w.require(!r.withdrawn || !s.open(), "a withdrawn request closes", "%s", s)
			w.require(!p.agent.endsRead[r.turn] || !s.open(), "a turn's requests end with it", "%s", s)
		}
	}
	for _, truth := range p.agent.subagents {
		truth.knownToHaveSpoken, truth.knownToHaveEnded = truth.spoke, truth.ended != ""
		s := w.labelled[truth.label]
		if w.require(s != nil, "no subagent is lost", "%s was never stored", truth.label); s != nil {
			w.require(!s.open() || truth.working || truth.lost, "what has ended does not show as running", "%s", s)
			w.require(!cutOff(s.Header) || truth.stopped || !truth.working || p.agent.has(cannotStopSubagents), "every stopped subagent is told", "%s was not", s)
		}
	}
	for _, s := range w.disk.thread(session.Thread) {
		if s.is(record.KindRun) && s.Status == record.Running {
			w.require(p.codec.turn != "", "what has ended does not show as running", "%s", s)
		}
	}
}

func (w *world) checkActors(dying map[string]bool) {
	const check = "actors and live records match"
	living := map[string]bool{}
	for _, a := range w.daemon.living() {
		id := nodeOf(a)
		w.require(!living[id], check, "%s has two actors", w.name(id))
		living[id] = true
		if s := w.disk.records[id]; s != nil && !dying[id] {
			hasWork := slices.ContainsFunc(w.disk.thread(id), (*stored).open)
			w.require(s.gone == 0 && s.current.Live() || hasWork, check, "%s has an actor", s)
		}
	}
	for _, s := range w.disk.all {
		if s.gone == 0 && s.current.Live() && s.Status != record.Queued && !s.is(record.KindRequest) && !s.is(record.KindItem) {
			w.require(living[s.ID] && living[s.Thread], check, "%s has no actor", s)
		}
	}
}

// checkQueues asks what each queued run is waiting for.
func (w *world) checkQueues(dying map[string]bool) {
	sessions, idle := map[string]*stored{}, 0
	for _, s := range w.disk.all {
		if s.open() && s.is(record.KindSession) {
			sessions[s.Thread] = s
			if w.disk.records[s.Thread].Status == record.Idle && s.Status == record.Ready && !w.heldByStop(s) {
				idle++
			}
		}
	}
	for _, s := range w.disk.all {
		if !s.open() || s.Status != record.Queued {
			continue
		}
		// Nothing but a command releases a held queue.
		if w.daemon.holdsQueues && !w.person.gave(func(o *order) bool {
			return o.daemon == w.daemon && o.Thread == s.Thread && !errors.Is(o.err, record.Unavailable)
		}) {
			w.reach(queueHeld, true)
			w.require(sessions[s.Thread] == nil || w.daemon.disturbed, "a held queue waits", "%s has a session", s)
			continue
		}
		if session := sessions[s.Thread]; session != nil {
			inUse := slices.ContainsFunc(w.disk.thread(s.Thread), func(o *stored) bool {
				return o.open() && o != session && o.Status != record.Queued && !o.is(record.KindItem)
			})
			w.require(inUse || session.Status != record.Ready, "a queued run starts when it can", "%s waits, though %s", s, session)
		} else if len(dying) == 0 {
			w.reach(runWaitsForSlot, true)
			w.require(len(sessions) == w.limits.MaxSessions && idle == 0, "no slot is leaked", "%s waits, with %d sessions and %d idle", s, len(sessions), idle)
		}
	}
}

// heldByStop reports whether a session may be waiting for a stopped subagent to end.
func (w *world) heldByStop(session *stored) bool {
	return slices.ContainsFunc(w.disk.ofThread[session.Thread], func(s *stored) bool {
		return s.is(record.KindSubagent) && s.Cause != "" && !w.truth.subagents[s.label].knownToHaveEnded && w.within(s, session.ID)
	})
}

// converge stops all faults and lets every agent finish. All must then end by itself, and leave nothing behind.
func (w *world) converge() {
	if w.failed() {
		return
	}
	w.tracef("# The script is over: faults stop, and all is left to finish.")
	w.windingDown = true
	w.daemon.rulesPanics, w.disk.failRead, w.disk.failWrite = 0, false, false
	clear(w.vices)
	if w.disk.stalled {
		w.perform("disk resumes")
	}
	for round := 0; !w.failed() && w.windDown(); round++ {
		w.require(round < maxRounds, "everything ends", "it is still going after %d rounds", round)
	}
	for _, s := range w.disk.all {
		w.require(!s.open(), "everything ends", "%s is left", s)
	}
	for _, p := range w.processes {
		w.require(p.gone, "no process is leaked", "that of %s is left", p.launch.Session)
	}
	w.checkMessages()
	for _, c := range w.clients {
		c.stalled = false
		w.perform("client " + c.label + " reconnects")
	}

	// Every slot must be free again.
	for i := range w.limits.MaxSessions {
		w.perform(fmt.Sprintf("person opens last%d", i), fmt.Sprintf("person sends check%d on last%[1]d", i), fmt.Sprintf("expect check%d running", i))
	}
	w.perform("daemon shuts down", "expect daemon down")
	w.require(len(w.timers) == 0, "no timer is leaked", "%d are left", len(w.timers))
}

// windDown does one thing towards the end, and reports whether there was any to do.
func (w *world) windDown() bool {
	if w.daemon.dead || w.daemon.holdsQueues {
		w.perform("daemon is killed", "daemon starts")
		return true
	}
	for _, p := range w.processes {
		if !p.running() || p.closed {
			continue
		}
		if p.agent.deaf {
			p.agent.deaf = false
			w.wake(&p.writer)
			w.perform("time passes 0s")
			return true
		}
		if p.agent.turn != "" {
			w.perform("agent finishes on " + w.name(p.launch.Thread))
			return true
		}
		for _, s := range p.agent.subagents {
			if s.working {
				w.perform(s.label + " finishes")
				return true
			}
		}
	}
	if i := slices.IndexFunc(w.disk.all, func(s *stored) bool { return s.open() && s.is(record.KindRequest) }); i >= 0 {
		w.perform("person denies " + w.disk.all[i].label)
		return true
	}
	if len(w.timers) > 0 {
		w.perform("time passes " + (w.timers[0].at.Sub(w.now) + time.Second).String())
		return true
	}
	return w.daemon.closing
}

// checkMessages holds once all has ended: what a person sent reached an agent once, or shows why it did not.
func (w *world) checkMessages() {
	for _, o := range w.person.orders {
		send, isSend := o.Intent.(record.Send)
		if !isSend {
			continue
		}
		heard, s := w.truth.heard[send.Prompt], w.labelled[send.Prompt]
		w.require(heard <= 1, "a message reaches an agent once", "%s did %d times", send.Prompt, heard)
		if !o.replied || o.err != nil {
			continue
		}
		excused := cutOff(s.Header) || s.is(record.KindItem) && cutOff(w.ownerOf(s).Header) || s.gone != 0
		w.require(heard == 1 || excused, "no message is lost", "%s reached no agent", s)
	}
}
