package metrics

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
)

type fixture struct {
	*Metrics
	t   *testing.T
	now time.Time
}

func newFixture(t *testing.T, live ...record.Record) *fixture {
	f := &fixture{t: t, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
	f.Metrics = New(Config{
		StuckAfter: time.Minute, InterruptGrace: time.Second, Now: func() time.Time { return f.now },
	}, commitOf(live...).State)
	return f
}

func commitOf(records ...record.Record) *journal.Commit {
	var commit journal.Commit
	for _, r := range records {
		commit.Add(r)
	}
	return &commit
}

func (f *fixture) commit(records ...record.Record) {
	f.Committing(commitOf(records...))
	f.Committed(commitOf(records...))
}

func (f *fixture) ask(id string) record.Request {
	r := record.Request{Header: record.Header{ID: id, Thread: "thr_a", Status: record.Pending, CreatedAt: f.now}, Blocking: true}
	f.commit(r)
	return r
}

func (f *fixture) answered(r record.Request, delivered bool) record.Request {
	r.Status = record.Answered
	r.ClosedAt = f.now
	r.Delivered = &delivered
	return r
}

// expect takes the counts in the order of reasons.
func (f *fixture) expect(when, current, total string) {
	f.t.Helper()
	f.Refresh()
	var now, ever []float64
	for _, reason := range reasons {
		now = append(now, testutil.ToFloat64(f.stuckNow.WithLabelValues(reason)))
		ever = append(ever, testutil.ToFloat64(f.stuckEver.WithLabelValues(reason)))
	}
	if fmt.Sprint(now) != current || fmt.Sprint(ever) != total {
		f.t.Errorf("%s: %v now and %v ever, want %s and %s", when, now, ever, current, total)
	}
}

func TestEachRequestCountsOnceForEachReason(t *testing.T) {
	f := newFixture(t, record.Request{Header: record.Header{ID: "req_question"}})
	seen, unseen := f.ask("req_seen"), f.ask("req_unseen")
	f.Sent(seen.ID)
	f.now = f.now.Add(time.Minute)
	f.expect("at the limit", "[0 0 0 0]", "[0 0 0 0]")
	f.now = f.now.Add(time.Second)
	f.expect("past it", "[2 1 0 0]", "[2 1 0 0]")
	f.Sent(unseen.ID)
	f.Orphaned(seen)
	f.commit(f.answered(unseen, false))
	f.now = f.now.Add(2 * time.Second)
	f.expect("with an answer unwritten", "[1 0 1 1]", "[2 1 1 1]")
	f.commit(f.answered(unseen, true), f.answered(seen, false), record.Session{Header: record.Header{Thread: "thr_a", ClosedAt: f.now}})
	f.now = f.now.Add(time.Hour)
	f.expect("once the session is gone", "[0 0 0 0]", "[2 1 1 1]")
	if closed := testutil.ToFloat64(f.closed.WithLabelValues("answered", "")); closed != 2 || len(f.requests)+len(f.sent) != 2 {
		t.Errorf("%v were answered, and it still keeps %v and %v", closed, f.requests, f.sent)
	}
}

func TestWhatHappensBetweenTwoLooksIsNeitherMissedNorInvented(t *testing.T) {
	f := newFixture(t)
	early := record.Request{Header: record.Header{ID: "req_early", CreatedAt: f.now}, Blocking: true}
	f.Committing(commitOf(early))
	f.Sent(early.ID)
	f.Committed(commitOf(early))
	f.now = f.now.Add(time.Hour)
	f.commit(f.answered(early, false))
	f.AnswerMoot(early.ID)
	f.now = f.now.Add(time.Hour)
	f.expect("afterwards", "[0 0 0 0]", "[1 0 0 0]")
}

func TestNothingIsKeptOfAThreadThatIsDeletedWithItsSessionOpen(t *testing.T) {
	f := newFixture(t, record.Session{Header: record.Header{ID: "ses_a", Thread: "thr_a", Status: record.Ready}})
	f.ask("req_a")
	before := f.LiveRecords()
	deletion := commitOf()
	deletion.Deleted = []string{"thr_a"}
	f.Committing(deletion)
	f.Committed(deletion)
	if after := f.LiveRecords(); before != 2 || after != 0 {
		t.Errorf("%d records were live, and then %d", before, after)
	}
}

func TestAStalledCommitShowsUntilItIsDurable(t *testing.T) {
	f := newFixture(t)
	f.Committing(commitOf())
	f.now = f.now.Add(time.Minute)
	f.Committing(commitOf())
	for _, want := range []time.Duration{time.Minute, 0} {
		if got := f.Stalled(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		const name = "reeve_commit_oldest_age_seconds"
		scrape := fmt.Sprintf("# HELP %s How long the oldest change that is not yet durable has waited, or zero.\n# TYPE %[1]s gauge\n%[1]s %v\n", name, want.Seconds())
		if err := testutil.CollectAndCompare(f, strings.NewReader(scrape), name); err != nil {
			t.Error(err)
		}
		f.Committed(commitOf())
	}
}

func TestTheSeriesFollowPrometheusConventions(t *testing.T) {
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(newFixture(t).Metrics)
	if problems, err := testutil.GatherAndLint(registry); err != nil || len(problems) > 0 {
		t.Error(problems, err)
	}
}
