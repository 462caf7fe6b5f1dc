package ledger

import (
	"fmt"

	"github.com/reeve-runtime/reeve/actors/record"
)

// assert panics before a wrong state can be committed. The family is then recovered from the store.
func assert(holds bool, invariant, about string) {
	if !holds {
		panic(fmt.Sprintf("ledger: it should hold of %s that %s", about, invariant))
	}
}

// assertInvariants is for the end of each transaction, so it looks at counts and walks nothing.
func (t *thread) assertInvariants() {
	assert(t.own.pending >= 0 && t.total.pending >= t.own.pending, "its total counts its own requests", t.ID)
	assert(t.task == nil || t.task.child == t && !t.task.IsClosed(), "it works for an open task of its own", t.ID)
	s := t.session
	if s == nil {
		assert(len(t.nodes) == len(t.queue), "without a session it has only queued runs", t.ID)
		assert(len(t.requests) == len(t.questions), "without a session it has only questions", t.ID)
		return
	}
	assert(t.actor != "", "a thread with a session has an actor", t.ID)
	assert(s.carried.len() == 0 || s.turn != nil && !s.turn.IsClosed(), "results are carried only by a running turn", s.ID)
	assert(s.unconfirmed >= 0 && s.unconfirmed <= s.fences.len(), "whatever is unconfirmed is fenced", s.ID)
	if s.IsClosed() {
		assert(len(s.children)+len(s.subagents)+len(s.asked)+len(s.items) == 0, "nothing outlives it", s.ID)
		return
	}
	assert((s.Status == record.Interrupting) == (s.turn != nil && s.turn.IsClosed()), "it is interrupting exactly while its turn is stopped", s.ID)
	assert(s.Launched || s.Status == record.Starting, "it is ready only once it has been launched", s.ID)
}
