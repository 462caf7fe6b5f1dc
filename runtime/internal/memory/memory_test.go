package memory

import (
	"bytes"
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
