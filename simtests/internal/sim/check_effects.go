package sim

import (
	"errors"
	"reflect"
	"slices"
	"unsafe"

	"github.com/reeve-runtime/reeve/actors"
	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// These checks stand wherever something leaves the daemon: for a provider, a person or a client.

const durableFirst = "nothing is seen before it is durable"

func (w *world) checkLaunch(launch actors.Launch) {
	w.require(w.disk.records[launch.Session] != nil, durableFirst, "%s was launched", launch.Session)
	if session := w.disk.records[launch.Session]; session != nil {
		thread := w.disk.records[launch.Thread].at(session.versions[0].seq).(record.Thread)
		w.require(launch.Model == thread.Model && launch.Effort == thread.Effort && launch.Conversation == thread.Conversation, "a provider is started as its thread says", "%+v for %+v", launch, thread)
		w.checkSetupLaunch(launch, thread)
		w.checkForkLaunch(launch)
		w.checkTrust(launch, session)
		w.checkConfinement(launch, session)
	}
}

func (w *world) checkTold(p *process, command sent) {
	// The subject must be stored as the command implies, unless its thread has been deleted.
	backedBy := func(what string, s *stored, agrees func(*stored) bool) {
		deleted := w.disk.thread(p.launch.Thread) == nil
		w.mix(what)
		if s != nil {
			w.tracef("    told the provider: %s %s", what, s.label)
		}
		w.require(deleted || s != nil && agrees(s), durableFirst, "the provider was told %q of %v", what, s)
	}
	repliesTo := func(r *asking) *stored {
		w.require(r != nil, "a reply is for a request of that process", "%+v", command.Command)
		if r == nil {
			return nil
		}
		r.told++
		w.require(r.told == 1, "a request gets one reply", "%s got %d", r.label, r.told)
		return w.labelled[r.label]
	}
	switch c := command.Command.(type) {
	case provider.Prompt:
		backedBy("prompt", w.disk.records[c.Run], func(s *stored) bool { return s.Status != record.Queued })
		if s := w.disk.records[c.Run]; s != nil {
			w.checkPreface(p, s, c)
			w.checkAttachments(s, c)
			w.checkPromptWaited(p, s)
		}
		w.require(!p.codec.prompted[p.codec.turn], "a run starts only once the last has ended", "%s came during %s", c.Text, w.name(p.codec.turn))
	case provider.Steer:
		backedBy("steer", w.disk.records[c.Item], func(*stored) bool { return true })
	case provider.Interrupt:
		backedBy("interrupt", w.disk.records[c.Run], (*stored).IsClosed)
		current := p.codec.turn
		mine := current == "" || current == c.Run || !p.codec.prompted[current] && !p.codec.prompted[c.Run]
		w.require(mine, "an interrupt touches no other run", "the one for %s would hit %s", w.name(c.Run), w.name(current))
	case provider.StopSubagent:
		hit := p.agent.announced[c.Ref]
		hit.stopped = true
		restarted := slices.ContainsFunc(p.agent.subagents, func(s *subagent) bool { return s.ref == c.Ref && s.order < hit.order })
		s := w.labelled[hit.label]
		w.require(!restarted || s != nil && s.IsClosed() || w.disk.thread(p.launch.Thread) == nil, "a Stop touches no later start of a subagent", "it would hit %s", hit.label)
		backedBy("stop", s, (*stored).IsClosed)
	case provider.Answer:
		backedBy(string(c.Decision), repliesTo(command.request), func(s *stored) bool {
			verdict := s.asRequest.Verdict
			verdict.Decision = either(verdict.Decision == record.AllowSession, record.Allow, verdict.Decision) // a provider keeps no grant
			return reflect.DeepEqual(verdict, c.Verdict)
		})
	case provider.Cancel:
		s := repliesTo(command.request)
		backedBy("cancel", s, func(s *stored) bool { return s.Status == record.Withdrawn })
		if s != nil && cutOff(s.Header) && w.ownerOf(s).ID == p.codec.turn {
			w.require(p.codec.interrupted[p.codec.turn], "the interrupt comes before the cancels", "%s was cancelled first", s)
		}
	}
}

// checkReply holds what a person is told against what is stored at that moment.
func (w *world) checkReply(o *order) {
	w.checkOffer(o)
	w.checkExpiry(o)
	target := w.disk.records[o.reply.ID]
	answer, isAnswer := o.Intent.(command.Answer)
	stop, isStop := o.Intent.(command.Stop)
	if errors.Is(o.err, record.RequestClosed) {
		target = w.disk.records[answer.Request]
		w.require(target.IsClosed(), durableFirst, "an answer was refused, though %s", target)
		w.reach(answerLosesToAnswer, target.Status == record.Answered && target.at(o.seq).Live())
		w.reach(answerLosesToStop, target.Cause == record.CauseStopped && target.at(o.seq).Live())
	}
	w.require(!errors.Is(o.err, record.Unavailable) || o.daemon.closing || o.daemon.drains > 0 || o.daemon.leaving || o.daemon.disturbed || o.daemon.mayFail || o.Caller.Session != "" || w.meetsDrain(o), "a healthy daemon serves", "%v", o.err)
	w.checkPlacementReply(o)
	w.checkCall(o)
	if o.Caller.Daemon {
		w.checkReport(o)
	}
	if o.Caller.Outside {
		w.checkOutsidersCall(o)
	}
	if o.Thread == "" {
		w.checkRuleReply(o)
		return
	}
	if o.err != nil {
		return
	}
	w.checkRead(o)
	if o.Intent == (command.HandOff{}) {
		w.checkHandOffReply(o)
		return
	}
	w.require(target != nil, durableFirst, "%T was acknowledged", o.Intent)
	if target == nil {
		return
	}
	w.require(o.Idempotency.Key == "" || o.Caller.Session != "" && !o.reply.Created || w.truth.receipts[o.Idempotency.Key] == o.reply, durableFirst, "the key of %s is not stored", target)
	switch {
	case isAnswer:
		rival := w.person.gave(func(other *order) bool {
			return other != o && other.replied && other.err == nil && other.reply == o.reply
		})
		w.require(!rival, "one answer wins", "two were accepted for %s", target)
		w.require(target.asRequest.Decision == answer.Decision, durableFirst, "%s was acknowledged, though %s", answer.Decision, target)
	case isStop && stop.ID == target.ID:
		w.reach(stopOnFinishedRun, target.IsClosed() && !cutOff(target.Header) && target.at(o.seq) != nil && target.at(o.seq).Live() && target.at(o.seq).Head().IsClosed())
		w.checkStopReached(o, target)
	}
}

// checkStopReached holds that nothing is left of what was beneath a Stop's target when it was given.
func (w *world) checkStopReached(o *order, target *stored) {
	for _, s := range w.disk.within(o.Thread) {
		// What a task takes with it can change while a Stop is on its way, unless nothing races that.
		beneath := w.within(s, target.ID) || o.alone && w.reached(s, o.seq, func(above *stored) bool { return above == target })
		ofNoTask := s.isQuestion() && w.assignedAt(s.Thread, o.seq) == nil && w.assignedAt(s.Thread, w.disk.seq()) == nil
		beneath = beneath || ofNoTask && target.is(record.KindThread) || o.Intent.(command.Stop).All
		if s.gone == 0 && s.at(o.seq) != nil && beneath {
			w.require(!s.open(), "Stop ends all beneath it", "%s is left after stopping %s", s, target)
			w.require(!s.is(record.KindTask) || !s.live, "Stop wakes nobody", "%s after stopping %s", s, target)
		}
	}
	if o.alone && target.is(record.KindThread) {
		w.checkStopQuieted(target)
	}
	// Only a subagent is stopped in order to let its task end.
	for _, s := range w.disk.ofFamily[o.Family] {
		if task := s.asTask; o.alone && !target.is(record.KindSubagent) && task.IsClosed() && s.at(o.seq) != nil && !s.at(o.seq).Head().IsClosed() {
			w.require(task.Delivery == record.Dropped, "Stop wakes nobody", "%s after stopping %s", s, target)
		}
	}
}

// checkCall holds the outcome of an agent's call against its session, and against the limits.
func (w *world) checkCall(o *order) {
	if session := w.disk.records[o.Caller.Session]; session != nil && session.gone == 0 {
		w.reach(lateCall, errors.Is(o.err, record.Unauthorized))
		w.require(o.err != nil || !session.at(o.seq).Head().IsClosed(), "a token dies with its session", "%T came from %s", o.Intent, session)
		w.require(!errors.Is(o.err, record.Unauthorized) || session.IsClosed(), "a token dies with its session", "%T was refused, though %s", o.Intent, session)
	}
	if run := w.disk.records[o.Caller.Run]; run != nil && run.at(o.seq) != nil && cutOff(run.at(o.seq).Head()) {
		w.reach(callFenced, errors.Is(o.err, record.Unavailable))
		w.require(o.err != nil, "a stopped turn's call does nothing", "%T came from %s", o.Intent, run)
	}
	if _, delegates := o.Intent.(record.Delegate); delegates {
		depth := 0
		for above := o.Thread; above != ""; above = w.disk.parentOf(above) {
			depth++
		}
		full := errors.Is(o.err, record.LimitReached) && depth <= w.limits.MaxTaskDepth && !w.isOverBudget(o.Thread)
		w.reach(slotsRefuseTask, full)
		if machine, _ := w.targetOf(o); full && o.alone {
			w.require(w.slotsNeeded(machine) >= w.daemon.known.of(machine).Slots, "no slot is leaked", "a task was refused, with %d in use", w.slotsNeeded(machine))
		}
	}
}

// checkOffer holds the outcome of a command that nothing raced against the actions that were on offer.
func (w *world) checkOffer(o *order) {
	thread := w.disk.records[o.Thread]
	// checkCall and checkOutsidersCall judge those.
	deadCaller := o.Caller.Session != "" && errors.Is(o.err, record.Unauthorized) || o.Caller.Outside && errors.Is(o.err, record.Forbidden)
	if !o.alone || thread == nil || thread.at(o.seq) == nil || deadCaller || errors.Is(o.err, record.Unavailable) {
		return
	}
	var action record.Action
	offered := thread.at(o.seq).(record.Thread).Actions
	worked := o.err == nil && w.disk.seq() > o.seq
	switch intent := o.Intent.(type) {
	case record.Send:
		action = record.ActionSend
		if intent.Steer {
			action = record.ActionSteer
			worked = worked && !o.reply.Created
		}
	case command.Stop:
		action = record.ActionStop
		if intent.ID != o.Thread && w.disk.records[intent.ID].at(o.seq).Live() {
			offered = []record.Action{action}
		} else if intent.ID != o.Thread {
			offered = nil
		}
		if intent.All && slices.Contains(offered, record.ActionStopAll) {
			action = record.ActionStopAll
		}
	case command.Instruct:
		action = record.ActionSend
	case record.Compact:
		action = record.ActionSend
		offered = either(thread.at(o.seq).(record.Thread).Conversation == "", nil, offered)
	case command.TakeBack:
		action = record.ActionTakeBack
	case command.Resume:
		action = record.ActionResume
	case command.DeleteThread:
		action = either(intent.UnusedSince.IsZero() || worked, record.ActionDelete, "") // checkExpiry judges its age
	case record.UpdateThread:
		switch {
		case intent.Archived != nil && *intent.Archived:
			action = record.ActionArchive
		case intent.Settled != nil && *intent.Settled:
			action = record.ActionSettle
		case intent.SnoozedUntil != nil && !intent.SnoozedUntil.IsZero():
			action = record.ActionSnooze
		}
	}
	// No record shows that its worker has been removed, which may be undone at any time.
	isBarred := errors.Is(o.err, record.Unsupported) && w.daemon.known.of(w.machineOf(o.Thread)).removed
	w.require(action == "" || isBarred || slices.Contains(offered, action) == worked, "offered means accepted", "%s was %s, with %v on offer", action, o.outcome(), offered)
	w.require(o.err == nil || w.disk.seq() == o.seq, "a refusal changes nothing", "%T was %s", o.Intent, o.outcome())
}

// checkView holds all that a client shows against the store as it was at the client's cursor.
func (w *world) checkView(c *streamClient) {
	const check = "a client's view equals the store at its cursor"
	for i, s := range w.disk.within(c.thread) {
		if i == len(c.compared) {
			c.compared = append(c.compared, comparison{})
		}
		switch shown, want := c.view.Get(s.ID), s.at(c.seq); {
		case isSameCopy(shown, c.compared[i].shown) && isSameCopy(want, c.compared[i].want):
		case shown == nil && want != nil && promised(want, c.thread):
			w.fail(check, "%s does not show %s", c.label, s)
		case shown != nil && (want == nil || !alike(shown, want)):
			w.fail(check, "%s shows %+v, not %+v", c.label, shown, want)
		default:
			c.compared[i] = comparison{shown, want}
		}
	}
}

// comparison is a client's record and the store's, as they were last found to agree.
type comparison struct{ shown, want record.Record }

// isSameCopy reports whether two interfaces hold the very same copy of a record, which nothing can change. Go has no operator for that.
func isSameCopy(a, b record.Record) bool {
	return *(*[2]unsafe.Pointer)(unsafe.Pointer(&a)) == *(*[2]unsafe.Pointer)(unsafe.Pointer(&b)) //nolint:gosec // an interface is two pointers
}

// alike reports whether a client's record is the store's.
func alike(shown, want record.Record) bool {
	switch a := shown.(type) {
	case record.Item:
		b := want.(record.Item)
		if b.Truncated && !b.IsClosed() {
			a.Size = b.Size
			a.Truncated = true // only the start of a tool's output is streamed
		}
		return reflect.DeepEqual(a, b)
	case record.Session:
		return shown == want
	}
	return reflect.DeepEqual(shown, want)
}

// mayOutlastDaemon reports whether a record is over, or is only waiting its turn or for a person.
func (w *world) mayOutlastDaemon(s *stored) bool {
	return !s.open() || s.Status == record.Queued || s.isQuestion() || s.is(record.KindTask) && w.onlyWaitedAt(s, w.disk.seq())
}

// checkRecovered holds when a daemon begins to serve.
func (w *world) checkRecovered() {
	for _, s := range w.disk.all {
		w.reach(taskWaitsOutRestart, s.open() && s.is(record.KindTask))
		w.require(w.mayOutlastDaemon(s) || w.daemon.adopts && !w.daemon.restored, "a daemon serves only once it has recovered", "%s is left from the last one", s)
		w.require(!w.daemon.restored || !isDue(s) && (s.gone != 0 || s.asRun.ResumesAt.IsZero()), "a restored backup starts nothing", "%s is due", s)
		task := s.asTask
		w.require(!w.daemon.restored || !s.open() || task.TimeoutSeconds == 0, "a restored backup starts nothing", "%s would run out, and wake its thread", s)
	}
}

// checkStopped holds when a daemon stops by itself.
func (w *world) checkStopped(d *daemon, err error) {
	w.reach(commitFails, errors.Is(err, errDisk))
	w.require(len(d.living()) == 0, "no actor is leaked", "%d outlive the root", len(d.living()))
	w.require(d.counted == 0, "no actor is leaked", "the metrics count %d", d.counted)
	for _, p := range w.processes {
		w.require(!p.shim.lastLink().isUp() || p.shim.lastLink().upEnded, "no link is leaked", "that of %s is left", p.launch.Session)
	}
	if err != nil {
		w.require(d.mayFail, "a healthy daemon serves", "it stopped: %v", err)
		return
	}
	if d.tree.HandedOver() {
		w.reach(handedOver, true)
		w.require(d.leaving, "a healthy daemon serves", "it handed over unasked")
		return
	}
	w.require(d.closing || d.draining, "a healthy daemon serves", "it stopped unasked")
	for _, p := range w.processes {
		w.require(p.closed || p.shim.truth.toldToEnd || p.shim.lastLink().daemon != d || p.worker != nil && p.shim.truth.isForsaken, "no process is leaked", "%s was never closed", p.launch.Session)
	}
	for _, s := range w.disk.all {
		w.require(w.mayOutlastDaemon(s) || s.is(record.KindTask) && w.mayBePaused(s), "shutdown ends all live work", "%s is left", s)
	}
}
