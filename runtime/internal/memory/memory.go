// Package memory gives the system back what a burst of work has left unused. Go would hold on to that for minutes.
package memory

import (
	"runtime"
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
	// ballastSize is how much more garbage may gather between two collections, in bytes.
	ballastSize = 8 << 20
)

// Manage spaces out the whole process's collections during a burst, and releases what that has left. It returns once stop is closed.
func Manage(stop <-chan struct{}) {
	collected := make(chan struct{}, 1)
	runtime.AddCleanup(new(*byte), func(c chan struct{}) { c <- struct{}{} }, collected)
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	var r releaser
	for {
		select {
		case <-stop:
			runtime.KeepAlive(r.ballast)
			return
		case <-collected: // and no sooner, or it would bring on the first collection in a process that needs none
			r.ballast = make([]byte, ballastSize)
		case <-ticker.C:
			r.look()
		}
	}
}

// releaser's counts are in bytes.
type releaser struct {
	atLook, atRelease uint64 // all that had been allocated by the last of each
	live              uint64 // after the last release
	// Go collects whenever the heap has doubled, which for a small one took a quarter of a flood's time. The ballast counts
	// as heap but is never touched, so it takes no memory. A higher GOGC would multiply a large heap too.
	ballast []byte
}

// look waits for as much garbage as there is live data, so that its cost stays in proportion to the work.
func (r *releaser) look() {
	allocated := read("/gc/heap/allocs:bytes")
	isQuiet := allocated-r.atLook <= maxQuiet
	r.atLook = allocated
	if isQuiet && allocated-r.atRelease >= max(minWorthwhile, r.live) {
		debug.FreeOSMemory()
		r.atRelease = allocated
		r.live = read("/gc/heap/live:bytes") - uint64(len(r.ballast))
	}
}

func read(metric string) uint64 {
	samples := []metrics.Sample{{Name: metric}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}
