package clerk

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/hub"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
)

// Patch returns the changes of a thread or a run, as git apply takes them. With paths, it has only those.
func (c *Clerk) Patch(kind record.Kind, id string, paths []string) (string, error) {
	changes, err := c.diff(kind, id, machine.Diff{Paths: paths})
	return changes.Patch, err
}

// Files lists the same changes.
func (c *Clerk) Files(kind record.Kind, id string) ([]record.FileChange, error) {
	changes, err := c.diff(kind, id, machine.Diff{AsFiles: true})
	return changes.Files, err
}

func (c *Clerk) diff(kind record.Kind, id string, job machine.Diff) (machine.Changes, error) {
	history, err := c.historyOf(kind, id)
	if err != nil {
		return machine.Changes{}, err
	}
	changes, _, err := lookAt(c, history, func(h machine.History) machine.Job[machine.Changes] {
		job.History = h
		return job
	})
	return changes, err
}

// lookAt has a job done on a thread's machine, or while that is away, in its worktree's source. It says on which.
func lookAt[R any](c *Clerk, h machine.History, job func(machine.History) machine.Job[R]) (_ R, worker string, _ error) {
	on := func(worker string) (R, error) {
		return withChore(c, worker, func(ch *chore) (R, error) { return run(ch, worker, job(h)) })
	}
	result, err := on(h.Thread.Worker)
	w := h.Thread.Worktree
	if !isAway(err) || w.Source == "" {
		return result, h.Thread.Worker, err
	}
	h.Afar = w.Source
	result, err = on(w.SourceWorker)
	return result, w.SourceWorker, err
}

// historyOf leaves out all of each run that has no bearing on files.
func (c *Clerk) historyOf(kind record.Kind, id string) (h machine.History, err error) {
	h.OfRun = kind == record.KindRun
	h.Thread, h.Runs, err = c.threadAndRuns(kind, id)
	for i, r := range h.Runs {
		h.Runs[i] = record.Run{Header: r.Header, StartedAt: r.StartedAt, Before: r.Before, After: r.After, Changes: r.Changes}
	}
	return h, err
}

// threadAndRuns gives a thread with all its runs, in the order in which they started, or a run with its thread.
func (c *Clerk) threadAndRuns(kind record.Kind, id string) (thread record.Thread, runs []record.Run, err error) {
	if kind == record.KindThread {
		thread, err = c.Thread(id)
		if err != nil {
			return thread, nil, err
		}
		runs, err = c.startedRuns(thread)
		return thread, runs, err
	}
	run, err := Find[record.Run](c, record.KindRun, id)
	if err == nil {
		thread, err = c.Thread(run.Thread)
	}
	if err == nil {
		run, err = c.withLastCheckpoint(thread.Worker, run)
	}
	return thread, []record.Run{run}, err
}

func (c *Clerk) startedRuns(thread record.Thread) (runs []record.Run, _ error) {
	page, err := c.Store.Runs(thread.ID, persistence.Range{})
	runs = slices.DeleteFunc(page.Items, func(r record.Run) bool { return r.StartedAt.IsZero() })
	slices.SortStableFunc(runs, func(a, b record.Run) int { return a.StartedAt.Compare(b.StartedAt) })
	if last := len(runs) - 1; err == nil && last >= 0 {
		runs[last], err = c.withLastCheckpoint(thread.Worker, runs[last])
	}
	return runs, err
}

const (
	// lastCheckpointWait covers the graces of a Stop, after which a run that was cut short gets its second checkpoint.
	lastCheckpointWait = 15 * time.Second
	lastCheckpointPoll = 20 * time.Millisecond
)

// withLastCheckpoint waits for that, for as long as the run's shim is there to take it.
func (c *Clerk) withLastCheckpoint(worker string, run record.Run) (_ record.Run, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), lastCheckpointWait)
	defer cancel()
	for hasShim := true; err == nil && lacksLastCheckpoint(run) && hasShim && ctx.Err() == nil; {
		hasShim = disk.Exists(c.Local.Dir.Scratch(run.Session)) || c.Workers.Shims(worker).IsRunning(run.Session)
		time.Sleep(lastCheckpointPoll)
		run, err = Find[record.Run](c, record.KindRun, run.ID)
	}
	return run, err
}

func lacksLastCheckpoint(run record.Run) bool {
	return run.IsClosed() && run.Before.Tree != "" && run.After.Tree == "" && run.Changes.Error == ""
}

// Undo reverses a run's changes. The reply names the run that records that.
func (c *Clerk) Undo(id string, key command.Idempotency) (command.Reply, error) {
	history, err := c.historyOf(record.KindRun, id)
	if err != nil {
		return command.Reply{}, err
	}
	repository := repositoryOf(history.Thread)
	return withClaim(c, history.Thread, func(ch *chore, thread record.Thread) (command.Reply, error) {
		defer ch.lockRepository(repository)()
		history.Thread = thread
		undo, err := run(ch, thread.Worker, machine.PlanUndo{History: history})
		undo.Undone.Run = history.Runs[0].ID
		flaw := cmp.Or(hub.VetCheckpoint(undo.Undone.Before), hub.VetCheckpoint(undo.Undone.After), hub.VetChanges(undo.Undone.Changes))
		if err := cmp.Or(err, unusableReply(thread.Worker, flaw)); err != nil {
			return command.Reply{}, err
		}
		n := ch.noteFor(thread, key, repository)
		n.Plan = machine.Plan{Edit: &undo.Edit, Cwd: thread.Cwd}
		n.Undone = &undo.Undone
		reply, err := ch.do(n)
		return reply, leftUnfinished("undo", err)
	})
}

// withClaim is for a change to the files of a thread that is idle, and that no prompt reaches meanwhile.
func withClaim[T any](c *Clerk, thread record.Thread, do func(*chore, record.Thread) (T, error)) (none T, _ error) {
	if err := c.reachFilesOf(thread); err != nil {
		return none, err
	}
	defer c.threadLocks.Lock(thread.ID)()
	return withChore(c, thread.Worker, func(ch *chore) (T, error) {
		if err := ch.claim(thread); err != nil {
			return none, err
		}
		thread, err := c.idleThread(thread.ID)
		if err != nil {
			return none, err
		}
		return do(ch, thread)
	})
}

func (c *Clerk) reachFilesOf(thread record.Thread) error {
	err := c.reach(thread.Worker)
	if err == nil {
		return nil
	}
	advice := "try again when it is back"
	if errors.Is(err, record.Invalid) {
		advice = "it has been removed, so add it again"
	}
	if thread.Worktree.Source != "" {
		advice += ", or go on here with 'reeve fork " + thread.Handle() + " --worker local'"
	}
	return record.Unavailable.Errorf("the files of thread %s are on worker %s, which is out of reach: %s", thread.Handle(), thread.Worker, advice)
}

// leftUnfinished keeps a failure from passing for a refusal, after which nothing would have changed.
func leftUnfinished(what string, err error) error {
	if away, is := errors.AsType[machine.AwayError](err); is {
		return record.Unavailable.Errorf("worker %s went away in the middle of the %s, which is finished or taken back when it returns", away.Worker, what)
	}
	return err
}
