// Package metrics shows the daemon to Prometheus. It keeps its own account of what
// is live, from the commits as they become durable, so a scrape waits on neither
// the ledger nor the store. No label holds an id or a user's text.
package metrics

import (
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
)

// Config is what the series are measured against.
type Config struct {
	StuckAfter, InterruptGrace time.Duration
	Providers                  []record.Provider
	Version                    string
	Now                        func() time.Time
}

// Metrics is the collector of Reeve's own series, and an actors.Observer. It is safe for concurrent use.
type Metrics struct {
	config Config
	all    []prometheus.Collector

	LateAnswers   prometheus.Counter
	StreamClients prometheus.Gauge

	pending, stuckNow, actors               *prometheus.GaugeVec
	stuckEver, closed, actorFailures        *prometheus.CounterVec
	tokens, cost                            *prometheus.CounterVec
	oldest, owed, detachedNow               prometheus.Gauge
	staleSubagents, killedSessions, adopted prometheus.Counter
	expiredLeases                           prometheus.Counter
	requestWait, commitTime                 prometheus.Histogram

	mu         sync.Mutex
	requests   map[string]*request            // pending, or answered and not yet delivered
	requestsOf map[string]map[string]*request // the same, by thread
	sent       map[string]bool                // for each pending request, whether a client has been given it
	subagents  map[string]bool                // that are open
	sessionOf  map[string]string              // the open one, by thread
	detached   map[string]bool                // the threads whose sessions are, on this machine
	owedTo     map[string]string              // threads, by task
	workers    workers
	storage    storage
	commits    []time.Time // when each one that is not yet durable was handed to the store
}

// New returns the metrics of a daemon whose store has this much live.
func New(config Config, live record.State) *Metrics {
	m := &Metrics{config: config, requests: map[string]*request{}, sent: map[string]bool{}, subagents: map[string]bool{}, owedTo: map[string]string{}}
	m.sessionOf = map[string]string{}
	m.detached = map[string]bool{}
	m.requestsOf = map[string]map[string]*request{}
	m.declare()
	m.declareWorkers()
	m.declareStorage()
	for _, p := range config.Providers {
		m.count(journal.Spent{Provider: p.Name})
		for _, kind := range record.RequestKinds() {
			m.pending.WithLabelValues(string(kind), p.Name)
		}
	}
	for _, reason := range reasons {
		m.stuckNow.WithLabelValues(reason)
		m.stuckEver.WithLabelValues(reason)
	}
	for kind := range strings.FieldsSeq("root ledger auditor thread session run subagent task") {
		m.actors.WithLabelValues(kind)
		m.actorFailures.WithLabelValues(kind)
	}
	m.expect(&live)
	m.account(&live)
	m.closed.Reset() // an answer that is still in an outbox was counted by the daemon that took it
	// A counter that first appears at one shows no increase.
	m.closed.WithLabelValues(string(record.Answered), "")
	for _, cause := range withdrawalCauses {
		m.closed.WithLabelValues(string(record.Withdrawn), string(cause))
	}
	return m
}

var withdrawalCauses = []record.Cause{
	record.CauseStopped, record.CauseTurnEnded, record.CauseProviderWithdrew, record.CauseProviderExited, record.CauseResourceLimit, record.CauseDaemonShutdown,
	record.CauseDaemonRestart, record.CauseActorFailed, record.CauseStale, record.CauseTimeout, record.CauseDismissed,
	record.CauseIdle, record.CauseRunFailed, record.CauseBudget, record.CauseRateLimit, record.CauseWorkerLost,
}

func (m *Metrics) declare() {
	gauges := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return register(m, prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels))
	}
	counters := func(name, help string, labels ...string) *prometheus.CounterVec {
		return register(m, prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels))
	}
	histogram := func(name, help string, buckets ...float64) prometheus.Histogram {
		return register(m, prometheus.NewHistogram(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}))
	}
	m.pending = gauges("reeve_requests_pending", "Requests that are waiting for a person.", "kind", "provider")
	m.stuckNow = gauges("reeve_requests_stuck_current", "Requests that are stuck now.", "reason")
	m.stuckEver = counters("reeve_requests_stuck_total", "Requests that have been stuck, each counted once for each reason.", "reason")
	m.oldest = gauges("reeve_request_oldest_age_seconds", "The age of the oldest pending request, or zero.").WithLabelValues()
	m.requestWait = histogram("reeve_request_wait_seconds", "How long requests were pending.", 1, 5, 15, 60, 300, 900, 3600, 4*3600, 24*3600)
	m.closed = counters("reeve_requests_closed_total", "Requests that have closed, those that a mode decided included.", "status", "cause")
	m.LateAnswers = counters("reeve_late_answers_total", "Answers that were refused because their request had closed.").WithLabelValues()
	m.actors = gauges("reeve_actors", "Living actors.", "kind")
	m.actorFailures = counters("reeve_actor_failures_total", "Panics in actors, and in the ledger's rules.", "kind")
	m.owed = gauges("reeve_wakes_owed", "Results of tasks that have not reached their parents.").WithLabelValues()
	m.staleSubagents = counters("reeve_subagents_stale_total", "Subagents whose end their provider never reported.").WithLabelValues()
	m.killedSessions = counters("reeve_sessions_killed_total", "Sessions that were closed because they did not confirm a Stop.").WithLabelValues()
	m.detachedNow = gauges("reeve_sessions_detached", "Sessions on its own machine that the daemon has yet to catch up with.").WithLabelValues()
	m.adopted = counters("reeve_sessions_adopted_total", "Sessions that have outlasted an earlier daemon.").WithLabelValues()
	m.expiredLeases = counters("reeve_leases_expired_total", "Sessions that ended because no daemon adopted them in time.").WithLabelValues()
	m.tokens = counters("reeve_tokens_total", "Tokens that agents have used: input that was not cached, cached_input and output.", "provider", "kind")
	m.cost = counters("reeve_cost_usd_total", "The cost that providers have reported, in US dollars.", "provider")
	m.commitTime = histogram("reeve_commit_seconds", "How long changes took to become durable.", prometheus.ExponentialBuckets(0.00025, 4, 9)...)
	register(m, prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "reeve_commit_oldest_age_seconds", Help: "How long the oldest change that is not yet durable has waited, or zero."},
		func() float64 { return m.Stalled().Seconds() }))
	m.StreamClients = gauges("reeve_stream_clients", "Clients that follow the event stream.").WithLabelValues()
	gauges("reeve_build_info", "Always one.", "version").WithLabelValues(m.config.Version).Set(1)
}

func register[C prometheus.Collector](m *Metrics, collector C) C {
	m.all = append(m.all, collector)
	return collector
}

// Describe implements prometheus.Collector.
func (m *Metrics) Describe(descriptions chan<- *prometheus.Desc) {
	for _, c := range m.all {
		c.Describe(descriptions)
	}
}

// Collect implements prometheus.Collector.
func (m *Metrics) Collect(metrics chan<- prometheus.Metric) {
	m.Refresh()
	m.refreshWorkers()
	m.refreshStorage()
	for _, c := range m.all {
		c.Collect(metrics)
	}
}

// Actors implements actors.Observer.
func (m *Metrics) Actors(kind string, change int) {
	m.actors.WithLabelValues(kind).Add(float64(change))
}

// ActorFailed implements actors.Observer.
func (m *Metrics) ActorFailed(kind string) { m.actorFailures.WithLabelValues(kind).Inc() }

// Adopted implements actors.Observer.
func (m *Metrics) Adopted() { m.adopted.Inc() }
