package sim

import (
	"cmp"
	"slices"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
)

// This file says, from the records alone, what belongs to a task and how far an ending reaches.

// taskOf returns the task that a run or another task names, or nil.
func (w *world) taskOf(s *stored) *stored {
	if id := cmp.Or(s.asRun.Task, s.asTask.ParentTask); id != "" {
		return w.disk.records[id]
	}
	return nil
}

func childOf(task *stored) string { return task.asTask.ChildThread }

// tasksFor returns all the tasks that a thread has been given.
func (w *world) tasksFor(thread string) (tasks []*stored) {
	for _, s := range w.disk.ofThread[w.disk.parentOf(thread)] {
		if s.is(record.KindTask) && childOf(s) == thread {
			tasks = append(tasks, s)
		}
	}
	return tasks
}

// assignedAt returns the task that a thread was working for after a change, or nil.
func (w *world) assignedAt(thread string, seq uint64) *stored {
	for _, task := range w.tasksFor(thread) {
		if then := task.at(seq); then != nil && !then.Head().IsClosed() {
			return task
		}
	}
	return nil
}

// workAt returns what held a task open after a change.
func (w *world) workAt(task *stored, seq uint64) (work []*stored) {
	for _, s := range w.disk.ofThread[childOf(task)] {
		then := s.at(seq)
		if then == nil || !then.Live() || s.is(record.KindThread) || s.is(record.KindItem) || s.isTrust() {
			continue
		}
		root := s
		for !root.is(record.KindRun) && !root.is(record.KindTask) && w.ownerOf(root) != nil {
			root = w.ownerOf(root)
		}
		session, isSession := then.(record.Session)
		if (root.is(record.KindThread) || w.taskOf(root) == task) && (!isSession || session.Busy) {
			work = append(work, s)
		}
	}
	return work
}

// onlyWaitedAt reports whether all that held a task after a change was questions, at any depth.
func (w *world) onlyWaitedAt(task *stored, seq uint64) bool {
	return !slices.ContainsFunc(w.workAt(task, seq), func(s *stored) bool {
		return !s.isQuestion() && (!s.is(record.KindTask) || s.at(seq).Head().IsClosed() || !w.onlyWaitedAt(s, seq))
	})
}

// usedByOthersAt reports whether a thread's session had a live run that was not the task's.
func (w *world) usedByOthersAt(task *stored, seq uint64) bool {
	return slices.ContainsFunc(w.disk.ofThread[childOf(task)], func(s *stored) bool {
		then := s.at(seq)
		return s.is(record.KindRun) && then != nil && then.Live() && then.Head().Status != record.Queued && w.taskOf(s) != task
	})
}

// reached reports whether ending something that matches, just after a change, would have ended a record.
func (w *world) reached(s *stored, seq uint64, matches func(*stored) bool) bool {
	if s == nil || matches(s) {
		return s != nil
	}
	if s.is(record.KindThread) {
		return false
	}
	above := []*stored{w.ownerOf(s), w.disk.records[s.Thread], w.taskOf(s)}
	if task := w.assignedAt(s.Thread, seq); task != nil && (s.isQuestion() || s.is(record.KindSession) && !w.usedByOthersAt(task, seq)) {
		above = append(above, task)
	}
	return slices.ContainsFunc(above, func(a *stored) bool { return w.reached(a, seq, matches) })
}

// reachedNow is reached, for a record that the latest commit has ended.
func (w *world) reachedNow(s *stored, matches func(*stored) bool) bool {
	return w.reached(s, w.disk.seq()-1, matches)
}

// wasStopped reports whether a command that is being carried out stops a record.
func (w *world) wasStopped(s *stored) bool {
	return w.person.awaits(func(o *order) bool {
		target := ""
		switch intent := o.Intent.(type) {
		case command.Stop:
			target = intent.ID
		case record.UpdateThread, command.RetireWorktree, command.TakeBack:
			if w.stopsAsWell(o) {
				target = o.Thread
			}
		case command.Interrupt:
			return w.reachedNow(s, func(a *stored) bool { return a.Thread == o.Thread && w.interruptReaches(a) })
		}
		// A question may have been left behind by a task, which is over or only owed.
		if stopped := w.disk.records[target]; s.isQuestion() && stopped != nil &&
			(w.disk.beneath(s.Thread, target) || stopped.is(record.KindTask) && childOf(stopped) == s.Thread) {
			return true
		}
		if w.reachedNow(s, func(a *stored) bool { return a.is(record.KindThread) && w.stoppedAbove(a.ID, true) }) {
			return true
		}
		// Stopping a delegated thread stops the task that it works for.
		return w.reachedNow(s, func(a *stored) bool { return a.ID == target || a == w.assignedTo(target) })
	})
}

// stopsAsWell reports whether a command that is no Stop also stops its thread.
func (w *world) stopsAsWell(o *order) bool {
	return o.archives() || o.Intent == command.TakeBack{} && w.wasOutside(o.Thread) == record.OutsideAgent
}

// interruptReaches reports whether a record is a task's running run, or is any of its runs while none is running.
func (w *world) interruptReaches(s *stored) bool {
	running := func(o *stored) bool {
		return o.is(record.KindRun) && w.taskOf(o) != nil && w.before(o) != nil && w.before(o).Head().Status == record.Running
	}
	return s.is(record.KindRun) && w.taskOf(s) != nil && (running(s) || !slices.ContainsFunc(w.disk.thread(s.Thread), running))
}

// abandoned reports whether the latest commit stopped a task's last run or task.
func (w *world) abandoned(task *stored) bool {
	work := slices.DeleteFunc(w.workAt(task, w.disk.seq()-1), func(s *stored) bool { return !s.is(record.KindRun) && !s.is(record.KindTask) })
	return w.closedNow(task) && len(work) > 0 &&
		!slices.ContainsFunc(work, func(s *stored) bool {
			return !w.wasStopped(s) && (!s.is(record.KindTask) || !w.abandoned(s) && !w.wakeStoppedNow(s))
		})
}

// wakeStoppedNow reports whether the latest commit stopped a wake that has a task's result.
func (w *world) wakeStoppedNow(task *stored) bool {
	return slices.ContainsFunc(w.disk.thread(task.Thread), func(o *stored) bool { return carries(o, task) && w.closedNow(o) && o.Cause == record.CauseStopped })
}

func (w *world) assignedTo(id string) *stored {
	if s := w.disk.records[id]; s == nil || !s.is(record.KindThread) {
		return nil
	}
	return w.assignedAt(id, w.disk.seq()-1)
}

// concludedNow reports whether the latest commit closed the task that a record's thread was working for.
func (w *world) concludedNow(s *stored) bool {
	task := w.assignedTo(s.Thread)
	return task != nil && task.IsClosed()
}
