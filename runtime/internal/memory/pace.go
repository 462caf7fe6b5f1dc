package memory

import (
	"runtime"
	"runtime/debug"
)

// Go collects whenever the heap has doubled. For a small heap that took a quarter of a flood's time, but a higher GOGC would multiply a large one too.
const (
	// minGarbage is how much may gather between two collections, in bytes.
	minGarbage = 12 << 20
	// minHeap is the least that Go takes a heap to be, in bytes.
	minHeap = 4 << 20
)

func percentFor(live uint64) int { return max(100, int(100*minGarbage/max(live, minHeap))) }

// keepPacing sets GOGC by the size of the heap, now and after each collection.
func keepPacing(stop <-chan struct{}) {
	select {
	case <-stop:
		return
	default:
	}
	if percent := percentFor(read("/gc/heap/live:bytes")); uint64(percent) != read("/gc/gogc:percent") {
		debug.SetGCPercent(percent)
	}
	runtime.AddCleanup(new(*byte), keepPacing, stop)
}
