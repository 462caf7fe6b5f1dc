// Package memory gives the system back what a burst of work has left unused. Go would hold on to that for minutes.
package memory

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// period is the time between two looks at how much has been allocated.
	period = 5 * time.Second
	// maxQuiet is the most that a process allocates in a period and still counts as quiet, in bytes.
	maxQuiet = 1 << 20
	// minWorthwhile is the least that is worth a collection, in bytes. The first one itself takes most of a megabyte, for good.
	minWorthwhile = 3 << 20
)

// Manage spaces out the whole process's collections during a burst, and releases what that has left. It returns once stop is closed.
func Manage(stop <-chan struct{}) {
	if os.Getenv("GOGC") == "" {
		keepPacing(stop)
	}
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	var r releaser
	for {
		select {
		case <-stop:
			return
		case <-ticker.C:
			r.look()
		}
	}
}

// releaser's counts are in bytes.
type releaser struct {
	atLook, atRelease uint64 // all that had been allocated by the last of each
	live              uint64 // after the last release
}

// look waits for as much garbage as there is live data, so that its cost stays in proportion to the work.
func (r *releaser) look() {
	allocated := read("/gc/heap/allocs:bytes")
	isQuiet := allocated-r.atLook <= maxQuiet
	r.atLook = allocated
	if isQuiet && allocated-r.atRelease >= max(minWorthwhile, r.live) {
		debug.FreeOSMemory()
		r.atRelease = allocated
		r.live = read("/gc/heap/live:bytes")
	}
}

func read(metric string) uint64 {
	samples := []metrics.Sample{{Name: metric}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}
