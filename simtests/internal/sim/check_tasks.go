package sim

import (
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
)

const exactlyOnce = "each result is delivered exactly once"

// checkTaskBirth holds a new task against the limits of its parent.
func (w *world) checkTaskBirth(s *stored) {
	const check = "a child stays within its parent's limits"
	child, depth := w.disk.records[childOf(s)], 0
	for above := s.Thread; above != ""; above = w.disk.parentOf(above) {
		depth++
	}
	w.reach(threeDeep, depth == 3)
	w.reach(followUpOpensTask, w.before(child) != nil)
	w.require(depth <= w.limits.MaxTaskDepth && w.disk.parentOf(child.ID) == s.Thread, check, "%s is %d deep", s, depth)
	w.require(w.before(child) != nil || !isWider(child.asThread.Mode, w.modeOf(s.Thread)), check, "%s has a wider mode", child)

	// The same title is in one command only, unless it is the message of a follow-up.
	w.person.awaits(func(o *order) bool {
		delegate, _ := o.Intent.(record.Delegate)
		followUp, _ := o.Intent.(command.FollowUp)
		if title := s.asTask.Title; delegate.Title != title && followUp.Message != title {
			return false
		}
		owner := w.assignedTo(s.Thread)
		if o.Caller.Session == "" || slices.ContainsFunc(w.disk.thread(s.Thread), func(run *stored) bool {
			earlier, _ := w.before(run).(record.Run) // one that this commit starts comes after the call
			return earlier.Status == record.Running && run.Status == record.Running && w.taskOf(run) == nil
		}) {
			owner = nil
		}
		w.require(w.taskOf(s) == owner, "work is credited to the task that it is for", "%s is for %v, not %v", s, w.taskOf(s), owner)
		return true
	})
}

// checkRunBirth holds that a run is its thread's task's, unless a person is behind it.
func (w *world) checkRunBirth(s *stored) {
	run, task := s.current.(record.Run), w.assignedAt(s.Thread, w.disk.seq())
	switch run.Origin {
	case record.OriginUser, record.OriginMerge, record.OriginCompact:
		task = nil
	case record.OriginUndo:
		task = nil
		w.checkUndoRun(s, run)
	case record.OriginProvider:
		if s.IsClosed() {
			return
		}
	case record.OriginWake:
		if !w.checkWake(s, task) {
			task = nil
		}
	default:
	}
	w.require(w.taskOf(s) == task, "work is credited to the task that it is for", "%s is for %v, not %v", s, w.taskOf(s), task)
}

// checkWake holds a new wake's prompt against the tasks, and reports whether any of them was opened for this one.
func (w *world) checkWake(wake, assigned *stored) (forAssigned bool) {
	prompt := wake.asRun.Prompt
	named := taskIDs.FindAllString(prompt, -1)
	w.reach(wakeShared, len(named) > 1)
	w.require(len(named) > 0 && wake.Status == record.Running, exactlyOnce, "%s has %d results", wake, len(named))
	for _, id := range named {
		s := w.disk.records[id]
		task := s.current.(record.Task)
		w.require(task.Delivery == record.Owed, exactlyOnce, "%s is in %s", s, wake)
		w.reach(wakeRepeated, w.wakesWith(s) > 1)
		w.require(strings.Contains(prompt, strings.TrimSpace(task.Result)), "a wake has its results", "%s lacks that of %s", wake, s)
		forAssigned = forAssigned || assigned != nil && w.taskOf(s) == assigned
	}
	w.require(len(w.owedTo(wake.Thread)) == len(named), "results that wait together share one wake", "%s left %v", wake, w.owedTo(wake.Thread))
	return forAssigned
}

// carries reports whether a record is a wake that has a task's result.
func carries(s, task *stored) bool {
	run := s.asRun
	return run.Origin == record.OriginWake && strings.Contains(run.Prompt, task.ID+" ")
}

func (w *world) wakesWith(task *stored) (count int) {
	for _, s := range w.disk.thread(task.Thread) {
		if carries(s, task) {
			count++
		}
	}
	return count
}

func (w *world) owedTo(thread string) (owed []*stored) {
	for _, s := range w.disk.thread(thread) {
		if s.is(record.KindTask) && s.asTask.Delivery == record.Owed {
			owed = append(owed, s)
		}
	}
	return owed
}

// wakesFor reports whether a record is a result for which a provider is to be started.
func wakesFor(s *stored) bool {
	task := s.asTask
	return s.gone == 0 && task.Delivery == record.Owed && task.WakeError == "" && outsideOf(s) == ""
}

// checkDelivery asks for the reason why a task's delivery has changed.
func (w *world) checkDelivery(s *stored) {
	now := s.current.(record.Task)
	was, _ := w.before(s).(record.Task)
	w.require((now.Delivery == "") == s.open() && now.Live() == (now.Delivery == "" || now.Delivery == record.Owed), exactlyOnce, "%s offers %v", s, now.Actions)
	if was.Delivery == record.Delivered || was.Delivery == record.Dropped {
		w.require(now.Delivery == was.Delivery && now.DeliveredTo == was.DeliveredTo, exactlyOnce, "%s was already %s", s, was.Delivery)
		return
	}
	startFailed := w.daemon.rulesFaults > 0 || w.listingOf(s.Thread).removed || slices.ContainsFunc(w.disk.thread(s.Thread), func(o *stored) bool {
		failedToStart := o.Cause == record.CauseStartFailed || o.Cause == record.CauseResourceLimit && w.wasStarting(o)
		return w.closedNow(o) && (o.is(record.KindSession) && (failedToStart || o.Cause == record.CauseActorFailed) || carries(o, s) && o.Status == record.Failed)
	})
	restored := w.daemon.restored && !w.daemon.ready
	switch now.Delivery {
	case record.Owed:
		w.reach(wakeCannotStart, now.WakeError != "")
		stalledByBudget := now.WakeError != "" && w.isOverBudget(s.Thread)
		w.reach(budgetStallsWake, stalledByBudget)
		w.require(now.WakeError == was.WakeError || startFailed || restored || stalledByBudget || now.WakeError == "" && w.resumes(s.Thread), exactlyOnce, "%s has given up its wake", s)
	case record.Delivered:
		if outsideOf(s) == record.OutsideAgent {
			w.reach(outsiderReads, true)
			w.require(w.isGiven(s.Thread, command.Collect{Task: s.ID}) && now.DeliveredTo == "", "a result is delivered only once its agent has it", "nobody read %s", s)
			return
		}
		run := w.disk.records[now.DeliveredTo]
		session := w.ownerOf(run)
		read, heard := slices.Contains(w.processNamed(session.ID).agent.resultsRead, s.ID), slices.Contains(w.truth.told[s.ID], run.ID)
		w.require(read || heard, "a result is delivered only once its agent has it", "%s never reached %s", s, run)
		w.require(run.Thread == s.Thread && w.before(run) != nil && w.before(run).Head().Status == record.Running, exactlyOnce, "%s went to %s", s, run)
		w.reach(resultRead, read)
		if !heard {
			w.truth.told[s.ID] = append(w.truth.told[s.ID], run.ID)
		}
	case record.Dropped:
		parent := w.taskOf(s)
		w.reach(owedResultDropped, was.Delivery == record.Owed)
		w.require(w.wasStopped(s) || w.wakeStoppedNow(s) || w.abandoned(s) || parent != nil && (w.closedNow(parent) || startFailed),
			exactlyOnce, "%s, though nobody stopped it", s)
	}
}

// checkTaskClosing holds a task's outcome against its runs, or against whatever has cut it short.
func (w *world) checkTaskClosing(s *stored) {
	const check = "a task ends as its work did"
	task, before := s.current.(record.Task), w.disk.seq()-1
	var last *stored
	result := ""
	for _, run := range w.closedRunsOf(s) {
		if run.Status != record.Cancelled || last == nil {
			last = run
		}
		if text := run.asRun.Result; text != "" {
			result = text
		}
	}
	w.require(task.Result == result, "a task's result is its child's last reply", "%s has %.40q, not %.40q", s, task.Result, result)
	lostJob := s.Status == record.Completed && slices.ContainsFunc(w.disk.thread(task.ChildThread), func(o *stored) bool {
		return o.is(record.KindSubagent) && o.Cause == record.CauseTimeout && strings.Contains(task.Error, o.label)
	})
	w.require((s.Status == record.Failed || lostJob || s.Cause == record.CauseBudget) == (task.Error != "") || s.Cause == record.CauseDaemonRestart, check, "%s has the error %q", s, task.Error)
	w.reach(personsRunSurvives, cutOff(s.Header) && w.usedByOthersAt(s, w.disk.seq()))

	// A failure of the child's session, or an interrupt, counts as its last word.
	work, soFar := w.workAt(s, before), w.before(s).(record.Task).SoFar
	failedSince := slices.ContainsFunc(w.disk.ofThread[task.ChildThread], func(o *stored) bool {
		return o.is(record.KindSession) && o.Cause == s.Cause && o.IsClosed() && !o.ClosedAt.Before(last.ClosedAt)
	})
	interrupted := w.person.awaits(func(o *order) bool { return o.Intent == command.Interrupt{} && o.Thread == task.ChildThread })
	w.reach(stopTravelsUp, w.abandoned(s) && slices.ContainsFunc(work, func(o *stored) bool { return o.is(record.KindTask) }))
	switch held := !slices.ContainsFunc(work, func(o *stored) bool {
		return o.is(record.KindRun) && !w.before(o).Head().IsClosed() || o.is(record.KindTask) || o.isQuestion()
	}); {
	case s.Status == record.Completed:
		w.reach(heldTaskStopped, task.Delivery == record.Dropped)
		w.require(last.Status == record.Completed && s.Cause == "", check, "%s, though %s", s, last)
		w.require(task.Delivery == record.Dropped || len(w.workAt(s, w.disk.seq())) == 0, "a task waits for all its work", "%s left %v", s, w.workAt(s, w.disk.seq()))
	case s.Cause == record.CauseStopped:
		w.require(w.wasStopped(s) || w.abandoned(s) || last.Cause == s.Cause, "nothing closes without its reason", "nobody stopped %s", s)
		w.require(!held || soFar.Status != record.Completed || interrupted, check, "%s, though only subagents held it", s)
	case s.Cause == record.CauseDaemonRestart, s.Cause == record.CauseDaemonShutdown:
		parent := w.taskOf(s)
		w.reach(taskCut, true)
		w.require(s.Cause == record.CauseDaemonRestart || w.daemon.closing || w.mayBePaused(s), "a drain cuts nothing short", "it took %s", s)
		expires := w.daemon.restored && slices.ContainsFunc(w.disk.within(s.Thread), func(o *stored) bool {
			other := o.asTask
			return other.TimeoutSeconds > 0 && w.closedNow(o)
		})
		w.require(!w.onlyWaitedAt(s, before) || expires || parent != nil && w.closedNow(parent), "waiting for a person survives a restart", "%s", s)
	case s.Cause == record.CauseRunFailed:
		w.reach(taskFailsHeld, s.Status == record.Failed)
		above := w.taskOf(s)
		w.require((s.Status == record.Failed) == w.failsHeld(s) || s.Status != record.Failed && above != nil && w.closedNow(above), check, "%s", s)
	case s.Cause == record.CauseTimeout, s.Cause == record.CauseActorFailed, s.Cause == record.CauseBudget, s.Cause == record.CauseWorkerLost: // as for anything else
	default:
		w.require(last.Status == s.Status && last.Cause == s.Cause || s.Status == record.Failed && failedSince, check, "%s, though %s", s, last)
		w.require(len(w.workAt(s, w.disk.seq())) == 0, "a task waits for all its work", "%s left %v", s, w.workAt(s, w.disk.seq()))
	}
}

// closedRunsOf returns a task's runs in the order in which they closed.
func (w *world) closedRunsOf(task *stored) (runs []*stored) {
	for _, s := range w.disk.ofThread[childOf(task)] {
		if s.is(record.KindRun) && s.IsClosed() && w.taskOf(s) == task {
			runs = append(runs, s)
		}
	}
	slices.SortStableFunc(runs, func(a, b *stored) int { return a.ClosedAt.Compare(b.ClosedAt) })
	return runs
}

// checkTasks holds of a thread's tasks after every commit.
func (w *world) checkTasks(thread *stored) {
	open := 0
	for _, task := range w.tasksFor(thread.ID) {
		w.checkTaskChanges(task)
		if task.open() {
			open++
			work := w.workAt(task, w.disk.seq())
			w.require(len(work) > 0, "a task ends by itself", "%s has no work left", task)
			w.reach(taskHeldByProvider, len(work) == 1 && work[0].is(record.KindSession))
		} else if w.closedNow(task) {
			session := slices.ContainsFunc(w.disk.thread(thread.ID), func(s *stored) bool { return s.is(record.KindSession) && s.open() })
			w.require(!session || thread.Status != record.Idle, "a task's process ends with it", "%s has left a session", task)
		}
	}
	w.require(open <= 1, "a thread works for one task", "%s has %d", thread, open)
	for _, s := range w.disk.thread(thread.ID) {
		if task := w.taskOf(s); task != nil && s.live {
			w.require(task.open(), "nothing outlives its owner", "%s is left of %s", s, task)
		}
	}
}

// checkResults holds once all has ended, across every crash: what an agent heard against what the records say.
func (w *world) checkResults() {
	for _, s := range w.disk.all {
		if task, isTask := s.current.(record.Task); isTask && s.gone == 0 {
			// Only a wake whose end came before the word that it was read can be heard and not count.
			for _, id := range w.truth.told[s.ID] {
				run := w.disk.records[id]
				unconfirmed := cutOff(run.Header) && (run.Cause != record.CauseProviderExited || w.processNamed(w.ownerOf(run).ID).shim.mayHaveLostEvents())
				w.require(id == task.DeliveredTo || unconfirmed || task.Delivery == record.Dropped, exactlyOnce, "%s was also heard in %s", s, run)
			}
			w.require(!task.Live(), exactlyOnce, "%s is left", s)
		}
		if request := s.asRequest; s.isQuestion() && s.Status == record.Answered && s.gone == 0 {
			run := w.disk.records[request.AnswerRun]
			heard := w.truth.heard[run.asRun.Prompt]
			w.require(heard == 1 || heard == 0 && cutOff(run.Header), "an answer arrives once", "%s was heard %d times", s, heard)
		}
	}
}
