//go:build live && linux

package operations

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// This file judges what a soak has left in the store.

const (
	// The store's file grows 16 MiB at a time, and holds the change log as well as the history.
	storeBase   = 32 << 20
	storePerAct = 12 << 10
)

func readHistory(d *rig.Daemon) (all record.State) {
	all.Threads = rig.Must(client.Collect(d.Threads(d.Context(), client.ThreadFilter{})))
	all.Requests = rig.Must(client.Collect(d.Requests(d.Context(), client.RequestFilter{})))
	for _, thread := range all.Threads {
		ctx := d.Context()
		all.Runs = append(all.Runs, rig.Must(client.Collect(d.Runs(ctx, thread.ID, client.OldestFirst)))...)
		all.Tasks = append(all.Tasks, rig.Must(client.Collect(d.Tasks(ctx, thread.ID, client.OldestFirst)))...)
	}
	return all
}

// expectEachOnce holds that no command took effect twice, and no result arrived twice, in the store or at a provider.
func expectEachOnce(tb testing.TB, history record.State, wasToldToStop func(id string) bool) {
	seen := map[string]bool{}
	once := func(what string) {
		if seen[what] {
			tb.Errorf("twice: %s", what)
		}
		seen[what] = true
	}
	asked := map[string]bool{}
	for _, r := range history.Requests {
		asked[r.Owner] = true
	}
	origins, wakes := map[string]record.Origin{}, map[string][]record.Run{}
	for _, run := range history.Runs {
		origins[run.ID] = run.Origin
		switch run.Origin {
		case record.OriginUser, record.OriginTask:
			once("a run for " + run.Prompt)
		case record.OriginWake:
			for _, task := range matches(`(?m)^Task (tsk_\w+)`, run.Prompt) {
				wakes[task] = append(wakes[task], run)
			}
		}
	}
	for _, task := range history.Tasks {
		var want []string
		if origins[task.DeliveredTo] == record.OriginWake {
			want = []string{task.DeliveredTo}
		}
		got := deliveries(task, wakes[task.ID], asked, wasToldToStop(task.ID))
		if !slices.Equal(got, want) || (task.Delivery == record.Delivered) != (origins[task.DeliveredTo] != "") {
			tb.Errorf("%+v is in the wakes %+v", task, wakes[task.ID])
		}
	}
	handed := 0
	for _, r := range history.Requests {
		if strings.HasPrefix(r.Command, heard) {
			handed++
			once("the provider of " + r.Thread + " " + r.Command)
		}
	}
	if handed == 0 {
		tb.Error("no provider was seen to get a result")
	}
}

// deliveries returns those of a task's wakes that count as handing its result over.
func deliveries(task record.Task, wakes []record.Run, asked map[string]bool, isTaskStopped bool) (ids []string) {
	for i, wake := range wakes {
		// One that ends before its provider has read it leaves the result owed.
		unread := wake.Status != record.Completed && wake.Result == "" && !asked[wake.ID]
		// A Stop of it or of the task drops the result instead, though the provider may still read what is in its pipe.
		stopped := (wake.Cause == record.CauseStopped || isTaskStopped) && task.Delivery == record.Dropped && i == len(wakes)-1
		if wake.ID == task.DeliveredTo || !unread && !stopped {
			ids = append(ids, wake.ID)
		}
	}
	return ids
}

// expectMetricsAtRest holds that the metrics' own account has not drifted from the store.
func expectMetricsAtRest(d *rig.Daemon) {
	for _, sample := range matches(`(?m)^(reeve_(?:requests_pending|requests_stuck_current|wakes_owed|sessions_detached|actor_failures_total`+
		`|requests_stuck_total\{reason="orphaned"|actors\{kind="(?:thread|session|run|task)")\S*) `, d.Scrape()) {
		d.AwaitMetric(sample, 0)
	}
}

// expectNoErrorLogged sees every orphan and every panic of all the daemons, whose counters start again with each.
func expectNoErrorLogged(d *rig.Daemon) {
	for _, line := range matches(`(?m)^(.*level=ERROR.*|panic: .*|fatal error: .*)`, d.Log()) {
		d.T.Error(line)
	}
}

func (s *soak) expectSmallStore() (size int64) {
	size = rig.Must(os.Stat(filepath.Join(s.Data, "reeve.db"))).Size()
	if bound := storeBase + storePerAct*s.acts.Load(); size > bound {
		s.T.Fatalf("after %d acts the store has %d bytes, and its bound is %d", s.acts.Load(), size, bound)
	}
	return size
}
