//go:build linux

package bench

import (
	"os"
	"testing"

	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// BenchmarkAdoption times from exec until the daemon has caught up with every session, each of which has an approval pending.
func BenchmarkAdoption(b *testing.B) {
	sessions, d := scaled(64), rig.Start(b)
	for range sessions {
		d.Prompt(d.Thread(), "stream 100 100; ask ls")
	}
	d.Pending("", sessions)
	var took samples
	for b.Loop() {
		d.Signal(os.Kill)
		took.time(func() {
			d.Serve()
			d.Await("every session to be adopted", func() bool {
				live := rig.Must(d.Status(d.Context())).Live
				if live.Sessions != sessions || live.Requests != sessions {
					b.Fatalf("it has %+v", live)
				}
				return live.Detached == 0
			})
		})
	}
	report(b, map[string]float64{"ms": took.median() / 1000, "worst-ms": took.percentile(100) / 1000})
}
