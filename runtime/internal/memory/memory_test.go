package memory

import (
	"bytes"
	"runtime"
	"runtime/debug"
	"testing"
)

func TestABurstIsGivenBackOnceItIsOverAndOnlyOnce(t *testing.T) {
	const burst = 16 << 20
	held := func() uint64 {
		return read("/memory/classes/heap/objects:bytes") + read("/memory/classes/heap/free:bytes")
	}
	forced := func() uint64 { return read("/gc/cycles/forced:gc-cycles") }
	var r releaser
	before := forced()
	_ = bytes.Repeat([]byte("x"), burst)
	r.look()
	if forced() != before {
		t.Error("it collected during the burst")
	}
	r.look()
	if forced() != before+1 || held() > burst/2 {
		t.Errorf("after the burst, it collected %d times and holds %d bytes", forced()-before, held())
	}
	r.look()
	if forced() != before+1 {
		t.Error("it collected again, with nothing new to give back")
	}
}

func TestOnlyASmallHeapIsCollectedLessOften(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	keepPacing(t.Context().Done())
	await := func(percent uint64) {
		for read("/gc/gogc:percent") != percent {
			runtime.GC()
		}
	}
	await(300)
	large := make([]byte, 2*minGarbage)
	await(100)
	runtime.KeepAlive(large)
	await(300)
}
