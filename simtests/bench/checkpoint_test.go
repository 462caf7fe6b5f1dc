//go:build linux

package bench

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// BenchmarkCheckpoint times a run that changes one file of a large repository, less the same run outside git. A run has two checkpoints.
func BenchmarkCheckpoint(b *testing.B) {
	d := rig.Start(b)
	dir := filepath.Join(d.Home, "large")
	for i := range scaled(50_000) {
		path := filepath.Join(dir, fmt.Sprint(i/1000), fmt.Sprint(i/20), fmt.Sprint(i))
		d.Check(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, fmt.Appendln(nil, i%100), 0o600)))
	}
	git := func(args ...string) {
		cmd := exec.CommandContext(d.Context(), "git", append([]string{"-C", dir, "-c", "user.name=a", "-c", "user.email=a@example.com"}, args...)...)
		cmd.Env = d.Env
		d.Check(cmd.Run())
	}
	git("init")
	git("add", ".")
	git("commit", "--quiet", "-m", "first")
	inside, outside := rig.Must(d.CreateThread(d.Context(), record.CreateThread{Cwd: dir})).ID, d.Thread()
	const script = "sh mkdir -p 0/0 && echo a >> 0/0/0"
	d.Finish(inside, script)
	d.Finish(outside, script)
	var status, with, without samples
	for b.Loop() {
		status.time(func() { git("status") })
		without.time(func() { d.Finish(outside, script) })
		with.time(func() {
			if run := d.Finish(inside, script); run.Changes.Added != 1 {
				b.Fatalf("the run is %+v", run)
			}
		})
	}
	checkpoint := (with.median() - without.median()) / 2
	report(b, map[string]float64{"ms": checkpoint / 1000, "×git-status": checkpoint / status.median()})
}
