package sim

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
)

// checkCommit holds after every commit, so it holds of whatever a crash could leave.
func (w *world) checkCommit(commit *journal.Commit) {
	w.noteCaps(commit)
	changed := w.disk.written
	var born []*stored
	for _, s := range changed {
		if s.versions[0].seq == w.disk.seq() {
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
		w.checkPlaced(s)
	}
	w.checkOrder(born)
	for _, s := range changed {
		w.checkChange(s, s.at(w.disk.seq()-1))
	}
	for _, piece := range commit.Text {
		item := w.disk.records[piece.Item]
		w.require(item != nil, "text is for an item that is stored", "%s is not, and has %q", piece.Item, piece.Text)
		if item == nil {
			return
		}
		w.checkText(item)
	}
	for _, trust := range commit.Trust {
		given := slices.ContainsFunc(commit.Requests, func(r record.Request) bool {
			return r.Digest == trust.Digest && r.Decision == trust.Decision && r.AnsweredBy == record.ByUser && !r.Once
		})
		w.require(given, "a project's programs load only by consent", "nobody gave %+v", trust)
		w.truth.allowed[trust.Digest] = w.truth.allowed[trust.Digest] || trust.Decision == record.Allow
	}
	if commit.Receipt != nil {
		w.truth.receipts[commit.Receipt.Key] = commit.Receipt.Reply
	}
	for _, s := range w.disk.ofFamily[commit.Family] {
		if s.is(record.KindThread) && s.gone == 0 {
			w.checkThread(w.disk.thread(s.ID))
			w.checkTasks(s)
			w.checkHolds(s)
			w.checkUsage(s)
			w.checkOutcome(s)
			w.checkRetries(s)
			w.checkOutside(s)
		}
	}
	if top := w.disk.records[commit.Family]; top != nil && top.gone == 0 {
		w.checkBudget(top)
		w.checkRunsPaid()
	}
	w.checkNames(commit)
	for _, c := range w.clients {
		w.wake(&c.task)
	}
}

func (w *world) checkBirth(s *stored) {
	switch {
	case s.is(record.KindSession):
		w.checkNotPruned(s)
		w.files.programsAt[s.ID] = w.files.programs
	case s.is(record.KindTask):
		w.checkNotPruned(s)
		w.checkTaskBirth(s)
	case s.is(record.KindRun):
		w.checkRunBirth(s)
	case s.is(record.KindRequest) && s.open():
		if task := w.assignedTo(s.Thread); task != nil {
			told := slices.ContainsFunc(w.disk.thread(task.Thread), func(o *stored) bool {
				notice, _ := o.current.(record.Item)
				return notice.Owner == task.ID && notice.Request == s.ID
			})
			w.require(told, "a parent learns of a blocked child", "it was not told of %s", s)
		}
	}
	maker := w.truth.makerOf(s)
	if maker == nil {
		return
	}
	truth := w.truth.askingOf(s)
	if truth != nil && !s.IsClosed() {
		w.checkWaitsForPerson(s, truth)
	}
	if truth != nil && truth.isMerge {
		w.reach(mergeAsked, true)
		w.require(w.ownerOf(s).is(record.KindRun) && w.ownerOf(s).open(), "a merge is asked for by a running turn", "%s is owned by %s", s, w.ownerOf(s))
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
		w.require(s.Cause == speaker.Cause || speaker.Cause == record.CauseTurnEnded, "what comes from a stopped owner is born closed", "%s has not the cause of %s", s, speaker)
	default:
		w.reach(requestAfterFinish, s.is(record.KindRequest) && owner.is(record.KindSession))
	}
}

// checkOrder holds the records of one commit against their provider's order.
func (w *world) checkOrder(born []*stored) {
	var from *process
	latest := 0
	for _, s := range born {
		if maker := w.truth.makerOf(s); maker != nil && !maker.offWire {
			from = maker.process
			latest = max(latest, maker.order)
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
		w.require(r.Delivered == nil || !*r.Delivered || w.truth.requests[s.label].written, "delivered means written", "%s never reached the provider", s)
	case record.Item:
		w.checkText(s)
		if r.Kind == record.ItemPlan {
			w.require(s.text == usualPlanAsText && slices.Equal(r.Steps, usualPlan.Steps), "a plan is kept as text and as steps", "it is %q, and %+v", s.text, r.Steps)
		}
	case record.Session:
		if r.Worker != "" {
			w.checkSessionAfar(s, before)
		}
	case record.Task:
		w.checkDelivery(s)
	case record.Thread:
		w.checkFamilyRules(r)
		was, _ := before.(record.Thread)
		w.checkWorktree(r, was)
		w.checkArchiving(s, r, was)
		chosen := w.person.awaits(func(o *order) bool {
			update, _ := o.Intent.(record.UpdateThread)
			return update.Conversation != nil && o.Thread == s.ID
		})
		w.require(was.Conversation == "" || r.Conversation == was.Conversation || chosen, "a thread keeps its conversation", "%s has lost it", s)
		w.require(r.Conversation == was.Conversation || w.timeOfRetry(s.ID).IsZero() || !chosen, retryIsAsked, "%s would go on in another conversation", s)
	case record.Run:
		was, _ := before.(record.Run)
		w.checkRunChanges(s, r, was)
		w.checkHoldChange(s, before)
		w.checkRetryChange(s, r, was)
		if before != nil && before.Head().Status == record.Queued && r.Status == record.Running {
			records := w.disk.thread(s.Thread)
			ahead := records[:slices.Index(records, s)]
			passed := slices.ContainsFunc(ahead, func(o *stored) bool { return o.Status == record.Queued && isDue(o) })
			w.reach(heldRunPassed, slices.ContainsFunc(ahead, func(o *stored) bool { return o.asRun.HeldBy != "" }))
			w.checkRunPassesRetry(s, r)
			w.require(!passed || isRetry(s), "queued runs start in order", "%s jumped the queue", s)
			w.require(len(w.owedTo(s.Thread)) == 0, "a wake comes ahead of the queue", "%s started first", s)
		}
		if was.Session == "" && r.Session != "" && r.Origin != record.OriginProvider {
			w.checkPrompted(s, r)
			w.checkPromptPlaced(s)
		}
		w.reach(ownTurnRecorded, before == nil && r.Origin == record.OriginProvider)
	}
}

// outcomeOf is a record less the fields that may change after it has closed.
func outcomeOf(r record.Record) record.Record {
	switch r := r.(type) {
	case record.Run:
		r.Actions = nil
		r.Usage = record.Usage{}
		r.Conversation = ""
		r.Position = ""
		// checkRunChanges lets each of these be set once.
		r.Before = record.Checkpoint{}
		r.After = record.Checkpoint{}
		r.Changes = record.Changes{}
		return r
	case record.Subagent:
		r.Actions = nil
		return r
	case record.Task:
		r.Actions = nil
		r.Delivery = ""
		r.DeliveredTo = ""
		r.WakeError = ""
		r.Changes = record.Changes{}
		return r
	case record.Request:
		r.Delivered = nil
		return r
	case record.Session:
		r.Detached = false // until its worker has heard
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

// checkThread recomputes, from a thread's records, all that should follow from them.
func (w *world) checkThread(records []*stored) {
	var count struct{ sessions, running, queued, subagents, tasks, pending, interrupting, unconfirmed, expecting int }
	holdsWork := map[*stored]bool{}
	for _, s := range records {
		if wakesFor(s) {
			count.queued++
		}
		if s.is(record.KindSession) && s.IsClosed() && s.live {
			count.unconfirmed++
		}
		if !s.open() || s.isQuestion() || s.asRun.HeldBy != "" {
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
			if s.current.(record.Session).Busy {
				count.expecting++
			}
		case s.is(record.KindTask):
			count.tasks++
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
	if count.sessions+count.unconfirmed > 1 || count.running+count.interrupting > 1 {
		w.fail("a thread has one session and one turn", "%s has %+v", records[0], count)
	}

	const derived = "what is derived agrees with the records"
	for _, s := range records {
		if s.is(record.KindRun) || s.is(record.KindSubagent) {
			w.require(s.live == (holdsWork[s] || s.Status == record.Queued), derived, "%s offers Stop: %v", s, s.live)
		}
	}
	thread, status := records[0].asThread, record.Idle
	busy := count.running+count.queued+count.subagents+count.tasks+count.pending+count.expecting > 0
	switch {
	case count.pending > 0:
		status = record.Waiting
	case count.interrupting+count.unconfirmed > 0:
		status = record.Stopping
	case busy:
		status = record.Working
	}
	aside := thread.Settled || !thread.SnoozedUntil.IsZero() || thread.Archived
	if thread.Status != status || busy && aside {
		w.fail(derived, "%s and put aside: %v, but has %+v", records[0], aside, count)
	}
	w.require(cmp.Or(thread.AppliedMode, thread.Mode) == w.modeOf(thread.ID), derived, "%s applies the mode %q", records[0], thread.AppliedMode)

	pending := 0
	for _, s := range records[0].subtree {
		if s.is(record.KindRequest) && s.open() {
			pending++
			w.require(s.Thread != thread.ID || !thread.Settled && !thread.Archived, derived, "%s is left on a thread that is put aside", s)
		}
	}
	w.require(thread.PendingRequests == pending, "a request is counted on every thread above it", "%s counts %d of %d", records[0], thread.PendingRequests, pending)
}
