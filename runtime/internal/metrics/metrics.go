// Package metrics shows the daemon to Prometheus. It reads the store, so a
// scrape never waits on the ledger, and no label holds a user's text.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
)

var pendingRequests = prometheus.NewDesc(
	"reeve_requests_pending", "Requests that are waiting for a person.", []string{"kind", "provider"}, nil)

type collector struct {
	store     *persistence.Store
	providers []record.Provider
}

// New returns the collector of Reeve's own series.
func New(store *persistence.Store, providers []record.Provider) prometheus.Collector {
	return collector{store: store, providers: providers}
}

func (collector) Describe(descriptions chan<- *prometheus.Desc) { descriptions <- pendingRequests }

func (c collector) Collect(metrics chan<- prometheus.Metric) {
	pending, err := c.store.Requests("", record.Pending, persistence.Range{})
	if err != nil {
		metrics <- prometheus.NewInvalidMetric(pendingRequests, err)
		return
	}
	counts := map[[2]string]float64{}
	for _, r := range pending.Items {
		counts[[2]string{string(r.Kind), r.Provider}]++
	}
	for _, p := range c.providers {
		for _, kind := range record.RequestKinds() {
			labels := [2]string{string(kind), p.Name}
			metrics <- prometheus.MustNewConstMetric(pendingRequests, prometheus.GaugeValue, counts[labels], labels[:]...)
		}
	}
}
