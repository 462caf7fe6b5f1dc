package shim

import (
	"fmt"
	"time"

	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
)

// This file is whom the shim obeys, and how long it goes on without them.

func (m *Machine) attach(from LinkID, attach link.Attach) {
	if reason := m.refusal(attach); reason != "" {
		m.do(Send{Link: from, Frame: link.Refused{Reason: reason}})
		m.do(Close{Link: from})
		return
	}
	if m.link != 0 && m.link != from {
		m.do(Close{Link: m.link})
	}
	m.link = from
	m.attached = true
	m.generation = attach.Generation
	m.lease = attach.Lease
	m.sync.wanted = false
	m.spool.resendAfter(attach.Cursor)
	for _, c := range m.calls {
		c.sent = false
	}
}

// refusal says why an attach cannot be served, or gives "".
func (m *Machine) refusal(attach link.Attach) string {
	switch {
	case m.ending:
		return "it is ending"
	case attach.Generation <= m.generation:
		return fmt.Sprintf("generation %d has attached to it, and this is %d", m.generation, attach.Generation)
	case !m.spool.continuesFrom(attach.Cursor):
		return "this store is not the one that has its events"
	}
	return ""
}

func (m *Machine) detach() {
	m.do(Close{Link: m.link})
	m.link = 0
	m.attached = false
	if m.lease == 0 {
		m.end()
	} else if !m.ending {
		m.do(StartLease{Generation: m.generation, After: m.lease})
	}
}

// expire takes a timer's word only if nobody has attached since it was set.
func (m *Machine) expire(generation uint64) {
	if generation == m.generation && !m.ending {
		m.do(NoteExpiry{})
		m.end()
	}
}

// UnheardEvery is how often a host on a worker gives Unheard.
const UnheardEvery = time.Second

// expireIfUnheard runs the lease whether or not the link has broken, since a worker that
// is paused or asleep breaks none. Its daemon counts on that, and gives the session up.
func (m *Machine) expireIfUnheard(silence time.Duration) {
	if silence >= m.lease+link.Silence && !m.ending {
		// With no grace, its link may yet outlast this.
		m.report(provider.Broken{Error: m.config.Provider + " was ended, since its worker was out of touch for longer than limits.detach_grace"})
		m.expire(m.generation)
	}
}

// syncState is where the answer to a Sync stands.
type syncState struct {
	wanted  bool
	flushes int    // that the host has yet to answer; an earlier link's may be among them
	after   uint64 // the last batch when the last was answered
}

func (m *Machine) beginSync() {
	m.sync.wanted = true
	m.sync.flushes++
	m.do(Flush{})
}

func (m *Machine) flushed() {
	m.sync.flushes--
	m.sync.after = m.spool.last()
}

func (m *Machine) finishSync() {
	if m.sync.wanted && m.sync.flushes == 0 && m.spool.stored >= m.sync.after {
		m.sync.wanted = false
		m.send(link.Synced{Stderr: m.config.Stderr()})
	}
}
