package ledger

import (
	"time"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
)

// A timer knows only that time has passed. The daemon may have been away or paused for that
// time, with the provider's answer waiting unread. So none ends anything before the backlog is stored.

// mayHaveBacklog accepts a nil session.
func mayHaveBacklog(s *session) bool { return s != nil && s.Launched }

// awaitBacklog has a session propose something once its backlog is stored.
func (tx *tx) awaitBacklog(s *session, then Proposal) {
	tx.mail(s.ID, CatchUp{At: tx.thread.place(), Then: then})
}

func (o Overdue) apply(tx *tx) {
	t := tx.thread
	again := Overdue{Node: o.Node, CaughtUp: true}
	n := t.nodes[o.Node]
	k := t.taskNamed(o.Node)
	switch {
	case n != nil && !n.IsClosed():
		if s := t.openSession(); !o.CaughtUp && mayHaveBacklog(s) {
			tx.awaitBacklog(s, again)
		} else {
			tx.end(n, record.CauseTimeout, "")
		}
	case k != nil && !k.IsClosed():
		if s := k.child.openSession(); !o.CaughtUp && mayHaveBacklog(s) {
			tx.awaitBacklog(s, again)
		} else {
			tx.endTask(k, record.CauseTimeout, "")
		}
	}
}

// deadline is zero for no timeout.
func deadline(from time.Time, timeoutSeconds int) time.Time {
	if timeoutSeconds == 0 {
		return time.Time{}
	}
	return from.Add(time.Duration(timeoutSeconds) * time.Second)
}

// derivePhase tells the session when what it waits for has changed.
func (tx *tx) derivePhase() {
	s := tx.thread.session
	if s == nil {
		return
	}
	phase := s.phase()
	if phase == s.Phase && s.phaseIsTimed {
		return
	}
	if phase != s.Phase {
		s.Phase = phase
		s.PhaseSince = tx.now
	}
	s.epoch++
	s.phaseIsTimed = true
	tx.mail(s.ID, Entered{Phase: phase, Epoch: s.epoch, Elapsed: max(tx.now.Sub(s.PhaseSince), 0)})
}

func (s *session) phase() journal.Phase {
	switch {
	case s.IsClosed():
		return journal.PhaseClosed
	case s.isPreparing():
		return journal.PhaseWorking
	case s.Status == record.Starting:
		return journal.PhaseStarting
	case s.Status == record.Interrupting:
		return journal.PhaseStopping
	case s.owns():
		return journal.PhaseWorking
	case s.surveying:
		return journal.PhaseSurveying
	case s.unconfirmed > 0:
		return journal.PhaseStopping
	case s.session.Busy:
		return journal.PhaseExpecting
	}
	return journal.PhaseIdle
}

// A timer can fire just as its phase ends, so the epoch says which phase it timed.
func (e Expired) apply(tx *tx) {
	s := tx.thread.sessionNamed(e.Session)
	if s == nil || s.epoch != e.Epoch || s.isAway() {
		return
	}
	switch s.Phase {
	case journal.PhaseStarting:
		tx.endSession(record.CauseStartFailed, e.Error)
	case journal.PhaseSurveying:
		tx.endSession(record.CauseReplaced, "") // if the next one's survey blocks too, its start fails
	case journal.PhaseStopping:
		s.session.Killed = true
		tx.endSession(record.CauseStopped, "")
	case journal.PhaseExpecting:
		tx.setBusy(s, false) // a lost word holds nothing for ever
	case journal.PhaseIdle:
		tx.endSession(record.CauseIdle, "")
	case journal.PhaseWorking, journal.PhaseClosed:
	}
}
