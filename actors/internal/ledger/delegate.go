package ledger

import (
	"cmp"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
)

// This file opens tasks. Every refusal comes before the first change.

func (tx *tx) delegate(d record.Delegate, caller command.Caller, checkout command.Checkout) (command.Reply, error) {
	t := tx.thread
	m := t.machine
	if d.Worker == record.LocalWorker {
		m = tx.machineNamed("")
	} else if d.Worker != "" {
		m = tx.machineNamed(d.Worker)
	}
	create := record.CreateThread{Cwd: cmp.Or(d.Cwd, t.Cwd), Provider: d.Provider, Model: d.Model, Effort: d.Effort, Mode: cmp.Or(d.Mode, t.mode()), Title: d.Title}
	err := cmp.Or(checkWork("task", d.Task), checkTimeout(d.TimeoutSeconds), checkName("key", &d.Key), checkNewThread(create),
		tx.mayHaveChild(create.Mode), m.mayHaveMode(d.Mode), caller.MayGiveWork(t.Worker, m.Name), tx.mayOpenTask(m, nil))
	if err != nil {
		return command.Reply{}, err
	}
	child := tx.addThread(record.Thread{
		Header: record.Header{ID: tx.newID(record.KindThread), CreatedAt: tx.now}, Parent: t.ID, Family: t.FamilyID(), Worker: m.Name,
	})
	tx.on(child).configure(create, checkout)
	child.Env = t.Env
	child.EnvNames = t.EnvNames
	k := tx.openTask(child, caller, d.Task)
	k.Title = child.Title
	k.Key = d.Key
	k.TimeoutSeconds = d.TimeoutSeconds
	return command.Reply{ID: k.ID, Created: true}, nil
}

func (tx *tx) followUp(f command.FollowUp, caller command.Caller) (command.Reply, error) {
	child := tx.family.threads[f.Child]
	if child == nil || child.parent != tx.thread {
		return command.Reply{}, record.NotFound.Errorf("thread %s is not a child of this thread: only its own parent can give it work", f.Child)
	}
	if err := cmp.Or(checkWork("message", f.Message), child.mayQueue(), caller.MayGiveWork(tx.thread.Worker, child.Worker)); err != nil {
		return command.Reply{}, err
	}
	if child.task != nil {
		tx.on(child).enqueue(record.OriginTask, f.Message)
		return command.Reply{ID: child.task.ID}, nil
	}
	if err := tx.mayOpenTask(child.machine, child); err != nil {
		return command.Reply{}, err
	}
	return command.Reply{ID: tx.openTask(child, caller, f.Message).ID, Created: true}, nil
}

func (tx *tx) mayHaveChild(mode record.Mode) error {
	t := tx.thread
	depth := 1
	for above := t.parent; above != nil; above = above.parent {
		depth++
	}
	switch {
	case t.mode().Narrower(mode):
		return record.ModeEscalation.Errorf("a child cannot have the mode %s, since its parent's is %s: ask for that or a narrower one", mode, t.mode())
	case depth > tx.limits.MaxTaskDepth:
		return record.LimitReached.Errorf("tasks may nest only %d deep (max_task_depth): do this work without delegating it", tx.limits.MaxTaskDepth)
	case len(tx.family.members) >= maxFamily:
		return record.LimitReached.Errorf("this family already has %d threads: give the work to a child that it has", maxFamily)
	}
	return nil
}

// mayOpenTask refuses a task that would have to wait for a slot, since what holds the slots may be waiting for it.
func (tx *tx) mayOpenTask(m *machine, child *thread) error {
	if err := cmp.Or(tx.thread.mayDelegate(), tx.thread.removedError(), m.mayTakeWork()); err != nil {
		return err
	}
	if m.claimed(child) < m.Slots {
		return nil
	}
	where := ""
	if m.Name != "" {
		where = " of worker " + m.Name
	}
	return record.LimitReached.Errorf(
		"all %d sessions%s are in use (max_sessions): wait for a task to end, or do this work without delegating it", m.Slots, where)
}

func (tx *tx) openTask(child *thread, caller command.Caller, prompt string) *task {
	t := tx.thread
	k := &task{child: child, Task: record.Task{
		Header: tx.header(tx.newID(record.KindTask), record.Running), ChildThread: child.ID, OpenedBy: caller.Run,
		Title: record.TitleFrom(prompt), Actions: stoppable,
	}}
	// What an agent delegates is for its own task, unless it does so in a run that is not.
	if caller.Session != "" && (t.session.turn == nil || t.session.turn.run.Task != "") {
		k.ParentTask = t.taskID()
	}
	t.tasks = append(t.tasks, k)
	child.task = k
	tx.touch(&k.Task)
	tx.on(child).enqueue(record.OriginTask, prompt)
	tx.on(child).makeRoom()
	return k
}
