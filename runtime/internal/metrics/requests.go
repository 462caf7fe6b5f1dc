package metrics

import (
	"maps"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/reeve-runtime/reeve/actors/record"
)

// The reasons for which a request is stuck.
const (
	unanswered = iota
	unsent
	undelivered
	orphaned
)

var reasons = [...]string{unanswered: "unanswered", unsent: "unsent", undelivered: "undelivered", orphaned: "orphaned"}

type request struct {
	record.Header
	blocking bool
	pending  prometheus.Gauge
	counted  [len(reasons)]bool
}

func (m *Metrics) accountFor(now *record.Request) {
	r := m.requests[now.ID]
	if r == nil {
		r = &request{blocking: now.Blocking}
	} else {
		m.checkStuck(now.ID, r, m.config.Now()) // it may have been stuck for less than the time between two looks
	}
	switch {
	case now.Live() && r.pending == nil:
		r.pending = m.pending.WithLabelValues(string(now.Kind), now.Provider)
		r.pending.Inc()
	case now.Live(), r.IsClosed(), r.pending == nil && now.Delivered != nil && *now.Delivered: // it has been counted
	default:
		m.closed.WithLabelValues(string(now.Status), string(now.Cause)).Inc()
		if r.pending != nil {
			r.pending.Dec()
			m.requestWait.Observe(now.ClosedAt.Sub(now.CreatedAt).Seconds())
		}
		delete(m.sent, now.ID)
	}
	r.Header = now.Header
	m.requests[now.ID] = r
	if m.requestsOf[r.Thread] == nil {
		m.requestsOf[r.Thread] = map[string]*request{}
	}
	m.requestsOf[r.Thread][now.ID] = r
	if !now.Live() && (now.Delivered == nil || *now.Delivered) {
		m.forget(r)
	}
}

func (m *Metrics) forget(r *request) {
	delete(m.requests, r.ID)
	delete(m.requestsOf[r.Thread], r.ID)
	if len(m.requestsOf[r.Thread]) == 0 {
		delete(m.requestsOf, r.Thread)
	}
}

// forgetAnswers is for a thread whose provider is gone. An answer that it never took is no longer waiting.
func (m *Metrics) forgetAnswers(thread string) {
	for _, r := range m.requestsOf[thread] {
		if r.IsClosed() {
			m.forget(r)
		}
	}
}

func (m *Metrics) forgetThread(thread string) {
	m.forgetAnswers(thread)
	delete(m.sessionOf, thread)
	delete(m.detached, thread)
	maps.DeleteFunc(m.owedTo, func(_, to string) bool { return to == thread })
	for id, r := range m.requestsOf[thread] {
		r.pending.Dec()
		m.forget(r)
		delete(m.sent, id)
	}
}

// Sent notes that a client has been given the requests that have these ids.
func (m *Metrics) Sent(requests ...string) {
	if len(requests) == 0 {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, id := range requests {
		if _, pending := m.sent[id]; pending {
			m.sent[id] = true
		}
	}
}

// AnswerMoot implements actors.Observer.
func (m *Metrics) AnswerMoot(id string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if r := m.requests[id]; r != nil {
		m.forget(r)
	}
}

// Orphaned implements actors.Observer.
func (m *Metrics) Orphaned(orphan record.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if r := m.requests[orphan.ID]; r != nil {
		r.counted[orphaned] = true
	}
	m.stuckEver.WithLabelValues(reasons[orphaned]).Inc()
}

// Refresh brings up to date the series that depend on the time.
func (m *Metrics) Refresh() {
	m.mu.Lock()
	defer m.mu.Unlock()
	var (
		now    = m.config.Now()
		oldest time.Duration
		counts [len(reasons)]float64
	)
	for id, r := range m.requests {
		if !r.IsClosed() {
			oldest = max(oldest, now.Sub(r.CreatedAt))
		}
		for reason, holds := range m.checkStuck(id, r, now) {
			if holds {
				counts[reason]++
			}
		}
	}
	for reason, count := range counts {
		m.stuckNow.WithLabelValues(reasons[reason]).Set(count)
	}
	m.oldest.Set(oldest.Seconds())
	m.detachedNow.Set(float64(len(m.detached)))
	m.owed.Set(float64(len(m.owedTo)))
}

// checkStuck returns the reasons for which a request is stuck, and counts those that are new.
func (m *Metrics) checkStuck(id string, r *request, now time.Time) (stuck [len(reasons)]bool) {
	stuck[unanswered] = !r.IsClosed() && r.blocking && now.Sub(r.CreatedAt) > m.config.StuckAfter
	stuck[unsent] = stuck[unanswered] && !m.sent[id]
	stuck[undelivered] = r.IsClosed() && now.Sub(r.ClosedAt) > m.config.InterruptGrace && !m.workers.sessionOf[r.Thread].isDetached
	stuck[orphaned] = !r.IsClosed() && r.counted[orphaned]
	for reason, holds := range stuck {
		if holds && !r.counted[reason] {
			r.counted[reason] = true
			m.stuckEver.WithLabelValues(reasons[reason]).Inc()
		}
	}
	return stuck
}
