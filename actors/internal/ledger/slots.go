package ledger

import (
	"slices"
	"time"
)

// slots shares out the sessions that the daemon may have at once.
type slots struct {
	holders  []*thread // each has a session, open or still dying
	reserved []*thread // each works for an open task, which keeps it a slot, and has no session
	waiters  []*thread // each has neither, and something due; the one that has waited longest is first
}

// update puts a thread where it now belongs.
func (s *slots) update(t *thread, paused bool) {
	keep(&s.holders, t, t.session != nil)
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
	for _, list := range []*[]*thread{&s.holders, &s.reserved, &s.waiters} {
		*list = slices.DeleteFunc(*list, func(t *thread) bool { return t.family == f })
	}
}

// yields reports whether a holder's slot is about to be free, or would be if it were asked for.
func (t *thread) yields() bool {
	return t.task == nil && (t.session.phase == PhaseIdle || t.session.phase == PhaseClosed)
}

// claimed counts the slots that threads other than this one need.
func (s *slots) claimed(except *thread) (n int) {
	for _, t := range slices.Concat(s.holders, s.reserved, s.waiters) {
		n += count(t != except && (t.session == nil || !t.yields() || t.hasDue()))
	}
	return n
}

// Due returns the next proposal that sharing the slots calls for, or nil. Slots
// are the one thing that families have in common, and deciding them in
// transactions of their own keeps every transaction to one family.
func (l *Ledger) Due() (Place, Proposal) {
	s := &l.slots
	free, first := l.limits.MaxSessions-len(s.holders), slices.IndexFunc(s.reserved, (*thread).hasDue)
	switch {
	case len(s.reserved)+len(s.waiters) == 0 || l.closing:
		return Place{}, nil
	case first >= 0 && free > 0:
		return s.reserved[first].place(), grant{}
	case free > len(s.reserved) && len(s.waiters) > 0 && !l.draining:
		return s.waiters[0].place(), grant{}
	}
	// Room is made for a kept slot before it is needed: by then the idle session may be busy again.
	var idlest *thread
	for _, t := range s.holders {
		switch {
		case !t.yields():
		case t.session.phase == PhaseClosed:
			free++
		case idlest == nil || t.session.phaseSince.Before(idlest.session.phaseSince):
			idlest = t
		}
	}
	if idlest == nil || free >= len(s.reserved)+len(s.waiters) {
		return Place{}, nil
	}
	return idlest.place(), Expired{Session: idlest.session.ID, Epoch: idlest.session.epoch}
}
