package outcome

import (
	"errors"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
)

// ran returns a run that took the whole of a minute.
func ran(minute int, origin record.Origin, status record.Status, cause record.Cause) record.Run {
	start := time.Date(2000, 1, 1, 0, minute, 0, 0, time.UTC)
	h := record.Header{ID: "run_" + string(origin), Thread: "thr_1", Status: status, Cause: cause, CreatedAt: start, ClosedAt: start.Add(time.Minute)}
	return record.Run{Header: h, Origin: origin, StartedAt: start}
}

func TestOnlyARetryMakesUpForAPromptThatFailed(t *testing.T) {
	wake := ran(1, record.OriginWake, record.Completed, "")
	retry := ran(1, record.OriginRetry, record.Completed, "")
	for _, c := range []struct {
		own, later record.Run
		want       string
	}{
		{ran(0, record.OriginUser, record.Completed, ""), wake, wake.ID},
		{ran(0, record.OriginUser, record.Failed, record.CauseProviderExited), wake, "run_user"},
		{ran(0, record.OriginUser, record.Failed, record.CauseRateLimit), wake, "run_user"},
		{ran(0, record.OriginUser, record.Failed, record.CauseRateLimit), retry, retry.ID},
	} {
		if got := LastWord(c.own, record.State{Runs: []record.Run{c.own, c.later}}); got.ID != c.want {
			t.Errorf("%s (%s) and then %s gives %s", c.own.Status, c.own.Cause, c.later.ID, got.ID)
		}
	}
}

func TestAPromptBehindAPlannedRetryIsNotLeftUndone(t *testing.T) {
	held := record.Run{Header: record.Header{Thread: "thr_1", Status: record.Queued}, HeldBy: record.CauseRateLimit}
	if err := LeftUndone(record.State{Runs: []record.Run{held}}, "thr_1"); !errors.Is(err, exit.CodeHeld) {
		t.Errorf("with no retry, got %v", err)
	}
	retry := held
	retry.ResumesAt = time.Now()
	if err := LeftUndone(record.State{Runs: []record.Run{retry, held}}, "thr_1"); err != nil {
		t.Errorf("with one, got %v", err)
	}
}
