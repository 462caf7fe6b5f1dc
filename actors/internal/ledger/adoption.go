package ledger

import (
	"fmt"

	"github.com/reeve-runtime/reeve/actors/record"
)

// A session is detached from the moment that it has no link until its shim's backlog has been
// stored. Meanwhile it can be answered and stopped, but is given no prompt and is not closed as idle.

// canAdopt reports whether a session that the last daemon left can go on, or on a worker, can still be seen to its end.
func (s *session) canAdopt(shims map[string]bool) bool {
	hasNotes := s.Phase != ""
	if s.IsClosed() {
		return s.session.Detached
	}
	return hasNotes && (!s.Launched || s.mayHaveShim(shims))
}

// mayHaveShim takes one on a worker to be there, until that says otherwise.
func (s *session) mayHaveShim(shims map[string]bool) bool {
	return shims[s.ID] || s.session.Worker != ""
}

func (tx *tx) spawnSession(s *session) {
	tx.spawnUnderThread(Spawn{Kind: record.KindSession, Node: s.ID, Provider: tx.thread.Provider, Worker: tx.thread.Worker, HasShim: s.Launched})
}

// adopt gives a session, and all that is live in it, new actors.
func (tx *tx) adopt(s *session) {
	tx.spawnSession(s)
	// How long anything was silent before now is on another daemon's clock.
	s.quietSince = tx.awake
	for unspawned := []*node{&s.node}; len(unspawned) > 0; unspawned = unspawned[1:] {
		for _, child := range unspawned[0].children {
			child.began = tx.awake
			child.heard = tx.awake
			tx.spawnUnderOwner(child)
			unspawned = append(unspawned, child)
		}
	}
	switch {
	case s.IsClosed():
	case s.Launched:
		s.inherited = true
		tx.unlink(s)
		tx.reconsider() // the last daemon may have stored a rule, and died before it applied that
	case len(s.requests) == 0 && !tx.closing: // or else it waits to be trusted
		tx.survey(s)
	}
}

func (tx *tx) unlink(s *session) {
	tx.setDetached(s, true)
	s.unlinked = true
}

func (tx *tx) attachAgain(s *session) {
	s.unlinked = false
	s.Generation++
	tx.extendLease(s, tx.limits.DetachGrace)
	tx.mail(s.ID, Attach{Generation: s.Generation, Cursor: s.Cursor, Outbox: s.unwritten()})
}

func (tx *tx) setDetached(s *session, detached bool) {
	setField(tx, s.record, &s.session.Detached, detached)
}

func (b LinkBroke) apply(tx *tx) {
	if s := tx.thread.sessionNamed(b.Session); s != nil {
		tx.unlink(s)
	}
}

func (a Attached) apply(tx *tx) {
	s := tx.thread.sessionNamed(a.Session)
	if s == nil || s.isAway() {
		return
	}
	if s.inherited {
		tx.mail(s.ID, Adopted{})
	}
	s.inherited = false
	s.wasAway = false
	tx.setDetached(s, false)
	if s.session.Worker != "" {
		setField(tx, s.record, &s.session.Lease, tx.limits.DetachGrace)
	}
}

func (l ShimLost) apply(tx *tx) {
	switch s := tx.thread.sessionNamed(l.Session); {
	case s == nil:
	case s.wasAway: // if it was starting, the launch may never have arrived, and the run goes to the next
		tx.endSession(record.CauseWorkerLost, fmt.Sprintf("worker %s came back without it: %s", tx.thread.Worker, l.Reason))
	case s.inherited:
		tx.cutTaskInSession(l.Reason)
		tx.endSession(record.CauseDaemonRestart, l.Reason)
	default:
		tx.broken(s, l.Reason)
	}
}

// cutTaskInSession ends the task that the thread works for, if that has work in a session which has not outlasted a restart.
func (tx *tx) cutTaskInSession(detail string) {
	if t := tx.thread; t.task != nil && t.task.inSession() {
		tx.on(t.parent).endTask(t.task, record.CauseDaemonRestart, detail)
	}
}
