//go:build linux

package bench

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// longestWait answers one request after another on a thread of its own for as long as a job lasts, and returns the milliseconds that the slowest answer took.
func longestWait(d *rig.Daemon, job func()) float64 {
	thread, done := d.Thread(), make(chan struct{})
	d.Prompt(thread, "pingpong 1000000")
	defer func() { rig.Must(d.Stop(d.Context(), thread)) }()
	request := d.Asked(thread)
	go func() {
		defer close(done)
		job()
	}()
	for waits := new(samples); ; request = d.Asked(thread) {
		waits.time(func() { rig.Must(d.Answer(d.Context(), request.ID, record.Verdict{Decision: record.Allow})) })
		select {
		case <-done:
			return slices.Max(*waits) / 1000
		default:
		}
	}
}

// BenchmarkBesideALargeJob gives the longest that an answer waits while another thread has the daemon do something large.
func BenchmarkBesideALargeJob(b *testing.B) {
	d := rig.Start(b)
	var quiet, deleting, compacting, hearing, stopping samples
	d.Finish(d.Thread(), fmt.Sprintf("tools %d; %s", scaled(20_000), strings.Repeat(fmt.Sprintf("tool %d;", scaled(10<<20)), 10)))
	for b.Loop() {
		quiet = append(quiet, longestWait(d, func() { time.Sleep(time.Duration(scaled(1000)) * time.Millisecond) }))
		large := d.Thread()
		d.Finish(large, fmt.Sprint("tools ", scaled(20_000)))
		deleting = append(deleting, longestWait(d, func() {
			rig.Must(0, d.DeleteThread(d.Context(), large))
			rig.Must(d.GC(d.Context())) // which finishes the purge
		}))
		compacting = append(compacting, longestWait(d, func() { rig.Must(d.GC(d.Context())) }))
		large = d.Thread()
		hearing = append(hearing, longestWait(d, func() { d.Finish(large, fmt.Sprint("stream 1 ", scaled(16<<20))) }))
		run := d.Prompt(large, fmt.Sprintf("many %d; hang", scaled(10_000)))
		d.Await("the requests", func() bool {
			return rig.Must(d.Get(d.Context(), large)).(record.Thread).PendingRequests == scaled(10_000)
		})
		stopping = append(stopping, longestWait(d, func() { rig.Must(d.Stop(d.Context(), run)) }))
	}
	report(b, map[string]float64{
		"quiet-ms": quiet.median(), "rm-ms": deleting.median(), "gc-ms": compacting.median(), "message-ms": hearing.median(), "stop-ms": stopping.median(),
	})
}

// BenchmarkAmongMany gives how much more of the daemon's CPU two things take among ten times as many: deleting an empty thread, and a page of pending requests.
func BenchmarkAmongMany(b *testing.B) {
	type subject struct {
		*rig.Daemon
		deleting, paging samples
	}
	both := []*subject{{Daemon: rig.Start(b)}, {Daemon: rig.Start(b)}}
	for i, s := range both {
		times := 1 + 9*i
		for range times * scaled(200) {
			s.Thread()
		}
		s.Prompt(s.Thread(), fmt.Sprintf("many %d; hang", times*scaled(500)))
		s.Pending("", times*scaled(500))
	}
	for b.Loop() {
		for _, s := range both {
			each := func(into *samples, do func()) {
				before := cpuTime(s.Process().Pid)
				do()
				*into = append(*into, microseconds(cpuTime(s.Process().Pid)-before))
			}
			for range scaled(20) {
				thread := s.Thread()
				each(&s.deleting, func() { s.Check(s.DeleteThread(s.Context(), thread)) })
				each(&s.paging, func() {
					page := s.Fetch("/v1/requests?status=pending")
					defer page.Body.Close()
					rig.Must(io.Copy(io.Discard, page.Body))
				})
			}
		}
	}
	few, many := both[0], both[1]
	report(b, map[string]float64{"rm-x": many.deleting.median() / few.deleting.median(), "page-x": many.paging.median() / few.paging.median()})
}

// BenchmarkHugeLine gives how far one line of nearly the greatest size raises the peak memory of the daemon, and of its shim, in lines.
func BenchmarkHugeLine(b *testing.B) {
	size := scaled(63 << 20)
	figures := map[string]samples{}
	for b.Loop() {
		for kind, script := range map[string]string{"message": "stream 1 %d", "request": "edit %d"} {
			d := rig.Start(b)
			thread := d.Project(record.ModeFull).ID
			d.Finish(thread, "say warm")
			pids := map[string]int{"daemon": d.Process().Pid}
			for pid, command := range d.Processes() {
				if strings.HasPrefix(command, "agent-shim ") {
					pids["shim"] = pid
				}
			}
			before := map[string]float64{}
			for name, pid := range pids {
				before[name] = peakBytes(pid)
			}
			if run := d.Finish(thread, fmt.Sprintf(script, size)); run.Status != record.Completed {
				b.Fatalf("the run is %s: %s", run.Status, run.Error)
			}
			for name, pid := range pids {
				unit := name + "-x-" + kind
				figures[unit] = append(figures[unit], (peakBytes(pid)-before[name])/float64(size))
			}
			d.Signal(syscall.SIGTERM)
		}
	}
	for unit, all := range figures {
		report(b, map[string]float64{unit: all.median()})
	}
}
