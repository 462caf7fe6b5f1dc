package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/reeve-runtime/reeve/actors/record"
)

// storage is the series about the store and its disk.
type storage struct {
	look func() record.Storage // nil until the daemon has started

	size, free, deletions, diskSize, diskFree prometheus.Gauge
	compactions, failedCompactions            prometheus.Counter
}

func (m *Metrics) declareStorage() {
	gauge := func(name, help string) prometheus.Gauge {
		return register(m, prometheus.NewGauge(prometheus.GaugeOpts{Name: name, Help: help}))
	}
	s := &m.storage
	s.size = gauge("reeve_store_bytes", "The size of the store's file.")
	s.free = gauge("reeve_store_free_bytes", "How much of the store's file holds nothing.")
	s.deletions = gauge("reeve_store_deletions_pending", "Deletions whose text may still be in the store's file.")
	s.diskSize = gauge("reeve_disk_size_bytes", "The size of the file system that the store is on.")
	s.diskFree = gauge("reeve_disk_free_bytes", "How much of that file system the daemon can still write.")
	opts := prometheus.CounterOpts{Name: "reeve_store_compactions_total", Help: "Compactions of the store, done or failed."}
	compactions := register(m, prometheus.NewCounterVec(opts, []string{"result"}))
	s.compactions = compactions.WithLabelValues("done")
	s.failedCompactions = compactions.WithLabelValues("failed")
}

// ShowStorage has each scrape look at the store and its disk.
func (m *Metrics) ShowStorage(look func() record.Storage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.storage.look = look
}

// Compacted counts a compaction.
func (m *Metrics) Compacted(outcome error) {
	if outcome == nil {
		m.storage.compactions.Inc()
	} else {
		m.storage.failedCompactions.Inc()
	}
}

func (m *Metrics) refreshStorage() {
	m.mu.Lock()
	s := m.storage
	m.mu.Unlock()
	if s.look == nil {
		return
	}
	now := s.look()
	s.size.Set(float64(now.Bytes))
	s.free.Set(float64(now.FreeBytes))
	s.deletions.Set(float64(now.Deletions))
	s.diskSize.Set(float64(now.DiskBytes))
	s.diskFree.Set(float64(now.DiskFreeBytes))
}
