package hub

import (
	"context"
	"maps"
	"slices"

	"github.com/reeve-runtime/reeve/actors"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/ids"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
)

// Shims is those of one worker. Its methods that actors.Shims has are as described there, and in actors.Workers.
type Shims struct{ remote }

// Shims returns a worker's.
func (h *Hub) Shims(worker string) Shims { return Shims{remote{h, worker}} }

func (m *member) noteShim(session string) {
	if _, isKnown := m.shims[session]; !isKnown && len(m.shims) < maxShims && ids.IsOf(record.KindSession, session) {
		m.shims[session] = false
	}
}

// with does nothing for a worker that is away.
func (s Shims) with(do func(*member)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if m := s.members[s.worker]; m != nil && m.present != nil {
		do(m)
	}
}

// List leaves out those that are being ended.
func (s Shims) List() (sessions []string) {
	s.with(func(m *member) {
		sessions = slices.DeleteFunc(slices.Collect(maps.Keys(m.shims)), func(session string) bool { return m.shims[session] })
	})
	return sessions
}

// IsRunning is as far as the daemon knows.
func (s Shims) IsRunning(session string) (isKnown bool) {
	s.with(func(m *member) { _, isKnown = m.shims[session] })
	return isKnown
}

// Launch starts a shim.
func (s Shims) Launch(launch machine.Launch, watcher actors.Watcher) actors.Link {
	s.with(func(m *member) { m.noteShim(launch.Session) })
	return s.link(machine.Opening{Launch: &launch}, watcher)
}

// Connect links to one that is running.
func (s Shims) Connect(session string, watcher actors.Watcher) actors.Link {
	return s.link(machine.Opening{Connect: session}, watcher)
}

// End calls gone only if the worker says that they are.
func (s Shims) End(session string, gone func()) {
	s.with(func(m *member) { m.shims[session] = true })
	go func() {
		_, err := machine.Run(context.Background(), s.remote, machine.End{Session: session}, machine.With{})
		s.with(func(m *member) { delete(m.shims, session) }) // if it is still there, it is listed again
		if err == nil && gone != nil {
			gone()
		}
	}()
}

// Kill cuts the grace short.
func (s Shims) Kill(session string) {
	go machine.Run(context.Background(), s.remote, machine.Kill{Session: session}, machine.With{}) //nolint:errcheck // an End follows
}
