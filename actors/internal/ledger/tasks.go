package ledger

import (
	"fmt"
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
)

// This file is what a task consists of, and how it closes. Its record is in the
// parent's thread, and its work in the child's.

// taskID returns the open task that the thread works for, or "".
func (t *thread) taskID() string {
	if t.task == nil {
		return ""
	}
	return t.task.ID
}

// taskNamed returns a task of the thread's that is open or owed.
func (t *thread) taskNamed(id string) *task {
	for _, list := range [][]*task{t.tasks, t.owed} {
		if i := slices.IndexFunc(list, func(k *task) bool { return k.ID == id }); i >= 0 {
			return list[i]
		}
	}
	return nil
}

// has reports whether a queued run, or a node directly under the child's session, is the task's.
// A subagent that belongs to no run may be, and so counts.
func (k *task) has(n *node) bool { return n.run == nil || n.run.Task == k.ID }

// opened reports whether one of the child's own tasks was opened for this one.
func (k *task) opened(other *task) bool { return other.ParentTask == k.ID }

func (k *task) hasTurn() bool {
	return k.child.hasRunningTurn() && k.has(k.child.session.turn)
}

// hasRun reports whether a run or a wake for the task is running, or waits to.
func (k *task) hasRun() bool {
	return k.hasTurn() || slices.ContainsFunc(k.child.queue, k.has) || slices.ContainsFunc(k.child.owed, k.opened)
}

// hasNodes reports whether anything that is live in the child's session is the task's.
func (k *task) hasNodes() bool {
	s := k.child.openSession()
	return s != nil && s.Status != record.Starting && (len(s.requests) > 0 || slices.ContainsFunc(s.children, k.has))
}

// inSession reports whether the child's provider is working for the task, or says that it will.
func (k *task) inSession() bool {
	return k.hasNodes() || k.child.session != nil && k.child.session.session.Busy
}

// waits reports whether the child has left a question, or has tasks of its own open for this one.
func (k *task) waits() bool {
	return len(k.child.questions) > 0 || slices.ContainsFunc(k.child.tasks, k.opened)
}

func (k *task) hasWork() bool { return k.hasRun() || k.inSession() || k.waits() }

// waitsOnlyForAnswers reports whether all that is left of a task, at every depth, is questions for a person.
func (k *task) waitsOnlyForAnswers() bool {
	return k.waits() && !k.hasRun() && !k.inSession() &&
		!slices.ContainsFunc(k.child.tasks, func(below *task) bool { return k.opened(below) && !below.waitsOnlyForAnswers() })
}

// expires reports whether the task has a deadline, or one that was opened for it has.
func (k *task) expires() bool {
	return k.TimeoutSeconds > 0 || slices.ContainsFunc(k.child.tasks, func(below *task) bool { return k.opened(below) && below.expires() })
}

// creditTask gives a run that has just closed to its task, which ends as the last of them did.
func (tx *tx) creditTask(run *record.Run) {
	k := tx.thread.task
	if k == nil || run.Task != k.ID || run.Status == record.Cancelled && k.SoFar.Status != "" {
		return
	}
	if run.ResultItem != "" {
		k.Result = run.Result
		k.ResultItem = run.ResultItem
		k.Truncated = run.Truncated
	}
	if run.Status == record.Cancelled {
		tx.noteSoFar(record.Interrupted, run.Cause, "")
	} else {
		tx.noteSoFar(run.Status, run.Cause, run.Error)
	}
}

// failTaskInSession is for a session that is about to end. If it fails with work left
// for the task, the last reply was not the child's last word.
func (tx *tx) failTaskInSession(cause record.Cause, detail string) {
	if k := tx.thread.task; k != nil && k.inSession() && cutShortBy(cause) == record.Failed {
		tx.noteSoFar(record.Failed, cause, detail)
	}
}

func (tx *tx) noteSoFar(status record.Status, cause record.Cause, detail string) {
	k := tx.thread.task
	k.SoFar = record.Outcome{Status: status, Cause: cause, Error: record.Cut(detail, maxText)}
	tx.touch(&k.Task)
}

// concludeTask finishes the task that the thread works for, once no work is left for it.
func (tx *tx) concludeTask() {
	t := tx.thread
	k := tx.thread.task
	if k == nil || k.hasWork() {
		return
	}
	tx.on(t.parent).closeTask(k, k.SoFar)
	if s := t.openSession(); s != nil && !s.inUse() && !t.hasDue() {
		tx.endSession(record.CauseIdle, "")
	}
}

// endTask closes an open task and all that was opened for it, at every depth. Its result is then owed.
func (tx *tx) endTask(k *task, cause record.Cause, detail string) {
	o := record.Outcome{Status: cutShortBy(cause), Cause: cause, Error: detail}
	if cause == record.CauseStopped && k.SoFar.Status == record.Completed && !k.hasRun() && !k.waits() {
		o = k.SoFar // the child had replied, and only subagents held it
	}
	tx.endWorkOf(k, cause, detail)
	tx.closeTask(k, o)
}

// endWorkOf ends all that is an open task's in its child's thread, and beneath that.
func (tx *tx) endWorkOf(k *task, cause record.Cause, detail string) {
	child := tx.on(k.child)
	t := k.child
	for _, below := range slices.Concat(t.tasks, t.owed) {
		if k.opened(below) {
			child.dropTask(below, cause, detail)
		}
	}
	for _, n := range slices.Clone(t.queue) {
		if k.has(n) {
			child.end(n, cause, detail)
		}
	}
	if cause == record.CauseStopped || cause == record.CauseTimeout {
		child.withdrawQuestions(cause)
	}
	if s := t.openSession(); s != nil && slices.ContainsFunc(s.children, func(n *node) bool { return !k.has(n) }) {
		child.endRunsOf(k, cause, detail) // a person's run is using the session
	} else {
		child.endSession(cause, detail)
	}
}

// liveRuns returns those in the child's session that are the task's.
func (k *task) liveRuns() []*node {
	s := k.child.openSession()
	if s == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.children), func(n *node) bool { return n.run == nil || !k.has(n) })
}

func (tx *tx) endRunsOf(k *task, cause record.Cause, detail string) {
	for _, n := range k.liveRuns() {
		tx.end(n, cause, detail)
	}
}

// dropTask ends a task that is open or owed, so that it wakes nobody.
func (tx *tx) dropTask(k *task, cause record.Cause, detail string) {
	if !k.IsClosed() {
		tx.endTask(k, cause, detail)
	}
	tx.endDelivery(k, record.Dropped, "")
}

// stopTask is Stop on a task. Stop wakes nobody, so it goes on to each task above that it leaves with no work.
func (tx *tx) stopTask(k *task) {
	tx.dropTask(k, record.CauseStopped, "")
	if k.child.task == nil {
		tx.on(k.child).withdrawQuestions(record.CauseStopped) // a task that a restart has cut leaves them behind
	}
	if tx.isLeftWithoutWork(k.ParentTask) {
		tx.stopOwnTask()
	}
}

// isLeftWithoutWork reports whether a Stop of something that was for this task has left it no work.
// What the provider still expects to do is then only its reaction to that Stop.
func (tx *tx) isLeftWithoutWork(id string) bool {
	k := tx.thread.task
	return k != nil && k.ID == id && !k.hasRun() && !k.hasNodes() && !k.waits()
}

// stopOwnTask stops the task that the thread works for, whose last reply was not its last word.
func (tx *tx) stopOwnTask() {
	tx.noteSoFar(record.Interrupted, record.CauseStopped, "")
	tx.on(tx.thread.parent).stopTask(tx.thread.task)
}

// cutTasks ends the thread's tasks because the daemon has ended. One that only waits for a person loses nothing, and goes on.
func (tx *tx) cutTasks(cause record.Cause, detail string) {
	for _, k := range slices.Clone(tx.thread.tasks) {
		if cause == record.CauseActorFailed || !k.waitsOnlyForAnswers() {
			tx.endTask(k, cause, detail)
		}
	}
}

// interrupt stops the thread's turn for its task. With none, it stops the subagents that earlier ones have left, or else the next.
func (tx *tx) interrupt() {
	t := tx.thread
	k := tx.thread.task
	if k == nil {
		return
	}
	switch next := slices.IndexFunc(t.queue, k.has); {
	case k.hasTurn():
		tx.end(t.session.turn, record.CauseStopped, "")
	case len(k.liveRuns()) > 0:
		tx.endRunsOf(k, record.CauseStopped, "")
	case next >= 0:
		tx.end(t.queue[next], record.CauseStopped, "")
	default:
		return
	}
	if tx.isLeftWithoutWork(k.ID) {
		tx.stopOwnTask()
	}
}

func (tx *tx) closeTask(k *task, o record.Outcome) {
	t := tx.thread
	t.tasks = without(t.tasks, k)
	t.owed = append(t.owed, k)
	k.child.task = nil
	if s := k.child.session; s != nil && s.turn != nil && k.has(s.turn) {
		k.child.lastTask = k
	}
	k.SoFar = record.Outcome{}
	k.Error = o.Error
	k.Delivery = record.Owed
	tx.closeRecord(&k.Task, &k.Header, o.Status, o.Cause)
	tx.retireTask(k)
}

func (tx *tx) retireTask(k *task) {
	if k.watched {
		k.watched = false
		tx.mail(k.ID, Retire{})
	}
}

// tellParent notes in the parent's timeline that a child waits for a person. It starts no run.
func (tx *tx) tellParent(r *request) {
	if t := tx.thread; t.task != nil {
		notice := tx.on(t.parent).notice(t.task.ID, fmt.Sprintf("Task %s is waiting for a person to answer %s.", t.task.ID, r.ID))
		notice.Request = r.ID
	}
}
