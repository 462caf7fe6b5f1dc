package shims

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	// shimMargin is how long past the kill grace a shim has to end its processes itself.
	shimMargin = time.Second
	// lastMargin is how much longer a daemon that is stopping waits. Only a process stuck in the kernel outlasts SIGKILL.
	lastMargin = 2 * time.Second
)

// ending is one shim's, while it is under way.
type ending struct {
	hurry  context.CancelFunc
	onGone []func()
	gone   chan struct{}
}

// End is as in actors.Shims.
func (s *Shims) End(session string, gone func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.endingOf(session)
	if gone != nil {
		e.onGone = append(e.onGone, gone)
	}
}

// Kill is as in actors.Shims.
func (s *Shims) Kill(session string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.endingOf(session).hurry()
}

// Hurry has every shim killed with its processes, now and from now on, without the kill grace.
func (s *Shims) Hurry() {
	s.mu.Lock()
	s.hurried = true
	s.mu.Unlock()
	for _, session := range s.all() {
		s.Kill(session)
	}
}

func (s *Shims) all() []string {
	s.mu.Lock()
	sessions := slices.Collect(maps.Keys(s.launching))
	s.mu.Unlock()
	return append(sessions, s.List()...)
}

func (s *Shims) endingOf(session string) *ending {
	if e := s.endings[session]; e != nil {
		return e
	}
	patience, hurry := context.WithTimeout(s.closed, s.KillGrace+shimMargin)
	if s.hurried {
		hurry()
	}
	launched := s.launching[session]
	e := &ending{hurry: hurry, gone: make(chan struct{})}
	s.endings[session] = e
	go func() {
		defer close(e.gone)
		defer hurry()
		if launched != nil {
			<-launched
		}
		if err := s.sweep(session, patience.Done()); err != nil {
			s.Logger.Error("a session's processes could not be ended", "session", session, "error", err)
		}
		s.mu.Lock()
		delete(s.endings, session)
		s.mu.Unlock()
		for _, gone := range e.onGone {
			gone()
		}
	}()
	return e
}

// EndAll ends every shim, and then calls Close.
func (s *Shims) EndAll() {
	for _, session := range s.all() {
		s.End(session, nil)
	}
	s.Close()
}

// EndEach returns once every shim that there is now has ended.
func (s *Shims) EndEach() {
	var ending sync.WaitGroup
	for _, session := range s.all() {
		ending.Add(1)
		s.End(session, ending.Done)
	}
	ending.Wait()
}

// Close waits for the shims that are being ended, and for the links to close. The other shims are left to their leases.
func (s *Shims) Close() {
	defer s.close()
	s.mu.Lock()
	endings := slices.Collect(maps.Values(s.endings))
	s.mu.Unlock()
	done := make(chan struct{})
	go func() {
		defer close(done)
		for _, e := range endings {
			<-e.gone
		}
		s.links.Wait()
	}()
	select {
	case <-done:
	case <-time.After(s.KillGrace + shimMargin + lastMargin):
		s.Logger.Error("stopping although some processes have outlasted SIGKILL")
	}
}
