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

func (s *soak) history() (all record.State) {
	all.Threads = rig.Must(client.Collect(s.Threads(s.Context(), client.ThreadFilter{})))
	all.Requests = rig.Must(client.Collect(s.Requests(s.Context(), client.RequestFilter{})))
	for _, thread := range all.Threads {
		ctx := s.Context()
		all.Runs = append(all.Runs, rig.Must(client.Collect(s.Runs(ctx, thread.ID, client.OldestFirst)))...)
		all.Tasks = append(all.Tasks, rig.Must(client.Collect(s.Tasks(ctx, thread.ID, client.OldestFirst)))...)
	}
	return all
}

// expectEachOnce holds that no command took effect twice, and no result arrived twice, in the store or at a provider.
func expectEachOnce(tb testing.TB, history record.State) {
	seen := map[string]bool{}
	once := func(what string) {
		if seen[what] {
			tb.Errorf("twice: %s", what)
		}
		seen[what] = true
	}
	origins, wakes := map[string]record.Origin{}, map[string][]string{}
	for _, run := range history.Runs {
		switch origins[run.ID] = run.Origin; run.Origin {
		case record.OriginUser, record.OriginTask:
			once("a run for " + run.Prompt)
		case record.OriginWake:
			for _, task := range matches(`(?m)^Task (tsk_\w+)`, run.Prompt) {
				wakes[task] = append(wakes[task], run.ID)
			}
		}
	}
	for _, task := range history.Tasks {
		var want []string
		if origins[task.DeliveredTo] == record.OriginWake {
			want = []string{task.DeliveredTo}
		}
		if !slices.Equal(wakes[task.ID], want) || (task.Delivery == record.Delivered) != (origins[task.DeliveredTo] != "") {
			tb.Errorf("%+v is in the wakes %v", task, wakes[task.ID])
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

// expectMetricsAtRest holds that the metrics' own account has not drifted from the store.
func (s *soak) expectMetricsAtRest() {
	for _, sample := range matches(`(?m)^(reeve_(?:requests_pending|requests_stuck_current|wakes_owed|actor_failures_total`+
		`|requests_stuck_total\{reason="orphaned"|actors\{kind="(?:thread|session|run|task)")\S*) `, s.Scrape()) {
		s.AwaitMetric(sample, 0)
	}
}

func (s *soak) expectSmallStore() (size int64) {
	size = rig.Must(os.Stat(filepath.Join(s.Data, "reeve.db"))).Size()
	if bound := storeBase + storePerAct*s.acts.Load(); size > bound {
		s.T.Fatalf("after %d acts the store has %d bytes, and its bound is %d", s.acts.Load(), size, bound)
	}
	return size
}
