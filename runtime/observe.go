package runtime

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/metrics"
)

// This file is how an operator sees the daemon.

const (
	// auditEvery is how often stuck requests are counted without a scrape, and the auditor looks if little is live.
	auditEvery = time.Second
	// recordsPerTick is how many live records it looks at in that time, which takes about a hundredth of it. With more, it waits longer.
	recordsPerTick = 200
	// maxAuditTicks bounds that wait.
	maxAuditTicks = 30
)

// observedStore shows each commit to the metrics and the log, once it is durable.
type observedStore struct {
	*persistence.Store
	metrics *metrics.Metrics
	logger  *slog.Logger
	// fetch is told of each thread that has a new checkpoint. It is nil if there can be no workers.
	fetch func(thread string)
}

func (o observedStore) Commit(commit *journal.Commit, done func(error)) {
	o.metrics.Committing(commit)
	o.Store.Commit(commit, func(err error) {
		if err == nil {
			o.metrics.Committed(commit)
			o.log(commit)
			o.noteCheckpoints(commit)
		}
		done(err)
	})
}

func (o observedStore) noteCheckpoints(commit *journal.Commit) {
	for _, run := range commit.Runs {
		if o.fetch != nil && run.IsClosed() && run.After.Tree != "" {
			o.fetch(run.Thread)
		}
	}
}

// log gives the ids and causes of what has closed, and none of anyone's text.
func (o observedStore) log(commit *journal.Commit) {
	shown := record.State{Sessions: commit.Sessions, Runs: commit.Runs, Tasks: commit.Tasks}
	if o.logger.Enabled(context.Background(), slog.LevelDebug) {
		shown.Subagents = commit.Subagents
		shown.Requests = commit.Requests
	}
	for r := range shown.All() {
		if h := r.Head(); h.ClosedAt.Equal(commit.At) {
			kind, level := record.KindOf(h.ID), slog.LevelInfo
			if kind == record.KindSubagent || kind == record.KindRequest {
				level = slog.LevelDebug
			}
			o.logger.Log(context.Background(), level, kind.Name()+" closed", kind.Name(), h.ID, "thread", h.Thread, "status", h.Status, "cause", h.Cause)
		}
	}
}

// observe returns the store as the tree is to use it, and the handler of /metrics.
func (d *Daemon) observe(providers []record.Provider) (observedStore, http.Handler, error) {
	store := d.store
	live, err := store.Live()
	if err != nil {
		return observedStore{}, nil, err
	}
	own := metrics.New(metrics.Config{
		StuckAfter: d.config.Limits.StuckAfter, InterruptGrace: d.config.Limits.InterruptGrace,
		Providers: providers, Version: Version(), Now: time.Now,
	}, live)
	registry := prometheus.NewRegistry()
	registry.MustRegister(own, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	if theirs := d.config.Registerer; theirs != nil {
		if err := theirs.Register(own); err != nil {
			return observedStore{}, nil, fmt.Errorf("registering metrics: %w", err)
		}
		d.onClose(func() error {
			theirs.Unregister(own)
			return nil
		})
	}
	return observedStore{Store: store, metrics: own, logger: d.config.Logger}, promhttp.HandlerFor(registry, promhttp.HandlerOpts{}), nil
}

// keepAuditing lasts as long as the tree does.
func (d *Daemon) keepAuditing(m *metrics.Metrics) {
	ticker := time.NewTicker(auditEvery)
	defer ticker.Stop()
	for ticks := 1; ; ticks++ {
		select {
		case <-ticker.C:
			m.Refresh()
			if ticks > min(m.LiveRecords()/recordsPerTick, maxAuditTicks) {
				ticks = 0
				d.tree.Audit()
				d.countExpiries(m)
			}
		case <-d.treeStopped:
			return
		}
	}
}

// countExpiries lists a file for each shim, and so waits as long as the auditor does.
func (d *Daemon) countExpiries(m *metrics.Metrics) {
	expired := d.shims.Expired()
	if len(expired) == 0 {
		return
	}
	for _, session := range d.shims.ForgetExpired(expired) {
		d.config.Logger.Warn("a session ended, since no daemon adopted it within detach_grace", "session", session)
		m.LeaseExpired()
	}
}
