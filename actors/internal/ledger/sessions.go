package ledger

import (
	"fmt"
	"maps"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// slotFree opens a session for a thread whose turn for a slot has come.
type slotFree struct{}

func (slotFree) apply(tx *tx) {
	t := tx.thread
	s := newSession(&record.Session{Header: tx.header(tx.newID(record.KindSession), record.Starting), Worker: t.Worker})
	s.Model = t.Model
	s.Effort = t.Effort
	s.Widest = t.mode()
	t.session = s
	tx.touch(s.record)
	tx.spawnSession(s)
	tx.survey(s)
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
	s.Status = record.Ready
	s.Can = ready.Capabilities
	s.Conversation = ready.Conversation
	s.TurnEnded = tx.now
	s.quietSince = tx.awake
	tx.surveyed = s.Basis.Mode == tx.thread.mode()
	tx.touch(s.record)
}

func (tx *tx) switched(s *session, conversation string) {
	if checkName("conversation's id", &conversation) == nil {
		s.Conversation = conversation
		tx.setConversation(conversation)
	}
}

// unresumable fails the start, and the thread keeps its conversation: the trouble may
// pass, and only a person can tell whether a prompt makes sense without what came before.
func (tx *tx) unresumable(s *session, reason string) {
	t := tx.thread
	if s.Status == record.Starting && t.fork().Conversation != "" {
		tx.forkByTranscript(reason)
		return
	}
	tx.broken(s, fmt.Sprintf("%s could not resume conversation %s, so the prompt was not sent. Send it again to retry, "+
		"or first begin a new conversation with 'reeve set %s --fresh'. The reason: %s", t.Provider, t.Conversation, t.ID, reason))
}

// forkByTranscript replaces a provider that could not copy a conversation with one that is not asked to.
func (tx *tx) forkByTranscript(reason string) {
	t := tx.thread
	t.Inherited = record.Inheritance{Transcript: t.Inherited.Transcript}
	tx.touch(&t.Thread)
	tx.notice(t.ID, fmt.Sprintf("%s could not copy the conversation, and is given a transcript. The reason: %s", t.Provider, reason))
	tx.endSession(record.CauseReplaced, "")
}

func (tx *tx) setConversation(conversation string) {
	setField(tx, &tx.thread.Thread, &tx.thread.Conversation, conversation)
}

func (tx *tx) failed(s *session, failure provider.Failed) {
	detail := strings.TrimSpace(failure.Error + "\n" + failure.Stderr)
	if failure.Unresumable {
		tx.unresumable(s, detail)
	} else {
		tx.broken(s, detail)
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
	tx.setDetached(s, false)
	tx.end(&s.node, cause, detail)
	switch {
	case cause == record.CauseStartFailed, cause == record.CauseResourceLimit && starting:
		tx.failNext(cause, detail)
	case cause == record.CauseActorFailed && starting:
		tx.countFailure(cause, detail)
	}
}

func (tx *tx) setBusy(s *session, busy bool) {
	setField(tx, s.record, &s.session.Busy, busy)
}

// countFailure is for one that kept the next run or wake from starting, and after which that is tried again.
func (tx *tx) countFailure(cause record.Cause, detail string) {
	tx.thread.failures++
	if tx.thread.failures >= maxFailures {
		tx.failNext(cause, detail)
	}
}

// failNext gives up on the run and the wake that a session was wanted for, which is what keeps starts from looping.
func (tx *tx) failNext(cause record.Cause, detail string) {
	t := tx.thread
	t.failures = 0
	tx.stallWake(cause, detail)
	if next := t.next(); next != nil {
		tx.end(next, cause, detail)
	}
}

// releaseSession lets go of a session whose actor is gone, ending it first if it was open.
func (tx *tx) releaseSession(cause record.Cause, detail string) {
	t := tx.thread
	if t.session == nil {
		return
	}
	tx.endSession(cause, detail)
	tx.setDetached(t.session, false)
	tx.mail(t.session.ID, Retire{})
	t.session = nil
	// An answer that has not been delivered by now never will be.
	maps.DeleteFunc(t.requests, func(_ string, r *request) bool { return r.IsClosed() })
}
