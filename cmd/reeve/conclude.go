package main

import (
	"context"
	"errors"
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

// This file is what an attendant says once its thread is idle.

// lastWord returns the run that says how a prompt's work went. If its own did not complete, no later run makes up for it.
func lastWord(own record.Run, state record.State) record.Run {
	if own.Status != record.Completed {
		return own
	}
	return lastToEnd(state.Runs, own.Thread, own.CreatedAt)
}

func (a *attendant) conclude(ctx context.Context) error {
	state := a.view.State()
	own := a.view.Get(a.run).(record.Run)
	if own.HeldBy != "" {
		return errors.Join(a.report(own, func() {}), leftUndone(state, a.thread))
	}
	last := a.withLateChanges(ctx, lastWord(own, state))
	// On a terminal, the result is the last thing that was streamed.
	if streamed := a.out.IsTerminal() && a.err.IsTerminal(); a.json || !streamed {
		if err := a.printResult(ctx, last); err != nil {
			return err
		}
	}
	return a.showOutcome()
}

// showOutcome returns an error unless the prompt's work has completed.
func (a *attendant) showOutcome() error {
	state := a.view.State()
	own := a.view.Get(a.run).(record.Run)
	last := lastWord(own, state)
	if undone := leftUndone(state, a.thread); undone != nil {
		return undone
	}
	if last.Status != record.Completed {
		return errShown
	}
	a.err.Linef("%s %s", a.err.Paint(term.Green, "✓"), a.err.Paint(term.Dim, "completed"+effort(state.Runs, own, last)))
	return nil
}

// withLateChanges shows those of a run that was cut short, which are counted only after it has closed. Without them it is no less over.
func (a *attendant) withLateChanges(ctx context.Context, run record.Run) record.Run {
	if run.Before.Tree == "" || run.After.Tree != "" || run.Changes.Error != "" {
		return run
	}
	if _, err := a.daemon.Changes(ctx, run.ID); err != nil { // which waits for them
		return run
	}
	counted, err := a.daemon.Get(ctx, run.ID)
	if err != nil {
		return run
	}
	run = counted.(record.Run)
	if run.Changes.Files > 0 {
		a.timeline.showChanges(run)
	}
	return run
}

func (a *attendant) hasChangedFiles() bool {
	own := a.view.Get(a.run).(record.Run)
	return slices.ContainsFunc(a.view.State().Runs, func(run record.Run) bool {
		return run.Changes.Files > 0 && !run.CreatedAt.Before(own.CreatedAt)
	})
}
