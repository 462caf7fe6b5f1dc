//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

const mebibyte = 1 << 20

// flooded is a daemon with a thread that misbehaves, and one that must not suffer for it.
type flooded struct {
	*rig.Daemon
	culprit, bystander string
	bystanderSession   string
	restingMiB         int
}

func startFlooded(tb testing.TB, limits ...string) *flooded {
	d := rig.Start(tb, limits...)
	f := &flooded{Daemon: d, culprit: d.Thread(), bystander: d.Thread()}
	f.bystanderSession = d.Finish(f.bystander, "say hello").Session
	f.restingMiB = f.peakMiB()
	return f
}

// stopBystander starts a run on the other thread, stops it, and sees that thread's session go on.
func (f *flooded) stopBystander() {
	f.T.Helper()
	id := f.Prompt(f.bystander, "ask anything")
	f.Asked(f.bystander)
	rig.Must(f.Stop(f.Context(), id))
	stopped, next := f.closed(id), f.Finish(f.bystander, "say again")
	if stopped.Status != record.Interrupted || next.Result != "again" || next.Session != f.bystanderSession {
		f.T.Fatalf("the bystander's stopped run is %+v, and its next %+v", stopped, next)
	}
}

func (f *flooded) closed(run string) record.Run {
	return rig.Must(f.Wait(f.Context(), run)).(record.Run)
}

func (f *flooded) awaitFile(name string) {
	f.Await("the stub to create "+name, func() bool {
		_, err := os.Stat(filepath.Join(f.Home, name))
		return err == nil
	})
}

// peakMiB is the most memory that the daemon has had resident.
func (f *flooded) peakMiB() int {
	var daemon struct{ PID int }
	f.Check(json.Unmarshal(rig.Must(os.ReadFile(filepath.Join(f.Data, "daemon.json"))), &daemon))
	_, peak, _ := strings.Cut(string(rig.Must(os.ReadFile(fmt.Sprintf("/proc/%d/status", daemon.PID)))), "VmHWM:")
	var kib int
	rig.Must(fmt.Sscan(peak, &kib))
	return kib >> 10
}

func (f *flooded) checkGrowth(limitMiB int) {
	f.T.Helper()
	growth := f.peakMiB() - f.restingMiB
	f.T.Logf("the daemon's peak memory grew by %d MiB, from %d", growth, f.restingMiB)
	if growth > limitMiB && !detectingRaces() {
		f.T.Errorf("that is more than %d MiB", limitMiB)
	}
}

// The race detector multiplies both time and memory.
func detectingRaces() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func skipIfLight(t *testing.T) {
	if testing.Short() || detectingRaces() {
		t.Skip("it moves tens of MiB")
	}
}

func TestA60MiBLineArrivesWhileAnotherThreadIsStopped(t *testing.T) {
	skipIfLight(t)
	for _, piece := range []int{256, 30 * mebibyte} {
		t.Run(fmt.Sprintf("in writes of %d bytes", piece), func(t *testing.T) {
			f := startFlooded(t)
			half := fmt.Sprintf("pad %d %d", 30*mebibyte, piece)
			id := f.Prompt(f.culprit, "begin; "+half+"; create halfway; until go-on; "+half+"; finish whole")
			f.awaitFile("halfway")
			f.stopBystander()
			f.Check(os.WriteFile(filepath.Join(f.Home, "go-on"), nil, 0o600))
			for stops := 0; stops < 20 && rig.Must(f.Get(f.Context(), id)).Live(); stops++ {
				f.stopBystander() // and now while the rest is read and decoded
			}
			if run := f.closed(id); run.Status != record.Completed || run.Result != "whole" {
				t.Errorf("the run is %+v", run)
			}
			f.checkGrowth(4 * 60)
		})
	}
}

func TestALineOverTheLimitFailsOnlyItsSessionUnderACapOnMemory(t *testing.T) {
	for _, limitMiB := range []int{1, 64} {
		t.Run(fmt.Sprintf("of %d MiB", limitMiB), func(t *testing.T) {
			if limitMiB > 1 {
				skipIfLight(t)
			}
			f := startFlooded(t, fmt.Sprintf("max_line_bytes = %d", limitMiB*mebibyte))
			run := f.Finish(f.culprit, fmt.Sprintf("begin; pad %d 65536; hang", 1024*mebibyte))
			if run.Status != record.Failed || !strings.Contains(run.Error, "max_line_bytes") {
				t.Errorf("the run is %+v", run)
			}
			f.stopBystander()
			if next := f.Finish(f.culprit, "say afresh"); next.Result != "afresh" {
				t.Errorf("the thread's next run is %+v", next)
			}
			f.checkGrowth(limitMiB + 32)
		})
	}
}

func TestAProviderThatFloodsHurtsNoOtherAndCanBeStopped(t *testing.T) {
	for name, directive := range map[string]string{"stdout": "babble", "stderr": "mutter"} {
		t.Run(name, func(t *testing.T) {
			f := startFlooded(t)
			id := f.Prompt(f.culprit, "create flooding; "+directive)
			f.awaitFile("flooding")
			for range 10 {
				f.stopBystander()
			}
			rig.Must(f.Stop(f.Context(), id))
			if run, next := f.closed(id), f.Finish(f.culprit, "say calm"); run.Status != record.Interrupted || next.Result != "calm" {
				t.Errorf("the run is %+v, and the next %+v", run, next)
			}
			if items := rig.Must(client.Collect(f.Items(f.Context(), f.culprit, client.OldestFirst))); len(items) > 30 {
				t.Errorf("the flood left %d items", len(items))
			}
			f.checkGrowth(32)
		})
	}
}

func TestAProviderThatNeverReadsHurtsNoOtherAndCanBeStopped(t *testing.T) {
	f := startFlooded(t, `interrupt_grace = "2s"`)
	id := f.Prompt(f.culprit, "unread; pester 16 65536; create pipe-full; hang")
	f.awaitFile("pipe-full")
	f.stopBystander()
	rig.Must(f.Stop(f.Context(), id))
	if run, next := f.closed(id), f.Finish(f.culprit, "say afresh"); run.Status != record.Interrupted || next.Result != "afresh" || next.Session == run.Session {
		t.Errorf("the run is %+v, and the next %+v", run, next)
	}
}

func TestUnreadInputOverTheLimitFailsOnlyItsSession(t *testing.T) {
	skipIfLight(t)
	f := startFlooded(t)
	run := f.Finish(f.culprit, "unread; pester 16384 65536; hang")
	if run.Status != record.Failed || !strings.Contains(run.Error, "input unread") {
		t.Errorf("the run is %+v", run)
	}
	f.stopBystander()
	f.checkGrowth(3 * 64) // the collector lets the heap reach twice what is live
}

// BenchmarkLongLine has the same throughput at each size if the whole daemon is linear in a line's length.
func BenchmarkLongLine(b *testing.B) {
	for _, mib := range []int{15, 60} {
		b.Run(fmt.Sprintf("%dMiB", mib), func(b *testing.B) {
			f := startFlooded(b)
			b.SetBytes(int64(mib * mebibyte))
			for b.Loop() {
				if run := f.Finish(f.bystander, fmt.Sprintf("begin; pad %d 256; finish whole", mib*mebibyte)); run.Result != "whole" {
					b.Fatalf("the run is %+v", run)
				}
			}
		})
	}
}
