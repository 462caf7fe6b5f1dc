package ledger

import (
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/journal"
)

// slots shares out the sessions that the daemon may have at once.
type slots struct {
	occupants []*thread // each has a session, open or still dying
	reserved  []*thread // each works for an open task, which keeps it a slot, and has no session
	waiters   []*thread // each has neither, and something due; the one that has waited longest is first
}

// update puts a thread where it now belongs.
func (s *slots) update(t *thread, paused bool) {
	keep(&s.occupants, t, t.session != nil)
	keep(&s.reserved, t, t.session == nil && t.task != nil && !paused)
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

func keep(list *[]*thread, t *thread, member bool) {
	if !member {
		*list = without(*list, t)
	} else if !slices.Contains(*list, t) {
		*list = append(*list, t)
	}
}

func (t *thread) earliestDue() time.Time {
	next := t.next()
	if next == nil || t.wakeDue() && t.owed[0].ClosedAt.Before(next.CreatedAt) {
		return t.owed[0].ClosedAt
	}
	return next.CreatedAt
}

func (s *slots) forget(f *family) {
	for _, list := range []*[]*thread{&s.occupants, &s.reserved, &s.waiters} {
		*list = slices.DeleteFunc(*list, func(t *thread) bool { return t.family == f })
	}
}

// canFreeSlot reports whether an occupant's slot is about to be free, or would be if it were asked for.
func (t *thread) canFreeSlot() bool {
	s := t.session
	return t.task == nil && (s.Phase == journal.PhaseIdle && !s.session.Detached || s.Phase == journal.PhaseClosed)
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
	s := &l.slots
	free, first := l.limits.MaxSessions-len(s.occupants), slices.IndexFunc(s.reserved, (*thread).hasDue)
	switch {
	case len(s.reserved)+len(s.waiters) == 0 || l.closing:
		return Place{}, nil
	case first >= 0 && free > 0:
		return s.reserved[first].place(), slotFree{}
	case free > len(s.reserved) && len(s.waiters) > 0 && !l.draining:
		return s.waiters[0].place(), slotFree{}
	}
	// Room is made for a kept slot before it is needed: by then the idle session may be busy again.
	var idlest *thread
	for _, t := range s.occupants {
		switch {
		case !t.canFreeSlot():
		case t.session.Phase == journal.PhaseClosed:
			free++
		case idlest == nil || t.session.PhaseSince.Before(idlest.session.PhaseSince):
			idlest = t
		}
	}
	if idlest == nil || free >= len(s.reserved)+len(s.waiters) {
		return Place{}, nil
	}
	return idlest.place(), Expired{Session: idlest.session.ID, Epoch: idlest.session.epoch}
}
