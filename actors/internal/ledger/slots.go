package ledger

import (
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
)

// slots shares out the sessions that one machine may have at once.
type slots struct {
	occupants []*thread // each has a session, open or still dying
	reserved  []*thread // each works for an open task, which keeps it a slot, and has no session
	waiters   []*thread // each has neither, and something due; the one that has waited longest is first
}

// deriveSlot has Due look at the thread's machine again.
func (tx *tx) deriveSlot() {
	t := tx.thread
	if t.isUnused && t.hasDue() {
		t.isUnused = false
		t.machine.dropPlacement()
	}
	t.machine.update(t, tx.paused)
	setMember(&tx.unshared, t.machine, true)
}

// update puts a thread where it now belongs.
func (s *slots) update(t *thread, paused bool) {
	setMember(&s.occupants, t, t.session != nil)
	setMember(&s.reserved, t, t.session == nil && t.task != nil && !paused)
	s.waiters = without(s.waiters, t)
	if t.session != nil || t.task != nil || paused || !t.hasDue() {
		return
	}
	t.dueSince = t.earliestDue()
	place := slices.IndexFunc(s.waiters, func(other *thread) bool { return other.dueSince.After(t.dueSince) })
	if place < 0 {
		place = len(s.waiters)
	}
	s.waiters = slices.Insert(s.waiters, place, t)
}

func (t *thread) earliestDue() time.Time {
	next := t.next()
	if next == nil || t.wakeDue() && t.owed[0].ClosedAt.Before(next.CreatedAt) {
		return t.owed[0].ClosedAt
	}
	return next.CreatedAt
}

func (s *slots) forget(t *thread) {
	for _, list := range []*[]*thread{&s.occupants, &s.reserved, &s.waiters} {
		*list = without(*list, t)
	}
}

// canFreeSlot reports whether an occupant's slot is about to be free, or would be if it were asked for.
func (t *thread) canFreeSlot() bool {
	s := t.session
	return t.task == nil && (s.Phase == journal.PhaseIdle || s.Phase == journal.PhaseClosed) && !s.session.Detached && !t.machine.isAway()
}

// claimed counts the slots that threads other than this one need.
func (s *slots) claimed(except *thread) (n int) {
	for _, t := range slices.Concat(s.occupants, s.reserved, s.waiters) {
		n += count(t != except && (t.session == nil || !t.canFreeSlot() || t.hasDue()))
	}
	return n
}

// Due returns the next proposal that sharing the slots calls for, or nil. Slots
// are the one thing that families have in common, and deciding them in
// transactions of their own keeps every transaction to one family.
func (l *Ledger) Due() (Place, Proposal) {
	for ; len(l.unshared) > 0 && !l.closing; l.unshared = l.unshared[1:] {
		if t, proposal := l.unshared[0].due(l.draining); t != nil {
			return t.place(), proposal
		}
	}
	return Place{}, nil
}

// due gives a task its session even on a worker that is away, since that is what waits for the worker, and gives it up.
func (m *machine) due(draining bool) (*thread, Proposal) {
	free := m.Slots - len(m.occupants)
	first := slices.IndexFunc(m.reserved, (*thread).hasDue)
	waiters := len(m.waiters)
	if !m.takesNewWork() {
		waiters = 0
	}
	switch {
	case len(m.reserved)+waiters == 0 || m.removed:
		return nil, nil
	case first >= 0 && free > 0:
		return m.reserved[first], slotFree{}
	case free > len(m.reserved) && waiters > 0 && !draining:
		return m.waiters[0], slotFree{}
	}
	// Room is made for a kept slot before it is needed: by then the idle session may be busy again.
	if idlest := m.idlestToClose(len(m.reserved) + waiters); idlest != nil {
		return idlest, idlest.session.expiry()
	}
	return nil, nil
}

// idlestToClose returns the thread whose idle session has to close for so many slots to come free, or nil.
func (m *machine) idlestToClose(wanted int) (idlest *thread) {
	free := m.Slots - len(m.occupants)
	for _, t := range m.occupants {
		switch {
		case !t.canFreeSlot():
		case t.session.Phase == journal.PhaseClosed:
			free++
		case idlest == nil || t.session.PhaseSince.Before(idlest.session.PhaseSince):
			idlest = t
		}
	}
	if free >= wanted {
		return nil
	}
	return idlest
}

func (s *session) expiry() Expired { return Expired{Session: s.ID, Epoch: s.epoch} }

// makeRoom is for a thread that has just been given a task. The slot must be free on the disk by the time that the
// task is there: after a kill between the two, the idle session might be at work again.
func (tx *tx) makeRoom() {
	m := tx.thread.machine
	switch idlest := m.idlestToClose(len(m.reserved) + count(tx.thread.session == nil)); {
	case idlest == nil:
	case idlest.family == tx.family:
		tx.on(idlest).endSession(record.CauseIdle, "")
	default:
		tx.first = Prelude{At: idlest.place(), Proposal: idlest.session.expiry()}
	}
}
