package e2e

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

var kills = flag.Int("kills", 20, "how many busy daemons to kill")

const busyThreads = 3

// Where the kill lands is left to chance: these pauses aim it, and wait for nothing.
func aim(within time.Duration) { time.Sleep(rand.N(within)) } //nolint:gosec // any moment will do

func TestKillingADaemonThatHasNoGraceLosesNothingAcknowledgedAndLeavesNothing(t *testing.T) {
	t.Parallel()
	d := rig.Start(t, `detach_grace = "0s"`)
	var threads []string
	for range busyThreads {
		threads = append(threads, d.Thread())
	}
	acknowledged, cut := 0, 0
	for round := range *kills {
		told, busy := make([][]record.Record, busyThreads), make(chan struct{}, busyThreads)
		var workers sync.WaitGroup
		for i, thread := range threads {
			workers.Go(func() { told[i] = workUntilKilled(d, thread, fmt.Sprintf("file-%d-%d", round, i), busy) })
		}
		<-busy
		aim(60 * time.Millisecond)
		d.Signal(os.Kill)
		workers.Wait()
		if round%2 == 0 {
			d.Launch() // and kill this one as it starts and recovers
			aim(40 * time.Millisecond)
			d.Signal(os.Kill)
		}
		d.AwaitNoProcesses()
		restarted := time.Now()
		d.Serve()

		for i, thread := range threads {
			for _, was := range told[i] {
				acknowledged++
				if is := rig.Must(d.Get(d.Context(), was.Head().ID)); was.Head().IsClosed() && is.Head() != was.Head() {
					t.Errorf("acknowledged as %+v, and now %+v", was, is)
				}
			}
			tree := rig.Must(d.Tree(d.Context(), thread))
			for r := range tree.All() {
				run, isRun := r.(record.Run)
				wasQueued := isRun && (run.StartedAt.IsZero() || run.StartedAt.After(restarted))
				if r.Live() && r.Head().CreatedAt.Before(restarted) && !wasQueued {
					t.Errorf("%+v has outlived its daemon", r)
				}
			}
			rig.Must(d.Stop(d.Context(), thread))
		}
	}

	allowed := map[string]bool{}
	for _, r := range rig.Must(client.Collect(d.Requests(d.Context(), client.RequestFilter{}))) {
		allowed[strings.TrimPrefix(r.Command, "touch ")] = r.Decision == record.Allow
		if r.Cause == record.CauseDaemonRestart {
			cut++
		}
	}
	files := rig.Must(filepath.Glob(filepath.Join(d.Home, "file-*")))
	for _, file := range files {
		if !allowed[filepath.Base(file)] {
			t.Errorf("%s was made, but the store has no allow for it", file)
		}
	}
	t.Logf("%d kills: %d acknowledged records, %d commands run, %d requests withdrawn by a restart", *kills, acknowledged, len(files), cut)
	if len(files) == 0 || cut == 0 {
		t.Error("the kills never met any work")
	}
}

// workUntilKilled sends prompts and allows their requests, and returns every record that it was told of.
func workUntilKilled(d *rig.Daemon, thread, prefix string, busy chan<- struct{}) (told []record.Record) {
	ctx, sent := d.Context(), 0
	announce := sync.OnceFunc(func() { busy <- struct{}{} })
	defer announce()
	for event, err := range d.Follow(ctx, thread, "") {
		if err != nil {
			return told
		}
		for r := range event.Change.All() {
			told = append(told, r)
		}
		var reply record.Record
		switch threads, requests := event.Change.Threads, event.Change.Requests; {
		case len(requests) > 0 && requests[0].Live():
			reply, err = d.Answer(ctx, requests[0].ID, record.Verdict{Decision: record.Allow})
			announce()
		case len(threads) > 0 && threads[0].Status == record.Idle:
			script := fmt.Sprintf("stream 20 100; touch %s-%d", prefix, sent)
			sent++
			if sent == 1 {
				script = "escape; " + script
			}
			reply, err = d.Send(ctx, thread, record.Send{Prompt: script})
		}
		if _, refused := errors.AsType[*record.Problem](err); refused {
			d.T.Error(err)
		} else if reply != nil && err == nil {
			told = append(told, reply)
		}
	}
	return told
}
