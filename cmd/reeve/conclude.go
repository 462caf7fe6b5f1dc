package main

import (
	"context"
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/outcome"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

// seeThrough stays until the prompt's work is over, and says how that went.
func (a *attendant) seeThrough(ctx context.Context) error {
	if err := a.stay(ctx); err != nil {
		a.noteUnfinished()
		return err
	}
	defer outcome.MarkRead(ctx, a.daemon, a.view.Get(a.thread))
	return a.conclude(ctx)
}

// noteUnfinished gives the summary the prompt's run as it was left, or with no daemon to ask, as it was last heard of.
func (a *attendant) noteUnfinished() {
	if !a.json || a.run == "" {
		return
	}
	ctx, cancel := context.WithTimeout(a.lastly, stopTimeout)
	defer cancel()
	if run, err := a.daemon.Get(ctx, a.run); err == nil {
		a.summary.Record = run
	} else if run := a.view.Get(a.run); run != nil {
		a.summary.Record = run
	}
}

func (a *attendant) conclude(ctx context.Context) error {
	state := a.view.State()
	own := a.view.Get(a.run).(record.Run)
	if own.HeldBy != "" {
		a.summary.Record = own
		return outcome.LeftUndone(state, a.thread)
	}
	last := a.withLateChanges(ctx, outcome.LastWord(own, state))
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
	last := outcome.LastWord(own, state)
	if undone := outcome.LeftUndone(state, a.thread); undone != nil {
		return undone
	}
	defer a.hint(outcome.NextStep(state, last))
	if last.Status != record.Completed {
		return exit.ErrShown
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
		a.timeline.ShowChanges(run)
	}
	return run
}

func (a *attendant) hasChangedFiles() bool {
	own := a.view.Get(a.run).(record.Run)
	return slices.ContainsFunc(a.view.State().Runs, func(run record.Run) bool {
		return run.Changes.Files > 0 && !run.CreatedAt.Before(own.CreatedAt)
	})
}
