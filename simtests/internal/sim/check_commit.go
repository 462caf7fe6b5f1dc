package sim

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

// checkCommit holds after every commit, so it holds of whatever a crash could leave.
func (w *world) checkCommit(commit *record.Commit) {
	var changed, born []*stored
	for r := range commit.All() {
		s := w.disk.records[r.Head().ID]
		if changed = append(changed, s); s.versions[0].seq == w.disk.seq() {
			w.label(s)
			born = append(born, s)
		}
		w.mix(s.ID, string(s.Status), string(s.Cause))
	}
	if w.options.Trace && len(changed) > 0 {
		descriptions := make([]string, len(changed))
		for i, s := range changed {
			descriptions[i] = s.String()
		}
		w.tracef("    stored: %s", strings.Join(descriptions, "; "))
	}
	for _, s := range born {
		w.checkBirth(s)
	}
	w.checkOrder(born)
	for _, s := range changed {
		w.checkChange(s, s.at(w.disk.seq()-1))
	}
	for _, piece := range commit.Text {
		w.checkText(w.disk.records[piece.Item])
	}
	w.checkThread(w.disk.thread(commit.Thread))
	for _, c := range w.clients {
		w.wake(&c.task)
	}
}

func (w *world) checkBirth(s *stored) {
	maker := w.truth.makerOf(s)
	if maker == nil {
		return
	}
	speaker := w.disk.records[maker.run]
	if maker.by != nil {
		speaker = w.labelled[maker.by.label]
	}
	if speaker == nil {
		return
	}
	switch before, owner := speaker.at(w.disk.seq()-1), w.ownerOf(s); {
	case !speaker.IsClosed():
		w.require(owner == speaker, "what an agent makes is its own", "%s made %s, whose owner is %s", speaker, s, owner)
	case before != nil && (cutOff(before.Head()) || before.Head().Status == record.Interrupted):
		w.reach(lateRequest, s.is(record.KindRequest))
		w.reach(lateSubagent, s.is(record.KindSubagent))
		w.require(cutOff(s.Header) || s.Cause == record.CauseTurnEnded, "what comes from a stopped owner is born closed", "%s came from %s", s, speaker)
	default:
		w.reach(requestAfterFinish, s.is(record.KindRequest) && owner.is(record.KindSession))
	}
}

// checkOrder holds the records of one commit against their provider's order.
func (w *world) checkOrder(born []*stored) {
	var from *process
	latest := 0
	for _, s := range born {
		if maker := w.truth.makerOf(s); maker != nil {
			from, latest = maker.process, max(latest, maker.order)
			w.require(maker.order > w.truth.committed[from], "events are stored once, in the provider's order", "%s came late", s)
		}
	}
	if from != nil {
		w.truth.committed[from] = latest
	}
}

func (w *world) checkChange(s *stored, before record.Record) {
	w.require(s.gone == 0, "a deleted thread stays deleted", "%s was written", s)
	switch {
	case before != nil && before.Head().IsClosed():
		w.require(reflect.DeepEqual(outcomeOf(before), outcomeOf(s.current)), "a closed record never changes its outcome",
			"%s was %s (%s)", s, before.Head().Status, before.Head().Cause)
	case s.IsClosed():
		w.checkClosing(s)
	}
	switch r := s.current.(type) {
	case record.Request:
		truth := w.truth.requests[s.label]
		w.require(r.Delivered == nil || !*r.Delivered || truth.reply == string(r.Decision), "delivered means written", "%s never reached the provider", s)
	case record.Item:
		w.checkText(s)
	case record.Run:
		if before != nil && before.Head().Status == record.Queued && r.Status == record.Running {
			records := w.disk.thread(s.Thread)
			passed := slices.ContainsFunc(records[:slices.Index(records, s)], func(o *stored) bool { return o.Status == record.Queued })
			w.require(!passed, "queued runs start in order", "%s jumped the queue", s)
		}
		w.reach(ownTurnRecorded, before == nil && r.Origin == record.OriginProvider)
	}
}

// outcomeOf is a record less the fields that may change after it has closed.
func outcomeOf(r record.Record) record.Record {
	switch r := r.(type) {
	case record.Run:
		r.Actions = nil
		return r
	case record.Subagent:
		r.Actions = nil
		return r
	case record.Request:
		r.Delivered = nil
		return r
	}
	return r
}

func (w *world) checkText(s *stored) {
	item := s.current.(record.Item)
	w.require(item.Size == len(s.text) && strings.HasPrefix(s.text, item.Text), "an item agrees with its text", "%s has %d of %d bytes", s, item.Size, len(s.text))
	if speech := w.truth.speeches[s.label]; speech != nil {
		w.require(strings.HasPrefix(speech.text, s.text), "text is neither lost nor repeated", "%s has %.60q of %.60q", s, s.text, speech.text)
	}
}

// checkClosing asks for the reason why a record has just closed: nothing ends what is not its own.
func (w *world) checkClosing(s *stored) {
	const check = "nothing closes without its reason"
	owner := w.ownerOf(s)
	fenced := s.versions[0].seq == w.disk.seq() && owner != nil && owner.IsClosed()
	switch r := s.current.(type) {
	case record.Request:
		w.checkRequestClosing(s, r, owner)
		return
	case record.Item:
		if speech := w.truth.speeches[s.label]; speech != nil && s.Status == record.Done && owner.Cause == "" {
			w.require(s.text == speech.text, "text is neither lost nor repeated", "%s has %d of %d bytes", s, len(s.text), len(speech.text))
		}
		return
	case record.Session:
		w.checkDeadline(s)
	case record.Run:
		result := ""
		for _, other := range w.disk.thread(s.Thread) {
			if item, _ := other.current.(record.Item); item.Owner == s.ID && item.Kind == record.ItemMessage && item.Size > 0 {
				result = item.Text
			}
		}
		w.require(r.Result == result, "a run's result is its last message", "%s has %.40q, not %.40q", s, r.Result, result)
		if ended, told := w.truth.turnsEnded[s.ID]; !cutOff(s.Header) && r.Origin != record.OriginProvider {
			w.require(told && ended == s.Status, check, "%s, though its provider said %q", s, ended)
		}
	case record.Subagent:
		if !cutOff(s.Header) && !fenced {
			w.require(!w.truth.subagents[s.label].working, check, "%s, though it is working", s)
		}
		w.reach(staleByProbe, s.Cause == record.CauseStale && s.Status == record.Completed)
		w.reach(staleByTimeout, s.Cause == record.CauseStale && s.Status != record.Completed)
	}
	ownerWent := owner != nil && cutOff(owner.Header) || fenced || w.closedWith(s)
	switch s.Cause {
	case record.CauseStopped:
		w.require(ownerWent || w.wasStopped(s) || s.is(record.KindSession) && w.disobeyed(s), check, "nobody stopped %s", s)
	case record.CauseIdle, record.CauseReplaced:
		w.require(s.is(record.KindSession), "only an idle session is reaped or replaced", "it took %s", s)
		w.reach(sessionReaped, s.Cause == record.CauseIdle)
		w.reach(sessionReplaced, s.Cause == record.CauseReplaced)
	case record.CauseActorFailed:
		w.require(w.daemon.disturbed, check, "%s, though nothing panicked", s)
		w.reach(runStrikesOut, s.is(record.KindRun) && owner == nil)
	case record.CauseTimeout:
		run, _ := s.current.(record.Run)
		w.reach(runTimedOut, run.TimeoutSeconds > 0)
		w.require(ownerWent || run.TimeoutSeconds > 0 && s.ClosedAt.Sub(run.StartedAt).Seconds() >= float64(run.TimeoutSeconds), check, "%s early", s)
	default:
	}
}

// checkDeadline holds that a session which was closed for taking too long had its whole time.
func (w *world) checkDeadline(session *stored) {
	var (
		since    = session.CreatedAt // when it last had a run, a subagent or a request
		lastStop time.Time
		wanted   bool // its slot
		before   = session.at(w.disk.seq() - 1).Head().Status
	)
	for _, s := range w.disk.all {
		wanted = wanted || s.Thread != session.Thread && s.Status == record.Queued && s.open()
		if s.Thread == session.Thread && s != session && !s.is(record.KindItem) && w.within(s, session.ID) && s.ClosedAt.After(s.CreatedAt) && s.ClosedAt.Before(session.ClosedAt) {
			if s.ClosedAt.After(since) {
				since = s.ClosedAt
			}
			if s.is(record.KindRun) {
				lastStop = s.ClosedAt
			}
		}
	}
	hadItsTime := true
	switch {
	case session.Cause == record.CauseIdle:
		hadItsTime = wanted || session.ClosedAt.Sub(since) >= w.limits.IdleTimeout
	case session.Cause == record.CauseStopped && before == record.Interrupting:
		hadItsTime = w.wasStopped(session) || session.ClosedAt.Sub(lastStop) >= w.limits.InterruptGrace
	}
	w.require(hadItsTime, "no deadline comes early", "%s", session)
}

// closedWith reports whether something above a record was cut off in the same commit.
func (w *world) closedWith(s *stored) bool {
	for above := w.ownerOf(s); above != nil; above = w.ownerOf(above) {
		if cutOff(above.Header) && above.ClosedAt.Equal(s.ClosedAt) {
			return true
		}
	}
	return false
}

func (w *world) wasStopped(s *stored) bool {
	return w.person.gave(func(o *order) bool {
		if o.replied {
			return false // its commit came before its reply, and so before this one
		}
		switch intent := o.Intent.(type) {
		case record.Stop:
			return w.within(s, intent.ID)
		case record.UpdateThread:
			return o.Thread == s.Thread && intent.Archived != nil && *intent.Archived
		}
		return false
	})
}

// disobeyed reports whether a session's provider had a Stop to confirm, which is when the ladder may end it.
func (w *world) disobeyed(session *stored) bool {
	disobeyed := session.at(w.disk.seq()-1).Head().Status == record.Interrupting ||
		slices.ContainsFunc(w.disk.ofThread[session.Thread], func(s *stored) bool {
			return s.is(record.KindSubagent) && s.Cause != "" && w.within(s, session.ID)
		})
	w.reach(ladderKills, disobeyed)
	return disobeyed
}

// modeAllows is what each mode decides, as the manual's table has it.
var modeAllows = map[record.Mode]map[record.RequestKind]record.Decision{
	record.ModeReadOnly: {record.RequestCommand: record.Deny, record.RequestFileChange: record.Deny, record.RequestTool: record.Deny},
	record.ModeEdits:    {record.RequestFileChange: record.Allow},
	record.ModeFull:     {record.RequestCommand: record.Allow, record.RequestFileChange: record.Allow, record.RequestTool: record.Allow},
}

func (w *world) checkRequestClosing(s *stored, r record.Request, owner *stored) {
	const consent = "only a person's answer or the mode decides"
	switch {
	case r.AnsweredBy == record.ByMode:
		mode := w.disk.records[s.Thread].current.(record.Thread).Mode
		w.require(modeAllows[mode][r.Kind] == r.Decision, consent, "%s, a %s, in mode %s", s, r.Kind, mode)
	case r.Status == record.Answered:
		w.require(w.person.gave(func(o *order) bool {
			answer, _ := o.Intent.(record.Answer)
			return !o.replied && answer.Request == s.ID && reflect.DeepEqual(answer.Verdict, r.Verdict)
		}), consent, "nobody gave %s", s)
		w.require(r.Decision == record.Deny || reflect.DeepEqual(r.Verdict, fittingAllow(r.Kind)), "an answer fits its request", "%s took %+v", s, r.Verdict)
	case r.Cause == record.CauseProviderWithdrew:
		w.require(w.truth.requests[s.label].withdrawn, "only its own owner's end withdraws a request", "%s, which its provider still wants", s)
	default:
		w.require(owner.IsClosed(), "only its own owner's end withdraws a request", "%s, though its owner is %s", s, owner)
		w.require(r.Cause != record.CauseIdle && r.Cause != record.CauseReplaced, "only an idle session is reaped or replaced", "it took %s", s)
	}
}

// checkThread recomputes, from a thread's records, all that should follow from them.
func (w *world) checkThread(records []*stored) {
	if len(records) == 0 {
		return
	}
	var count struct{ sessions, running, queued, subagents, pending, interrupting int }
	holdsWork := map[*stored]bool{}
	for _, s := range records {
		if !s.open() {
			continue
		}
		owner := w.ownerOf(s)
		switch {
		case s.Status == record.Queued:
			count.queued++
		case s.is(record.KindSession):
			count.sessions++
			if s.Status == record.Interrupting {
				count.interrupting++
			}
		case s.is(record.KindRun):
			count.running++
		case s.is(record.KindSubagent):
			count.subagents++
		case s.is(record.KindRequest):
			count.pending++
			w.reach(requestOutlivesTurn, owner.is(record.KindSubagent) && w.ownerOf(owner).IsClosed())
			fallthrough
		default:
			w.require(!owner.IsClosed(), "nothing outlives its owner", "%s is left under %s", s, owner)
		}
		for above := s; above != nil; above = w.ownerOf(above) {
			holdsWork[above] = true
			w.require(!cutOff(above.Header), "nothing outlives its owner", "%s is left under %s", s, above)
		}
	}
	w.require(count.sessions <= 1 && count.running+count.interrupting <= 1, "a thread has one session and one turn", "%s has %+v", records[0], count)

	const derived = "what is derived agrees with the records"
	for _, s := range records {
		if s.is(record.KindRun) || s.is(record.KindSubagent) {
			w.require(s.current.Live() == holdsWork[s], derived, "%s offers Stop: %v", s, s.current.Live())
		}
	}
	thread, status := records[0].current.(record.Thread), record.Idle
	busy := count.running+count.queued+count.subagents+count.pending > 0
	switch {
	case count.pending > 0:
		status = record.Waiting
	case count.interrupting > 0:
		status = record.Stopping
	case busy:
		status = record.Working
	}
	aside := thread.Settled || !thread.SnoozedUntil.IsZero() || thread.Archived
	w.require(thread.Status == status && thread.PendingRequests == count.pending && (!busy || !aside), derived,
		"%s with %d pending and put aside: %v, but has %+v", records[0], thread.PendingRequests, aside, count)
}
