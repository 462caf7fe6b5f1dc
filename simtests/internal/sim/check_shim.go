package sim

import (
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/actors/shim"
)

// These checks stand around a shim, and go by what it has been sent.

const (
	leaseHolds = "no process outlasts its lease"
	latestOnly = "a shim obeys only the latest link"
	// clockSlack is what a deadline may be off by, since every look at the clock advances it.
	clockSlack = 100 * time.Millisecond
)

// shimTruth is what a shim should make of its inputs so far.
type shimTruth struct {
	master            *simLink // the link with the highest generation, or at first the launcher's
	lease             time.Duration
	detached          bool
	detachedAt        time.Duration // by its machine's clock
	toldToEnd         bool
	wasPaused         bool
	wasGivenUp        bool   // by its daemon, after the kill grace
	wasHeldUp         bool   // by a checkpoint that stalled
	written           uint64 // the highest command
	writtenHeld       uint64 // likewise, of those that may wait for a checkpoint
	unfinishedBracket string // the turn that is owed its second checkpoint
	batches           uint64 // the last that it has sent

	// These matter on a worker.
	launchedAt   time.Time
	watchedFrom  time.Duration // when it last began, continued or was given another lease
	isForsaken   bool          // its daemon has let go of it, without word of its end
	wasSeenToEnd bool          // its worker has told a daemon so
	wasAudited   bool          // since then
}

// noteEnding is also for a shim that has gone, since the word of that may be slow.
func (w *world) noteEnding(session string) {
	if _, wasEnded := w.truth.endedAt[session]; !wasEnded {
		w.truth.endedAt[session] = w.now
	}
	if p := w.processNamed(session); p != nil {
		p.shim.truth.toldToEnd = true
	}
}

// noteGivenUp is likewise for one that has gone, with its last frames on their way.
func (w *world) noteGivenUp(session string) {
	if p := w.processNamed(session); p != nil {
		p.shim.truth.wasGivenUp = true
	}
}

// stayedDetached reports whether a session that has just closed had waited for its shim for as long as a daemon does.
func (w *world) stayedDetached(session *stored) bool {
	since := session.ClosedAt
	for _, v := range slices.Backward(session.versions[:len(session.versions)-1]) {
		if !v.record.(record.Session).Detached {
			break
		}
		since = w.disk.log[v.seq-1].at
	}
	return session.ClosedAt.Sub(since) >= max(w.limits.DetachGrace, w.limits.StartTimeout)
}

func (w *world) noteInput(s *simShim, input shim.Input) {
	t := &s.truth
	if t.master == nil {
		t.master = s.links[0]
	}
	detach := func(from shim.LinkID) {
		if from == t.master.id && !t.detached {
			t.detached = true
			t.detachedAt = s.process.clock()
		}
	}
	switch input := input.(type) {
	case shim.Broke:
		detach(input.Link)
	case shim.Received:
		from := s.links[input.Link-1]
		switch frame := input.Frame.(type) {
		case link.Attach:
			from.generation = frame.Generation
			w.reach(staleAttach, frame.Generation < t.master.generation)
			if frame.Generation >= t.master.generation && s.listening {
				t.master = from
				t.lease = frame.Lease
				t.detached = false
			}
		case link.HandOver:
			if from == t.master {
				t.lease = frame.Lease
				detach(from.id)
			}
		case link.Command:
			w.reach(commandResent, from == t.master && frame.Number <= t.written)
			if from == t.master && !t.detached {
				w.noteHostReply(s.process, frame.Command)
			}
		}
	}
}

func (w *world) checkAction(s *simShim, input shim.Input, action shim.Action) {
	t, session := &s.truth, s.process.launch.Session
	switch action := action.(type) {
	case shim.Write:
		if action.Command != 0 {
			w.checkWrite(s, input, action)
		}
	case shim.Checkpoint:
		w.checkCheckpointAsked(s, action)
	case shim.Exit:
		w.checkShimExit(s)
	case shim.Send:
		_, refuses := action.Frame.(link.Refused)
		w.require(refuses || action.Link == t.master.id, latestOnly, "%s sent %T on link %d", session, action.Frame, action.Link)
		w.require(!refuses || action.Link != t.master.id || !s.listening, "a shim serves its own store", "%s: %+v", session, action.Frame)
		if batch, isBatch := action.Frame.(link.Batch); isBatch {
			w.reach(batchResent, batch.Number <= t.batches)
			if batch.Number > t.batches {
				w.checkHostsAsked(s.process, batch)
				w.checkReportsSent(s.process, batch)
			}
			t.batches = max(t.batches, batch.Number)
		}
	case shim.Admit:
		w.checkAdmit(s.process, action)
	case shim.Close:
		w.require(action.Link != t.master.id || t.detached || !s.listening, latestOnly, "%s closed it", session)
	case shim.Kill:
		overdue := t.detached && s.process.clock()-t.detachedAt >= t.lease
		w.reach(unheardEndsShim, !t.detached && !t.toldToEnd && s.isUnheard(0))
		w.require(t.toldToEnd || overdue || s.isUnheard(0), "a shim goes on for all of its lease", "%s ended on %T", session, input)
	}
}

// checkWrite lets a command pass a prompt or a steer that waits for a checkpoint, but keeps those in order too.
func (w *world) checkWrite(s *simShim, input shim.Input, write shim.Write) {
	t, session := &s.truth, s.process.launch.Session
	mayWait := waitsForCheckpoint(s.process, s.process.commandIn(write).Command)
	last := either(mayWait, t.writtenHeld, t.written)
	w.require(write.Command > last, "no command is written twice, or out of order", "%s wrote %d after %d", session, write.Command, last)
	received, _ := input.(shim.Received)
	_, released := input.(shim.Checkpointed)
	w.require(received.Link == t.master.id || released && mayWait, latestOnly, "%s wrote what link %d sent", session, received.Link)
	t.written = max(t.written, write.Command)
	if mayWait {
		t.writtenHeld = write.Command
	}
}

// checkSent holds a frame against the store, as it leaves the daemon.
func (w *world) checkSent(s *simShim, frame link.Down) {
	session := s.process.launch.Session
	notes := w.disk.notes[session]
	switch frame := frame.(type) {
	case link.End:
		w.noteEnding(session)
	case link.Ack:
		w.require(notes == nil || frame.Cursor <= notes.Progress.Cursor, durableFirst, "batch %d of %s was acknowledged", frame.Cursor, session)
		w.checkAcknowledged(s.process, frame)
	case link.Command:
		w.require(notes == nil || frame.Number <= notes.Progress.Commands, durableFirst, "command %d of %s was sent", frame.Number, session)
	case link.Attach:
		w.require(frame.Lease == w.limits.DetachGrace, leaseHolds, "%s was given %s", session, frame.Lease)
	}
}

// checkCursor holds of a commit, before it is applied.
func (w *world) checkCursor(change journal.Notes) {
	if change.Progress != nil {
		if change.Progress.Launched && !w.wasLaunched[change.Session] {
			w.boundsAtLaunch[change.Session] = w.boundsFor(change.Thread)
		}
		w.wasLaunched[change.Session] = change.Progress.Launched
	}
	if before := w.disk.notes[change.Session]; before != nil && change.Progress != nil {
		step := change.Progress.Cursor - before.Progress.Cursor
		w.require(step <= 1, "events are stored once, in the provider's order", "%s went from batch %d to %d", change.Session, before.Progress.Cursor, change.Progress.Cursor)
	}
}

// checkLeases holds whenever all is quiet, with a daemon or without.
func (w *world) checkLeases() {
	for _, p := range w.processes {
		s, t := p.shim, p.shim.truth
		if s.paused || p.closed {
			continue
		}
		w.require(!t.detached || p.clock()-t.detachedAt < t.lease+clockSlack && t.lease > 0, leaseHolds, "that of %s is left", p.launch.Session)
		w.checkContact(s)
		w.require(t.detached || s.lastLink().isUp() || !p.worker.isInTouch() || t.master.hung || s.lastLink().hung, leaseHolds, "%s has no link, and no lease", p.launch.Session)
	}
}

// checkCutByRestart asks why a session that the last daemon left could not go on.
func (w *world) checkCutByRestart(session *stored) {
	d, p := w.daemon, w.processNamed(session.ID)
	lost := p == nil && w.wasLaunched[session.ID] || p != nil && (p.closed || p.shim.truth.toldToEnd || w.stayedDetached(session))
	w.reach(shimLostInGap, d.adopts && lost)
	w.require(lost || d.endsAll(w.disk.familyOf(session.Thread)) || w.concludedNow(session), "a restart cuts nothing that has outlasted it", "it took %s", session)
}

// checkAttached holds of an open session once all is quiet.
func (w *world) checkAttached(p *process, session *stored) {
	w.require(!session.current.(record.Session).Detached, "a session is caught up with", "%s is still detached", session)
	unwritten := len(w.disk.notes[session.ID].Outbox)
	w.require(unwritten == len(p.input) || p.agent.deaf || !p.started, "no command is lost", "%s has %d in its outbox", session, unwritten)
	for _, call := range w.calls {
		w.require(call.process != p || call.over, "every call of a tool is answered", "%T was not", call.intent)
	}
}

// mayHaveLostEvents reports whether a shim's session could have ended without hearing all that it had to say.
func (s *simShim) mayHaveLostEvents() bool {
	return s.killed || s.truth.wasPaused || s.truth.wasHeldUp || len(s.links) > 1 || s.truth.detached || s.lastLink().carrier != nil && s.lastLink().wasCut || s.process.agent.broken
}
