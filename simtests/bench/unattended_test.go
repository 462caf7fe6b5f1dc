//go:build linux

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// BenchmarkConfinement times a new thread's first run in each mode, in a home that has as many entries as a well-used one.
func BenchmarkConfinement(b *testing.B) {
	d := rig.Start(b)
	for i := range 100 {
		for _, parent := range []string{"", ".config", ".local/share"} {
			d.Check(os.MkdirAll(filepath.Join(d.Home, parent, fmt.Sprint("folder", i)), 0o700))
		}
	}
	took := map[record.Mode]*samples{record.ModeFull: {}, record.ModeReadOnly: {}, record.ModeAuto: {}}
	for b.Loop() {
		for mode, samples := range took {
			var thread string
			samples.time(func() {
				thread = d.Project(mode).ID
				if run := d.Finish(thread, "say ready"); run.Result != "ready" {
					b.Fatalf("the run is %+v", run)
				}
			})
			rig.Must(d.Stop(d.Context(), thread))
			d.AwaitNoProcesses()
		}
	}
	unconfined := took[record.ModeFull].median()
	report(b, map[string]float64{
		"unconfined-ms":      unconfined / 1000,
		"read-only-added-ms": (took[record.ModeReadOnly].median() - unconfined) / 1000,
		"auto-added-ms":      (took[record.ModeAuto].median() - unconfined) / 1000,
	})
}

// BenchmarkRules has the stub time requests that the mode allows, after every rule has been tried. Half the rules are for the same program.
func BenchmarkRules(b *testing.B) {
	bare, ruled := rig.Start(b), rig.Start(b)
	for i := range scaled(1000) {
		rule := record.Rule{Effect: []record.Decision{record.Allow, record.Deny}[i%2]}
		switch i / 2 % 4 {
		case 0:
			rule.Path = fmt.Sprintf("*.%d", i)
		case 1:
			rule.Host = fmt.Sprintf("*.%d.example", i)
		default:
			rule.Command = fmt.Sprintf("echo other%d *", i)
		}
		rig.Must(ruled.AddRule(ruled.Context(), rule))
	}
	took, threads := map[*rig.Daemon]samples{}, map[*rig.Daemon]string{bare: bare.Project(record.ModeFull).ID, ruled: ruled.Project(record.ModeFull).ID}
	for b.Loop() {
		for d, thread := range threads {
			took[d] = append(took[d], allowAll(d, thread, fmt.Sprint("pingpong ", scaled(200))))
		}
	}
	report(b, map[string]float64{"µs": took[bare].median(), "added-µs": took[ruled].median() - took[bare].median()})
}
