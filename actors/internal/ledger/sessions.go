package ledger

import (
	"fmt"
	"maps"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// grant opens a session for a thread whose turn for a slot has come.
type grant struct{}

func (grant) apply(tx *tx) {
	t := tx.thread
	s := newSession(&record.Session{Header: tx.header(tx.newID(record.KindSession), record.Starting)})
	s.model, s.widest = t.Model, t.mode()
	t.session = s
	tx.touch(s.record)
	tx.spawnUnderThread(Spawn{Kind: record.KindSession, Node: s.ID})
	tx.survey(s)
}

func (l Launched) apply(tx *tx) {
	if s := tx.thread.sessionNamed(l.Session); s != nil {
		s.session.PID = l.PID
		tx.touch(s.record)
	}
}

func (tx *tx) ready(s *session, ready provider.Ready) {
	if s.Status != record.Starting {
		return
	}
	if err := checkName("conversation's id", &ready.Conversation); err != nil {
		tx.broken(s, err.Error())
		return
	}
	if wanted := tx.thread.Conversation; wanted != "" && ready.Conversation != wanted {
		tx.unresumable(s, "it began another")
		return
	}
	s.Status, s.can, s.conversation = record.Ready, ready.Capabilities, ready.Conversation
	s.turnEnded = tx.now
	tx.surveyed = s.basis.mode == tx.thread.mode()
	tx.touch(s.record)
}

func (tx *tx) switched(s *session, conversation string) {
	if checkName("conversation's id", &conversation) == nil {
		s.conversation = conversation
		tx.setConversation(conversation)
	}
}

// unresumable fails the start, and the thread keeps its conversation: the trouble may
// pass, and only a person can tell whether a prompt makes sense without what came before.
func (tx *tx) unresumable(s *session, reason string) {
	t := tx.thread
	tx.broken(s, fmt.Sprintf("%s could not resume conversation %s, so the prompt was not sent. Send it again to retry, "+
		"or first begin a new conversation with 'reeve set %s --fresh'. The reason: %s", t.Provider, t.Conversation, t.ID, reason))
}

func (tx *tx) setConversation(conversation string) {
	if t := tx.thread; set(&t.Conversation, &conversation) {
		tx.touch(&t.Thread)
	}
}

// broken ends a session whose provider has exited or cannot be used.
func (tx *tx) broken(s *session, detail string) {
	if s.Status == record.Starting {
		tx.endSession(record.CauseStartFailed, detail)
	} else {
		tx.endSession(record.CauseProviderExited, detail)
	}
}

// endSession ends the thread's session, if one is open.
func (tx *tx) endSession(cause record.Cause, detail string) {
	s := tx.thread.openSession()
	if s == nil {
		return
	}
	starting := s.Status == record.Starting
	tx.failTaskInSession(cause, detail)
	tx.setBusy(s, false)
	tx.end(&s.node, cause, detail)
	switch {
	case cause == record.CauseStartFailed:
		tx.failNext(cause, detail)
	case cause == record.CauseActorFailed && starting:
		tx.strike()
	}
}

func (tx *tx) setBusy(s *session, busy bool) {
	if set(&s.session.Busy, &busy) {
		tx.touch(s.record)
	}
}

// strike counts a failure of Reeve's own that kept the next run from starting.
func (tx *tx) strike() {
	if tx.thread.strikes++; tx.thread.strikes >= maxStrikes {
		tx.failNext(record.CauseActorFailed, actorFailed)
	}
}

// failNext gives up on the run and the wake that a session was wanted for, which is what keeps starts from looping.
func (tx *tx) failNext(cause record.Cause, detail string) {
	t := tx.thread
	t.strikes = 0
	tx.stallWake(cause, detail)
	if next := t.next(); next != nil {
		tx.end(next, cause, detail)
	}
}

// burySession lets go of a session whose actor is gone, ending it first if it was open.
func (tx *tx) burySession(cause record.Cause, detail string) {
	t := tx.thread
	if t.session == nil {
		return
	}
	tx.endSession(cause, detail)
	tx.mail(t.session.ID, Retire{})
	t.session = nil
	// An answer that has not been delivered by now never will be.
	maps.DeleteFunc(t.requests, func(_ string, r *request) bool { return r.IsClosed() })
}

// derivePhase tells the session when what it waits for has changed.
func (tx *tx) derivePhase() {
	s := tx.thread.session
	if s == nil {
		return
	}
	phase := PhaseIdle
	switch {
	case s.IsClosed():
		phase = PhaseClosed
	case s.Status == record.Starting && len(s.requests) == 0:
		phase = PhaseStarting
	case s.Status == record.Interrupting:
		phase = PhaseStopping
	case s.owns() || s.surveying:
		phase = PhaseWorking
	case len(s.unconfirmed) > 0:
		phase = PhaseStopping
	case s.session.Busy:
		phase = PhaseExpecting
	}
	if phase != s.phase {
		s.phase, s.phaseSince = phase, tx.now
		s.epoch++
		tx.mail(s.ID, Entered{Phase: phase, Epoch: s.epoch})
	}
}

// A timer can fire just as its phase ends, so the epoch says which phase it timed.
func (e Expired) apply(tx *tx) {
	s := tx.thread.sessionNamed(e.Session)
	if s == nil || s.epoch != e.Epoch {
		return
	}
	switch s.phase {
	case PhaseStarting:
		tx.endSession(record.CauseStartFailed, e.Error)
	case PhaseStopping:
		s.session.Killed = true
		tx.endSession(record.CauseStopped, "")
	case PhaseExpecting:
		tx.setBusy(s, false) // a lost word holds nothing for ever
	case PhaseIdle:
		tx.endSession(record.CauseIdle, "")
	case PhaseWorking, PhaseClosed:
	}
}
