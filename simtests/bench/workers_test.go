//go:build linux

package bench

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// BenchmarkRemote has one daemon's own session and one on a worker take turns.
func BenchmarkRemote(b *testing.B) {
	type place struct {
		thread               string
		streaming, approving samples
	}
	d := rig.StartWithWorkers(b)
	near, far := &place{thread: d.Thread()}, &place{thread: d.StartWorker("far").Thread()}
	d.Finish(near.thread, "say warm")
	d.Finish(far.thread, "say warm")
	for b.Loop() {
		for _, p := range []*place{near, far} {
			p.streaming = append(p.streaming, chunks/stream(d, p.thread).Seconds())
		}
		for _, p := range []*place{near, far} {
			p.approving = append(p.approving, allowAll(d, p.thread, fmt.Sprint("pingpong ", scaled(200))))
		}
	}
	report(b, map[string]float64{
		"chunks/s": far.streaming.median(), "chunks-x-local": far.streaming.median() / near.streaming.median(),
		"approval-µs": far.approving.median(), "approval-x-local": far.approving.median() / near.approving.median(),
	})
}

var crowdSize = flag.Int("workers", 100, "how many BenchmarkCrowd has, beside a tenth of that")

const sessionsEach = 20

// crowdCosts are the daemon's, for each session.
type crowdCosts struct{ memory, start, idle, turn samples }

// BenchmarkCrowd has stand-ins for workers, in one process. Each session has an approval pending.
func BenchmarkCrowd(b *testing.B) {
	program := filepath.Join(b.TempDir(), "crowd")
	if out, err := exec.Command("go", "build", "-o", program, "github.com/reeve-runtime/reeve/runtime/internal/worker/standin/crowd").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	var few, many crowdCosts
	for b.Loop() {
		few.measure(b, program, scaled(*crowdSize/10))
		many.measure(b, program, scaled(*crowdSize))
	}
	figures := map[string]float64{}
	for unit, pair := range map[string][2]samples{
		"KiB": {few.memory, many.memory}, "start-CPU-µs": {few.start, many.start}, "idle-CPU-µs/s": {few.idle, many.idle}, "turn-CPU-µs": {few.turn, many.turn},
	} {
		figures[unit] = pair[1].median()
		figures[unit+"-x-tenth"] = pair[1].median() / pair[0].median()
	}
	report(b, figures)
}

func (c *crowdCosts) measure(b *testing.B, program string, workers int) {
	d, sessions := rig.StartWithWorkers(b), workers*sessionsEach
	pid := d.Process().Pid
	perSession := func(into *samples, do func()) {
		before := cpuTime(pid)
		do()
		*into = append(*into, microseconds(cpuTime(pid)-before)/float64(sessions))
	}
	before := mebibytes(pid, "Anonymous")
	crowd := exec.Command(program, "-slots", fmt.Sprint(sessionsEach))
	crowd.Dir = d.Home
	crowd.Env = []string{}
	joins := rig.Must(crowd.StdinPipe())
	d.Check(crowd.Start())
	for i := range workers {
		rig.Must(fmt.Fprintln(joins, rig.Must(d.AddWorker(d.Context(), fmt.Sprint("w", i))).Join))
	}
	d.Await("the workers to join", func() bool {
		return !slices.ContainsFunc(rig.Must(d.Workers(d.Context())), func(w record.Worker) bool { return w.Status != record.Ready })
	})
	threads := make([]string, sessions)
	perSession(&c.start, func() {
		eachOf(sessions, func(i int) {
			threads[i] = rig.Must(d.CreateThread(b.Context(), record.CreateThread{Cwd: d.Home, Placement: record.Placement{Worker: fmt.Sprint("w", i%workers)}})).ID
			d.Prompt(threads[i], "ask")
			d.Asked(threads[i])
		})
	})
	rest := time.Duration(scaled(5000)) * time.Millisecond
	perSession(&c.idle, func() { time.Sleep(rest) })
	c.idle[len(c.idle)-1] /= rest.Seconds()
	c.memory = append(c.memory, (mebibytes(pid, "Anonymous")-before)*1024/float64(sessions))
	if live := rig.Must(d.Status(d.Context())).Live; live.Sessions != sessions || live.Requests != sessions || live.Detached > 0 {
		b.Fatalf("it has %+v", live)
	}
	perSession(&c.turn, func() {
		eachOf(sessions, func(i int) {
			rig.Must(d.Answer(b.Context(), d.Asked(threads[i]).ID, record.Verdict{Decision: record.Allow}))
			d.Prompt(threads[i], "ask")
			d.Asked(threads[i])
		})
	})
	d.Signal(syscall.SIGTERM)
	d.Check(joins.Close())
	d.Check(crowd.Wait())
}

// eachOf keeps a few clients busy.
func eachOf(count int, do func(i int)) {
	const clients = 4
	var all sync.WaitGroup
	for first := range clients {
		all.Go(func() {
			for i := first; i < count; i += clients {
				do(i)
			}
		})
	}
	all.Wait()
}

// cpuTime adds up a process's threads, whose times are finer than its own.
func cpuTime(pid int) (total time.Duration) {
	for _, file := range rig.Must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))) {
		stats, _ := os.ReadFile(file) // it may have ended
		running, _, _ := strings.Cut(string(stats), " ")
		one, _ := time.ParseDuration(running + "ns")
		total += one
	}
	return total
}
