package e2e

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// awaitHeap waits for the daemon to hold no more than so many MiB.
func awaitHeap(d *rig.Daemon, limit float64) {
	d.T.Helper()
	d.Await(fmt.Sprintf("the heap to fall to %v MiB", limit), func() bool {
		collected := d.Fetch("/v1/debug/pprof/heap?gc=true")
		defer collected.Body.Close()
		rig.Must(io.Copy(io.Discard, collected.Body))
		return d.Metric("go_memstats_heap_alloc_bytes") <= limit*(1<<20)
	})
}

const idleHeap = 10 // MiB, with room to spare

func TestClientsThatDoNotReadHoldLittle(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	thread := d.Thread()
	run := d.Finish(thread, "say "+strings.Repeat("p", 4_000_000))
	for range 5 {
		for _, path := range []string{"/v1/events?thread=" + thread, "/v1/runs/" + run.ID, "/v1/items/" + run.ResultItem + "/content"} {
			stalled := d.Fetch(path)
			defer stalled.Body.Close()
		}
	}
	d.Finish(thread, "stream 1 16000000")
	awaitHeap(d, idleHeap+10)
}

func TestQueuedPromptsWaitOnTheDiskAndArriveWhole(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	thread := d.Thread()
	first := d.Prompt(thread, "ask ls")
	d.Asked(thread)
	var queued []string
	for i := range 8 {
		queued = append(queued, d.Prompt(thread, fmt.Sprintf("say %s; say %d", strings.Repeat("p", 3_000_000), i)))
	}
	awaitHeap(d, idleHeap)
	d.Signal(os.Kill)
	d.Serve()
	awaitHeap(d, idleHeap)
	rig.Must(d.Stop(d.Context(), first))
	for i, id := range queued {
		run := rig.Must(d.Wait(d.Context(), id)).(record.Run)
		content := d.Fetch("/v1/items/" + run.ResultItem + "/content")
		defer content.Body.Close()
		if said := rig.Must(io.ReadAll(content.Body)); string(said) != fmt.Sprint(strings.Repeat("p", 3_000_000), i) || len(run.Prompt) < 3_000_000 {
			t.Errorf("prompt %d has %d bytes, and the agent said %d", i, len(run.Prompt), len(said))
		}
	}
}
