package persistence

import (
	"slices"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

func TestLiveWorkLeavesOutThoseWithOnlyHistory(t *testing.T) {
	s, _ := open(t)
	outside := thread("thr_c")
	outside.Outside = record.OutsideTerminal
	stop := []record.Action{record.ActionStop}
	save(t, s, outside)
	save(t, s, thread("thr_b"), record.Run{Header: in("thr_b", "run_over")})
	save(t, s, thread("thr_a"), record.Run{Header: in("thr_a", "run_1"), Actions: stop}, record.Run{Header: in("thr_a", "run_2"), Actions: stop})
	var got []string
	live := must(s.LiveWork())
	for _, t := range live.Threads {
		got = append(got, t.ID)
	}
	for _, r := range live.Runs {
		got = append(got, r.ID)
	}
	if !slices.Equal(got, []string{"thr_c", "thr_a", "run_1", "run_2"}) {
		t.Errorf("got %v", got)
	}
}

func TestThreadsAfterVisitsEachOnce(t *testing.T) {
	s, _ := open(t)
	var got []string
	var place uint64
	for _, changed := range []string{"thr_b", "thr_a", "thr_b", "thr_c"} {
		save(t, s, thread(changed))
		place = must(s.ThreadsAfter(place, func(t record.Thread) { got = append(got, t.ID) }))
	}
	if !slices.Equal(got, []string{"thr_b", "thr_a", "thr_c"}) {
		t.Errorf("got %v", got)
	}
}
