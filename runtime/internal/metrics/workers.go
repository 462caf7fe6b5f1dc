package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/reeve-runtime/reeve/actors/record"
)

// This file is the series of workers. Their names are chosen as providers' are, and so are labels.

type workers struct {
	up, draining, slots, sessions *prometheus.GaugeVec
	left, misbehaved              *prometheus.CounterVec
	lostSessions                  prometheus.Counter

	list      func() []record.Worker
	sessionOf map[string]placed // the live one of each thread that is on a worker
	counts    map[string]int    // of those, by worker
	shown     map[string]bool
}

type placed struct {
	worker     string
	isDetached bool
}

func (m *Metrics) declareWorkers() {
	gauges := func(name, help string) *prometheus.GaugeVec {
		return register(m, prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, []string{"worker"}))
	}
	counters := func(name, help string) *prometheus.CounterVec {
		return register(m, prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{"worker"}))
	}
	m.workers = workers{
		up:         gauges("reeve_worker_up", "One while a worker is connected. One that has never joined has no series."),
		draining:   gauges("reeve_worker_draining", "One while a worker is given no new work."),
		slots:      gauges("reeve_worker_slots", "How many sessions a worker may have at once."),
		sessions:   gauges("reeve_worker_sessions", "How many it has."),
		left:       counters("reeve_worker_disconnects_total", "Times that a worker has gone away."),
		misbehaved: counters("reeve_worker_violations_total", "Times that a worker has sent what no Reeve would."),
		lostSessions: register(m, prometheus.NewCounter(prometheus.CounterOpts{
			Name: "reeve_sessions_worker_lost_total", Help: "Sessions that ended because their worker stayed away, or was removed.",
		})),
		list: func() []record.Worker { return nil }, sessionOf: map[string]placed{}, counts: map[string]int{}, shown: map[string]bool{},
	}
}

// ShowWorkers says where to find them. It comes before any scrape.
func (m *Metrics) ShowWorkers(list func() []record.Worker) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.workers.list = list
}

func (m *Metrics) refreshWorkers() {
	w := &m.workers
	m.mu.Lock()
	list := w.list
	m.mu.Unlock()
	all := list() // which asks for SessionsOn
	m.mu.Lock()
	defer m.mu.Unlock()
	gone := w.shown
	w.shown = map[string]bool{}
	for _, one := range all {
		if one.Since.IsZero() {
			continue
		}
		w.shown[one.Name] = true
		delete(gone, one.Name)
		w.up.WithLabelValues(one.Name).Set(oneIf(one.Status != record.Away))
		w.draining.WithLabelValues(one.Name).Set(oneIf(one.Draining))
		w.slots.WithLabelValues(one.Name).Set(float64(one.Slots))
		w.sessions.WithLabelValues(one.Name).Set(float64(one.Sessions))
		w.left.WithLabelValues(one.Name)
		w.misbehaved.WithLabelValues(one.Name)
	}
	for name := range gone {
		for _, series := range []*prometheus.MetricVec{w.up.MetricVec, w.draining.MetricVec, w.slots.MetricVec, w.sessions.MetricVec, w.left.MetricVec, w.misbehaved.MetricVec} {
			series.DeleteLabelValues(name)
		}
	}
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func (w *workers) account(s record.Session) {
	w.forget(s.Thread)
	if s.Worker != "" && s.Live() {
		w.sessionOf[s.Thread] = placed{s.Worker, s.Detached}
		w.counts[s.Worker]++
	}
}

func (w *workers) forget(thread string) {
	if at, isCounted := w.sessionOf[thread]; isCounted {
		delete(w.sessionOf, thread)
		w.counts[at.worker]--
	}
}

// SessionsOn implements hub.Observer.
func (m *Metrics) SessionsOn(worker string) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.workers.counts[worker]
}

// WorkerLeft implements hub.Observer.
func (m *Metrics) WorkerLeft(worker string) { m.workers.left.WithLabelValues(worker).Inc() }

// WorkerMisbehaved implements hub.Observer.
func (m *Metrics) WorkerMisbehaved(worker string) { m.workers.misbehaved.WithLabelValues(worker).Inc() }

// LeaseExpired implements hub.Observer.
func (m *Metrics) LeaseExpired() { m.expiredLeases.Inc() }
