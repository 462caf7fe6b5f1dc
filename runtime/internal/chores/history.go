package chores

import (
	"context"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/desk"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
)

// lookAt has a job done on a thread's machine, or while that is away, in its worktree's source. It says on which.
func lookAt[R any](r *Runner, h machine.History, job func(machine.History) machine.Job[R]) (_ R, worker string, _ error) {
	on := func(worker string) (R, error) {
		return withChore(r, worker, func(ch *chore) (R, error) { return run(ch, worker, job(h)) })
	}
	result, err := on(h.Thread.Worker)
	w := h.Thread.Worktree
	if !machine.IsAway(err) || w.Source == "" {
		return result, h.Thread.Worker, err
	}
	h.Afar = w.Source
	result, err = on(w.SourceWorker)
	return result, w.SourceWorker, err
}

// HistoryOf returns that of a thread or a run. It leaves out all of each run that has no bearing on files.
func (r *Runner) HistoryOf(kind record.Kind, id string) (h machine.History, err error) {
	h.OfRun = kind == record.KindRun
	h.Thread, h.Runs, err = r.threadAndRuns(kind, id)
	for i, r := range h.Runs {
		h.Runs[i] = record.Run{Header: r.Header, StartedAt: r.StartedAt, Before: r.Before, After: r.After, Changes: r.Changes}
	}
	return h, err
}

// threadAndRuns gives a thread with all its runs, in the order in which they started, or a run with its thread.
func (r *Runner) threadAndRuns(kind record.Kind, id string) (thread record.Thread, runs []record.Run, err error) {
	if kind == record.KindThread {
		thread, err = r.Thread(id)
		if err != nil {
			return thread, nil, err
		}
		runs, err = r.StartedRuns(thread)
		return thread, runs, err
	}
	run, err := desk.Find[record.Run](r.Desk, record.KindRun, id)
	if err == nil {
		thread, err = r.Thread(run.Thread)
	}
	if err == nil {
		run, err = r.withLastCheckpoint(thread.Worker, run)
	}
	return thread, []record.Run{run}, err
}

// StartedRuns returns a thread's, in the order in which they started.
func (r *Runner) StartedRuns(thread record.Thread) (runs []record.Run, _ error) {
	page, err := r.Store.Runs(thread.ID, persistence.Range{})
	runs = slices.DeleteFunc(page.Items, func(r record.Run) bool { return r.StartedAt.IsZero() })
	slices.SortStableFunc(runs, func(a, b record.Run) int { return a.StartedAt.Compare(b.StartedAt) })
	if last := len(runs) - 1; err == nil && last >= 0 {
		runs[last], err = r.withLastCheckpoint(thread.Worker, runs[last])
	}
	return runs, err
}

const (
	// lastCheckpointWait covers the graces of a Stop, after which a run that was cut short gets its second checkpoint.
	lastCheckpointWait = 15 * time.Second
	lastCheckpointPoll = 20 * time.Millisecond
)

// withLastCheckpoint waits for that, for as long as the run's shim is there to take it.
func (r *Runner) withLastCheckpoint(worker string, run record.Run) (_ record.Run, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), lastCheckpointWait)
	defer cancel()
	for hasShim := true; err == nil && lacksLastCheckpoint(run) && hasShim && ctx.Err() == nil; {
		hasShim = disk.Exists(r.Fleet.Local.Dir.Scratch(run.Session)) || r.Fleet.Workers.Shims(worker).IsRunning(run.Session)
		time.Sleep(lastCheckpointPoll)
		run, err = desk.Find[record.Run](r.Desk, record.KindRun, run.ID)
	}
	return run, err
}

func lacksLastCheckpoint(run record.Run) bool {
	return run.IsClosed() && run.Before.Tree != "" && run.After.Tree == "" && run.Changes.Error == ""
}
