package chores

import "sync"

// slots bound how much of one kind of work runs at once, for each machine by itself.
type slots struct{ byWorker sync.Map }

// take waits for one. Every caller gives the same limit.
func (s *slots) take(worker string, limit int) (free func()) {
	found, _ := s.byWorker.LoadOrStore(worker, make(chan struct{}, limit))
	taken := found.(chan struct{})
	taken <- struct{}{}
	return func() { <-taken }
}
