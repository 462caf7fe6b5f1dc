//go:build linux

package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// BenchmarkApproval has the stub time its own requests, which a client allows as soon as it sees them.
func BenchmarkApproval(b *testing.B) {
	d := rig.Start(b)
	thread, relay, store := d.Thread(), newPeer(b).start().open("approval"), openBareStore(b)
	script, value := fmt.Sprint("pingpong ", scaled(200)), make([]byte, 300)
	var reeve, peer, commit samples
	for b.Loop() {
		reeve = append(reeve, allowAll(d, thread, script))
		peer = append(peer, relay.allowAll(script))
		for range scaled(200) {
			commit.time(func() { store.commit(1, func(int) []byte { return value }) })
		}
	}
	report(b, map[string]float64{
		"µs": reeve.median(), "peer-µs": peer.median(), "commit-µs": commit.median(),
		"x-peer": reeve.median() / peer.median(), "x-peer+2commits": reeve.median() / (peer.median() + 2*commit.median()),
	})
}

// BenchmarkDecided has the stub time requests that the mode allows, beside the peer's round trip through a client.
func BenchmarkDecided(b *testing.B) {
	d := rig.Start(b)
	thread, relay := d.Project(record.ModeFull).ID, newPeer(b).start().open("approval")
	d.Finish(thread, "say warm")
	script := fmt.Sprint("pingpong ", scaled(200))
	var reeve, peer, commits samples
	for b.Loop() {
		before := d.Metric("reeve_commit_seconds_count")
		reeve = append(reeve, allowAll(d, thread, script))
		commits = append(commits, (d.Metric("reeve_commit_seconds_count")-before)/float64(scaled(200)))
		peer = append(peer, relay.allowAll(script))
	}
	report(b, map[string]float64{"µs": reeve.median(), "peer-µs": peer.median(), "x-peer": reeve.median() / peer.median(), "commits": commits.median()})
}

func medianIn(text []byte) (median float64, found bool) {
	var nanoseconds time.Duration
	_, rest, found := bytes.Cut(text, []byte("median "))
	if found {
		rig.Must(fmt.Sscanf(string(rest), "%d", &nanoseconds))
	}
	return microseconds(nanoseconds), found
}

func allowAll(d *rig.Daemon, thread, script string) (median float64) {
	ctx := d.Context()
	for event, err := range d.Follow(ctx, thread, "") {
		d.Check(err)
		if event.Type == record.EventLive {
			d.Prompt(thread, script)
		}
		for _, r := range event.Change.Requests {
			if r.Live() {
				rig.Must(d.Answer(ctx, r.ID, record.Verdict{Decision: record.Allow}))
			}
		}
		for _, piece := range event.Change.Text {
			if median, found := medianIn([]byte(piece.Text)); found {
				return median
			}
		}
	}
	d.T.Fatal("the run never ended")
	return 0
}

func (s *peerSession) allowAll(script string) (median float64) {
	s.prompt(script, func(message []byte) (more bool) {
		var request struct {
			ID     json.RawMessage
			Method string
		}
		rig.Must(0, json.Unmarshal(message, &request))
		if request.Method == "session/request_permission" {
			s.post(s.url, fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":{"outcome":{"outcome":"selected","optionId":"allow"}}}`, request.ID))
		}
		var found bool
		median, found = medianIn(message)
		return !found
	})
	return median
}
