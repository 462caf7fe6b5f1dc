package rig

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Log returns what the daemon has logged, in all its lives.
func (d *Daemon) Log() string {
	log, _ := os.ReadFile(filepath.Join(d.Home, "log")) // there is none without a daemon
	return string(log)
}

// Scrape returns the text of /metrics.
func (d *Daemon) Scrape() string {
	response, err := http.DefaultClient.Do(Must(http.NewRequestWithContext(d.Context(), http.MethodGet, d.URL+"/metrics", nil)))
	d.Check(err)
	defer response.Body.Close()
	return string(Must(io.ReadAll(response.Body)))
}

// Metric returns one sample, named as a scrape writes it, such as reeve_actors{kind="run"}.
func (d *Daemon) Metric(sample string) float64 {
	d.T.Helper()
	_, rest, found := strings.Cut(d.Scrape(), "\n"+sample+" ")
	if !found {
		d.T.Fatalf("there is no sample %s", sample)
	}
	value, _, _ := strings.Cut(rest, "\n")
	return Must(strconv.ParseFloat(value, 64))
}

// AwaitMetric waits until a sample has a value.
func (d *Daemon) AwaitMetric(sample string, want float64) {
	d.T.Helper()
	d.Await(sample+" to be "+strconv.FormatFloat(want, 'g', -1, 64), func() bool { return d.Metric(sample) == want })
}
