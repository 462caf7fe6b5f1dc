//go:build linux

package bench

import (
	"cmp"
	"flag"
	"fmt"
	"testing"

	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

var baseline = flag.String("baseline", "", "the full path of another build of reeve, such as the last release's (default: this build again)")

// BenchmarkBesideABaseline has two builds take turns.
func BenchmarkBesideABaseline(b *testing.B) {
	type build struct {
		*rig.Daemon
		thread               string
		streaming, approving samples
	}
	this, other := &build{Daemon: rig.New(b)}, &build{Daemon: rig.New(b)}
	other.Binary = cmp.Or(*baseline, rig.Binary)
	for _, d := range []*build{this, other} {
		d.Serve()
		d.thread = d.Thread()
		d.Finish(d.thread, "say warm")
	}
	for b.Loop() {
		for _, d := range []*build{this, other} {
			d.streaming = append(d.streaming, chunks/stream(d.Daemon, d.thread).Seconds())
		}
		for _, d := range []*build{this, other} {
			d.approving = append(d.approving, allowAll(d.Daemon, d.thread, fmt.Sprint("pingpong ", scaled(200))))
		}
	}
	report(b, map[string]float64{
		"chunks/s": this.streaming.median(), "chunks-x-baseline": this.streaming.median() / other.streaming.median(),
		"approval-µs": this.approving.median(), "approval-x-baseline": this.approving.median() / other.approving.median(),
	})
}
