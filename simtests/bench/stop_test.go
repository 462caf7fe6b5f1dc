//go:build linux

package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// BenchmarkStopTree times the Stop of a run whose subagents each have an approval pending, from the request to the
// reply. Beside it is one bbolt transaction that encodes the smallest tree's closed records, and puts them over their last versions.
func BenchmarkStopTree(b *testing.B) {
	d, store := rig.Start(b), openBareStore(b)
	small, large := scaled(1000), scaled(10_000)
	var fanned, wide, deep, bare samples
	for b.Loop() {
		records := stopTree(d, small, 10, &fanned)
		stopTree(d, large, large, &wide)
		stopTree(d, large, 1, &deep)
		put := func() { store.commit(len(records), func(i int) []byte { return rig.Must(json.Marshal(records[i])) }) }
		put()
		bare.time(put)
	}
	report(b, map[string]float64{
		"ms": fanned.median() / 1000, "bare-ms": bare.median() / 1000, "x-bare": fanned.median() / bare.median(),
		"wide-x-1000": wide.median() / fanned.median(), "deep-x-1000": deep.median() / fanned.median(),
	})
}

// stopTree returns the records that the Stop changed. No client follows while it is timed.
func stopTree(d *rig.Daemon, nodes, fanout int, times *samples) []record.Record {
	thread := d.Thread()
	run := d.Prompt(thread, fmt.Sprintf("tree %d %d; hang", nodes, fanout))
	d.Await("the tree", func() bool { return rig.Must(d.Get(d.Context(), thread)).(record.Thread).PendingRequests == nodes })
	d.AwaitMetric(`reeve_actors{kind="subagent"}`, float64(nodes))
	before := ""
	for event, err := range d.Follow(d.Context(), d.Thread(), "") {
		d.Check(err)
		before = event.ID
		break
	}
	times.time(func() { rig.Must(d.Stop(d.Context(), run)) })
	defer d.AwaitMetric(`reeve_actors{kind="thread"}`, 0)
	defer func() { rig.Must(d.Stop(d.Context(), thread)) }()
	for event, err := range d.Follow(d.Context(), thread, before) {
		d.Check(err)
		if len(event.Change.Requests) == nodes && len(event.Change.Subagents) == nodes {
			return slices.Collect(event.Change.All())
		}
	}
	d.T.Fatal("no one change ended the tree")
	return nil
}

// BenchmarkStopBesideAFlood times Stops of one thread's runs, alone and while another thread streams to a client as fast as it can.
func BenchmarkStopBesideAFlood(b *testing.B) {
	d := rig.Start(b)
	thread := d.Thread()
	stops := func(times *samples) {
		for range scaled(200) {
			run := d.Prompt(thread, "ask ls")
			d.Asked(thread)
			times.time(func() { rig.Must(d.Stop(d.Context(), run)) })
		}
	}
	var quiet, busy samples
	for b.Loop() {
		stops(&quiet)
		var reader sync.WaitGroup
		reading, hangUp := context.WithCancel(d.Context())
		flooded, flowing := d.Thread(), make(chan struct{})
		flows := sync.OnceFunc(func() { close(flowing) })
		reader.Go(func() {
			defer flows()
			for event, err := range d.Follow(reading, flooded, "") {
				if err != nil && reading.Err() == nil {
					b.Error(err)
				}
				if len(event.Change.Text) > 0 {
					flows()
				}
			}
		})
		flood := d.Prompt(flooded, "stream 3000000 100")
		<-flowing
		stops(&busy)
		if rig.Must(d.Stop(d.Context(), flood)).Head().Status != record.Interrupted {
			b.Fatal("the flood ended before the Stops did")
		}
		hangUp()
		reader.Wait()
		d.Check(d.DeleteThread(d.Context(), flooded))
	}
	report(b, map[string]float64{"quiet-µs": quiet.median(), "p99-µs": busy.percentile(99), "p99-x-quiet": busy.percentile(99) / quiet.median()})
}
