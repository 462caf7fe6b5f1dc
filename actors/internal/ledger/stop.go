package ledger

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
)

// stop ends the thread, run, subagent or task that has this id, if anything is live in it.
func (tx *tx) stop(stop command.Stop) {
	t := tx.thread
	n := t.nodes[stop.ID]
	k := t.taskNamed(stop.ID)
	switch {
	case stop.ID == t.ID && stop.All:
		for _, member := range t.withDescendants() {
			tx.on(member).stopOwnWork()
		}
	case stop.ID == t.ID:
		tx.stopThread()
	case n != nil:
		if stop.Hold && n.run != nil && !n.IsClosed() {
			tx.holdPersonsRuns(t.queue[slices.Index(t.queue, n)+1:], record.CauseRunFailed)
		}
		tx.end(n, record.CauseStopped, "")
		if n.run != nil && tx.isLeftWithoutWork(n.run.Task) {
			tx.on(t.parent).stopTask(t.task)
		}
	case k != nil:
		tx.stopTask(k)
	}
}

// stopThread ends all that is the thread's. What a person has begun on a thread beneath is
// not, and goes on if it is running; but nothing more of it starts, and no idle process is left.
func (tx *tx) stopThread() {
	tx.stopOwnWork()
	for _, t := range tx.thread.withDescendants()[1:] {
		if !t.hasLeftovers() && len(t.questions) == 0 {
			continue
		}
		below := tx.on(t)
		below.holdPersonsRuns(t.queue, record.CauseStopped)
		if t.task != nil {
			continue // a person's, which would end and wake its parent without its questions
		}
		below.withdrawQuestions(record.CauseStopped)
		if t.hasIdleSession() {
			below.endSession(record.CauseStopped, "")
		}
	}
}

func (tx *tx) stopOwnWork() {
	t := tx.thread
	if t.task != nil {
		tx.on(t.parent).stopTask(t.task)
	}
	for _, k := range slices.Concat(t.tasks, t.owed) {
		tx.dropTask(k, record.CauseStopped, "")
	}
	for len(t.queue) > 0 {
		tx.end(t.queue[0], record.CauseStopped, "")
	}
	tx.withdrawQuestions(record.CauseStopped)
	tx.endSession(record.CauseStopped, "")
}

// hasIdleSession reports whether the thread has a session that neither work nor a task needs.
func (t *thread) hasIdleSession() bool {
	s := t.openSession()
	return s != nil && t.task == nil && (!s.inUse() || s.Status == record.Starting)
}

// hasLeftovers reports whether a Stop from above would close the thread's session or hold its queue.
func (t *thread) hasLeftovers() bool {
	return t.hasIdleSession() || slices.ContainsFunc(t.queue, func(n *node) bool { return n.run.Task == "" && !n.isHeld() })
}

// hasPersonsWork reports whether the thread has work that is for no task, and so outlasts a Stop from above.
func (t *thread) hasPersonsWork() bool {
	persons := func(n *node) bool { return n.run != nil && n.run.Task == "" }
	unowned := func(k *task) bool { return k.ParentTask == "" }
	s := t.openSession()
	return s != nil && (t.task == nil && s.inUse() || slices.ContainsFunc(s.children, persons)) ||
		slices.ContainsFunc(t.queue, persons) || slices.ContainsFunc(t.tasks, unowned) || slices.ContainsFunc(t.owed, unowned)
}
