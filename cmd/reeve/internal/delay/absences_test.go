package delay

import (
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

func TestAWorkerIsSaidToGoOnceAndIsBackOnlyWithASession(t *testing.T) {
	thread := func(id string, status record.Status, isAway bool) record.State {
		return record.State{Threads: []record.Thread{{Header: record.Header{ID: id, Status: status}, Worker: "big", WorkerAway: isAway}}}
	}
	attached := record.State{Sessions: []record.Session{{Header: record.Header{Thread: "thr_2"}, Worker: "big"}}}
	absences := NewAbsences()
	for i, step := range []struct {
		change record.State
		want   string
	}{
		{thread("thr_1", record.Working, true), "worker big is away: prompts, answers and Stops wait until it is back"},
		{thread("thr_2", record.Working, true), ""},
		{thread("thr_1", record.Stopping, true), "the Stop of thr_1 is not yet delivered"},
		{thread("thr_2", record.Working, false), ""},
		{attached, "worker big is back"},
		{attached, ""},
	} {
		if got := strings.Join(slices.Concat(absences.Take(step.change)), "; "); got != step.want {
			t.Errorf("step %d says %q, want %q", i, got, step.want)
		}
	}
}
