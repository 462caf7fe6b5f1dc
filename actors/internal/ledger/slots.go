package ledger

import "slices"

// slots shares out the sessions that the daemon may have at once.
type slots struct {
	holders []*thread // each has a session, open or still dying
	waiters []*thread // each has a queued run and no session; the longest queued is first
}

func (s *slots) take(t *thread)    { s.holders = append(s.holders, t) }
func (s *slots) release(t *thread) { s.holders = without(s.holders, t) }

// want puts a thread in the line for a slot, or takes it out.
func (s *slots) want(t *thread, wanted bool) {
	s.waiters = without(s.waiters, t)
	if !wanted {
		return
	}
	place := slices.IndexFunc(s.waiters, func(other *thread) bool {
		return other.queue[0].CreatedAt.After(t.queue[0].CreatedAt)
	})
	if place < 0 {
		place = len(s.waiters)
	}
	s.waiters = slices.Insert(s.waiters, place, t)
}

// Due returns the next proposal that sharing the slots calls for, or nil. Slots
// are the one thing that threads have in common, and deciding them in
// transactions of their own keeps every transaction to one thread.
func (l *Ledger) Due() (thread string, proposal Proposal) {
	s := &l.slots
	switch {
	case len(s.waiters) == 0 || l.closing:
		return "", nil
	case len(s.holders) < l.limits.MaxSessions:
		return s.waiters[0].ID, grant{}
	}
	var idlest *session
	freeing := 0
	for _, t := range s.holders {
		switch candidate := t.session; {
		case candidate.phase == PhaseClosed:
			freeing++
		case candidate.phase == PhaseIdle && (idlest == nil || candidate.phaseSince.Before(idlest.phaseSince)):
			idlest = candidate
		}
	}
	if idlest == nil || freeing >= len(s.waiters) {
		return "", nil
	}
	return idlest.Thread, Expired{Session: idlest.ID, Epoch: idlest.epoch}
}
