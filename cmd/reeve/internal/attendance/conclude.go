package attendance

import (
	"context"
	"fmt"
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/outcome"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

// seeThrough stays until the prompt's work is over, and says how that went.
func (a *attendant) seeThrough(ctx context.Context) error {
	if err := a.stay(ctx); err != nil {
		a.noteUnfinished()
		return err
	}
	defer outcome.MarkRead(ctx, a.Daemon, a.view.Get(a.thread))
	return a.conclude(ctx)
}

// noteUnfinished gives the summary the prompt's run as it was left, or with no daemon to ask, as it was last heard of.
func (a *attendant) noteUnfinished() {
	if !a.JSON || a.run == "" {
		return
	}
	ctx, cancel := context.WithTimeout(a.Cleanup, stopTimeout)
	defer cancel()
	if run, err := a.Daemon.Get(ctx, a.run); err == nil {
		a.Summary.Record = run
	} else if run := a.view.Get(a.run); run != nil {
		a.Summary.Record = run
	}
}

func (a *attendant) conclude(ctx context.Context) error {
	state := a.view.State()
	own := a.view.Get(a.run).(record.Run)
	if own.HeldBy != "" {
		a.Summary.Record = own
		return outcome.LeftUndone(state, a.thread)
	}
	last := a.withLateChanges(ctx, outcome.LastWord(own, state))
	// On a terminal, the result is the last thing that was streamed.
	if streamed := a.Out.IsSeen() && a.Err.IsSeen(); a.JSON || !streamed {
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
	defer a.Err.Hint(outcome.NextStep(state, last))
	if last.Status != record.Completed {
		return exit.ErrShown
	}
	a.Err.Linef("%s %s", a.Err.Paint(term.Green, "✓"), a.Err.Paint(term.Dim, "completed"+effort(state.Runs, own, last)))
	return nil
}

// withLateChanges shows those of a run that was cut short, which are counted only after it has closed. Without them it is no less over.
func (a *attendant) withLateChanges(ctx context.Context, run record.Run) record.Run {
	if run.Before.Tree == "" || run.After.Tree != "" || run.Changes.Error != "" {
		return run
	}
	if _, err := a.Daemon.Changes(ctx, run.ID); err != nil { // which waits for them
		return run
	}
	counted, err := a.Daemon.Get(ctx, run.ID)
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

// effort says what it took to get from the start of one run to the end of another, delegated runs included.
func effort(runs []record.Run, first, last record.Run) string {
	text := " in " + phrase.Span(outcome.TimeTaken(first, last))
	if u := outcome.UsageSince(runs, first); u != (record.Usage{}) {
		text += fmt.Sprintf(" · %d tokens in, %d out", u.InputTokens, u.OutputTokens)
	}
	return text
}

// printResult prints the whole result of a run or a task on stdout, and for anything else how it ended.
func (c *Command) printResult(ctx context.Context, r record.Record) (err error) {
	c.Summary.Record = r
	text := wording.Ending(r)
	switch whole := r.(type) {
	case record.Run:
		text, err = c.wholeResult(ctx, whole.Result, whole.ResultItem, whole.Truncated)
		whole.Result = text
		whole.Truncated = false
		r = whole
	case record.Task:
		text, err = c.wholeResult(ctx, whole.Result, whole.ResultItem, whole.Truncated)
		whole.Result = text
		whole.Truncated = false
		r = whole
	}
	if err != nil {
		return err
	}
	c.sumUp(r, func() { c.Out.Block("", term.Plain, term.Prose(text)) })
	return nil
}

func (c *Command) wholeResult(ctx context.Context, preview, item string, isTruncated bool) (string, error) {
	if !isTruncated {
		return preview, nil
	}
	return lookup.Content(ctx, c.Daemon, item)
}
