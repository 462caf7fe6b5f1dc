//go:build linux

package bench

import (
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// BenchmarkHistory gives how much longer three things take in a thread with ten times the history.
// The chunk is timed from the prompt for it to the client's reading it.
func BenchmarkHistory(b *testing.B) {
	type subject struct {
		*rig.Daemon
		thread                string
		list, snapshot, chunk samples
	}
	var both [2]subject
	for i, turns := range []int{scaled(200), 10 * scaled(200)} {
		s := &both[i]
		s.Daemon = rig.Start(b)
		s.thread = rig.Must(s.CreateThread(s.Context(), record.CreateThread{Cwd: s.Home, Provider: "stub", Mode: record.ModeFull})).ID
		for range turns {
			s.Finish(s.thread, strings.Repeat("many 2; log 200; say done;", 5))
		}
		s.Finish(s.thread, `call ask_user {"question":"Which?"}`)
	}
	for b.Loop() {
		for i := range 2 * scaled(100) {
			s := &both[i%2]
			ctx := s.Context()
			s.list.time(func() { rig.Must(client.Collect(s.Requests(ctx, client.RequestFilter{Status: record.Pending}))) })
			s.snapshot.time(func() { rig.Must(s.Tree(ctx, s.thread)) })
			s.chunk = append(s.chunk, microseconds(follow(s.Daemon, s.thread, "say chunk", func(string) (more bool) { return false })))
		}
	}
	short, long := both[0], both[1]
	report(b, map[string]float64{
		"list-x": long.list.median() / short.list.median(), "snapshot-x": long.snapshot.median() / short.snapshot.median(),
		"chunk-x": long.chunk.median() / short.chunk.median(),
	})
}
