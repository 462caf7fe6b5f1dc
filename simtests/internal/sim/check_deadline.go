package sim

import (
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/link"
)

// This file checks that a deadline waits for what its provider has written.

// syncWait follows the daemon's wait for a Synced on one link.
type syncWait struct {
	silentSince time.Time // zero while none is awaited
	overdueAt   time.Time // the end of the last silence that took the whole grace
}

func (s *syncWait) noteSent(w *world, frame link.Down) {
	if _, isSync := frame.(link.Sync); isSync && s.silentSince.IsZero() {
		s.silentSince = w.now
	}
}

func (s *syncWait) noteReceived(w *world, frame link.Up) {
	if s.isOverdue(w) {
		s.overdueAt = w.now
	}
	if _, isReply := frame.(link.Synced); isReply {
		s.silentSince = time.Time{}
	} else if !s.silentSince.IsZero() {
		s.silentSince = w.now
	}
}

func (s *syncWait) isOverdue(w *world) bool {
	return !s.silentSince.IsZero() && w.now.Sub(s.silentSince) >= w.limits.InterruptGrace
}

// checkTimedOutInTruth allows for a shim that has kept the daemon waiting for as long as that does.
func (w *world) checkTimedOutInTruth(s, session *stored) {
	run := s.asRun
	endedAt, ended := w.truth.turnsEndedAt[s.ID]
	if !ended || !overdue(s) {
		return
	}
	deadline := run.StartedAt.Add(time.Duration(run.TimeoutSeconds) * time.Second)
	inTime := endedAt.Before(deadline.Add(-clockSlack))
	// Another timer may have begun that wait before the deadline.
	wasSilent := func(l *simLink) bool {
		return !l.upEnded && l.syncWait.isOverdue(w) || l.syncWait.overdueAt.After(deadline)
	}
	p := w.processNamed(session.ID)
	hasWaited := s.ClosedAt.Sub(deadline) >= w.limits.InterruptGrace || p != nil && slices.ContainsFunc(p.shim.links, wasSilent)
	w.require(!inTime || hasWaited, "no timer fires on stale knowledge", "%s had ended in time", s)
}
