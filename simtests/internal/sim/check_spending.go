package sim

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/record"
)

// These checks follow each report of spending from its provider into the store.

const countedOnce = "what is spent is counted exactly once"

func addUsage(sum *record.Usage, more record.Usage) {
	sum.InputTokens += more.InputTokens
	sum.CachedInputTokens += more.CachedInputTokens
	sum.OutputTokens += more.OutputTokens
	sum.CostUSD += more.CostUSD
}

func tokensIn(u record.Usage) int64 { return u.InputTokens + u.OutputTokens }

// checkReportsSent holds a batch that is sent for the first time against the reports that its shim has read.
func (w *world) checkReportsSent(p *process, batch link.Batch) {
	for _, event := range batch.Events {
		usage, endsTurn := usageIn(event.Fact)
		if usage == (record.Usage{}) {
			continue
		}
		next := slices.IndexFunc(p.reports, func(r report) bool { return r.batch == 0 })
		expected := next >= 0 && p.reports[next].Usage == usage
		w.require(expected, countedOnce, "%s sent %+v", p.launch.Session, usage)
		if expected {
			p.reports[next] = report{Usage: usage, batch: batch.Number, from: event.From, endsTurn: endsTurn}
		}
	}
}

// checkSpent holds of every commit, before its records are applied. Only a thread's latest session is heard.
func (w *world) checkSpent(commit *journal.Commit) {
	w.truth.countedNow = nil
	for _, spent := range commit.Spent {
		session := w.lastSession(spent.Thread)
		p := w.processNamed(session.ID)
		expected := p != nil && p.counted < len(p.reports) && p.reports[p.counted].Usage == spent.Usage
		w.require(expected && spent.Provider == p.launch.Provider, countedOnce, "nobody reported %+v", spent)
		if w.failed() {
			return
		}
		w.reach(spentAsSessionEnds, session.IsClosed())
		w.reach(spentInGap, w.disk.log[session.versions[0].seq-1].epoch != w.disk.epoch)
		w.truth.countedNow = append(w.truth.countedNow, p.reports[p.counted])
		p.counted++
		addUsage(&w.disk.records[spent.Thread].spent, spent.Usage)
	}
	for _, change := range commit.Notes {
		if p := w.processNamed(change.Session); p != nil && change.Progress != nil {
			w.require(p.counted == p.reportsUpTo(change.Progress.Cursor), countedOnce, "%d reports of %s are stored with batch %d", p.counted, change.Session, change.Progress.Cursor)
		}
	}
}

func (p *process) reportsUpTo(batch uint64) (count int) {
	for count < len(p.reports) && p.reports[count].batch != 0 && p.reports[count].batch <= batch {
		count++
	}
	return count
}

// checkAcknowledged also covers a session that has closed, and so has no cursor in the store.
func (w *world) checkAcknowledged(p *process, ack link.Ack) {
	w.require(p.counted >= p.reportsUpTo(ack.Cursor), countedOnce, "batch %d of %s was acknowledged, and not counted", ack.Cursor, p.launch.Session)
}

// checkUsage holds of a thread after every commit.
func (w *world) checkUsage(s *stored) {
	var delegated, ofRuns record.Usage
	for _, o := range s.subtree {
		if o.is(record.KindThread) && o != s {
			addUsage(&delegated, o.spent)
		} else if o.Thread == s.ID && o.is(record.KindRun) {
			addUsage(&ofRuns, o.asRun.Usage)
		}
	}
	thread := s.asThread
	w.require(thread.Usage == s.spent, countedOnce, "%s has %+v of %+v", s, &thread.Usage, &s.spent)
	if thread.DelegatedUsage != delegated {
		w.fail(countedOnce, "%s has %+v of %+v from beneath", s, thread.DelegatedUsage, delegated)
	}
	if tokensIn(ofRuns) > tokensIn(s.spent) {
		w.fail(countedOnce, "the runs of %s have %+v of %+v", s, ofRuns, s.spent)
	}
}

// checkRunsPaid holds that what the latest commit has counted is also its run's, if that is certain to be remembered.
func (w *world) checkRunsPaid() {
	for _, r := range w.truth.countedNow {
		s := w.disk.records[r.from.Run]
		if s == nil || !s.open() && !r.endsTurn {
			continue
		}
		run := s.current.(record.Run)
		was, _ := w.before(s).(record.Run)
		w.reach(spentAfterStop, was.Cause == record.CauseStopped)
		w.require(tokensIn(run.Usage)-tokensIn(was.Usage) >= tokensIn(r.Usage), countedOnce, "%s lacks %+v", s, r.Usage)
		if r.endsTurn && w.closedNow(s) {
			w.reach(lastWordReachesBudget, w.isOverBudget(s.Thread))
			w.require(s.Cause != record.CauseBudget, keepsOutcome, "%s had ended", s)
		}
	}
}

// checkGauges holds of an open session once all is quiet.
func (w *world) checkGauges(p *process) {
	const check = "context and rate limit are as the provider last said"
	s, a := w.disk.records[p.launch.Thread], p.agent
	thread := s.asThread
	w.require(p.counted == len(p.reports), countedOnce, "%s has %d of %d reports", s, p.counted, len(p.reports))
	w.require(a.context.Size == 0 || thread.Context == a.context, check, "%s has %+v, not %+v", s, &thread.Context, &a.context)
	w.require(a.resets.IsZero() || thread.RateLimit.ResetsAt.Equal(a.resets), check, "%s has %+v, not %s", s, &thread.RateLimit, &a.resets)
}
