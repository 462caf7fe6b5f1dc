package attendance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/delay"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/outcome"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

// This file is one prompt to several providers, and their outcomes side by side.

// Compare is Send for several threads, whose outcomes it then prints side by side.
func (c *Command) Compare(ctx context.Context, threads []record.Thread, send record.Send) error {
	var runs []record.Run
	for _, thread := range threads {
		// An interrupt does not cut the call short, or the run could be made and never be stopped.
		run, err := c.Daemon.Send(c.Cleanup, thread.ID, send)
		if err != nil {
			return err
		}
		runs = append(runs, run)
	}
	if c.Detach {
		c.sumUp(runs, func() {
			for _, thread := range threads {
				c.Out.Linef("%s", thread.ID)
			}
		})
		for _, thread := range threads {
			delay.HintWhyQueued(ctx, c.Daemon, c.Err, thread.ID)
		}
		return nil
	}
	at := c.newAttendance()
	for i, thread := range threads {
		c.Err.Hint(threadWords(thread))
		a := at.add(thread.ID)
		a.run = runs[i].ID
		a.timeline.Label = labelOf(threads, i) + ": "
	}
	err := at.stay(ctx)
	// What the others have done is of use even if one had to be given up on.
	outcomes, failure := at.outcomes(threads)
	if failure != nil {
		return cmp.Or(err, failure)
	}
	c.sumUp(outcomes, func() { c.tabulateOutcomes(outcomes) })
	for _, a := range at.attendants {
		outcome.MarkRead(ctx, c.Daemon, a.view.Get(a.thread))
	}
	if slices.ContainsFunc(outcomes, func(o compared) bool { return o.Run.Status != record.Completed }) {
		return cmp.Or(err, exit.ErrShown)
	}
	for _, a := range at.attendants {
		failure = errors.Join(failure, outcome.LeftUndone(a.view.State(), a.thread))
	}
	return cmp.Or(err, failure)
}

// labelOf numbers a provider that was named more than once.
func labelOf(threads []record.Thread, i int) string {
	name := threads[i].Provider
	for j, other := range threads {
		if j != i && other.Provider == name {
			return fmt.Sprintf("%s #%d", term.Line(name), i+1)
		}
	}
	return term.Line(name)
}

// outcomeTimeout covers the last checkpoint of a run that has just been stopped.
const outcomeTimeout = 30 * time.Second

// compared is what one of several providers made of a prompt.
type compared struct {
	Provider string         `json:"provider"`
	Worker   string         `json:"worker,omitempty"`
	Thread   string         `json:"thread"`
	Branch   string         `json:"branch"`
	Run      record.Run     `json:"run"`     // that had the last word
	Changes  record.Changes `json:"changes"` // of the whole worktree
	Seconds  float64        `json:"seconds"`
	Usage    record.Usage   `json:"usage"`

	label string
	took  time.Duration
}

// outcomes takes the attendants' threads, in their order.
func (at *attendance) outcomes(threads []record.Thread) (outcomes []compared, _ error) {
	ctx, cancel := context.WithTimeout(at.Cleanup, outcomeTimeout)
	defer cancel()
	for i, a := range at.attendants {
		o, err := a.outcome(ctx, threads[i])
		if err != nil {
			return nil, err
		}
		o.label = labelOf(threads, i)
		outcomes = append(outcomes, o)
	}
	return outcomes, nil
}

func (a *attendant) outcome(ctx context.Context, thread record.Thread) (o compared, _ error) {
	o = compared{Provider: thread.Provider, Worker: thread.Worker, Thread: thread.ID, Branch: thread.Worktree.Branch}
	files, err := a.Daemon.Changes(ctx, thread.ID)
	o.Changes = record.SumOf(files)
	if err != nil {
		o.Changes.Error = err.Error()
	}
	state := a.view.State()
	if !a.isFinished { // it has been stopped since it was last heard of
		state, err = a.Daemon.Tree(ctx, thread.ID)
		if err != nil {
			return o, err
		}
	}
	i := slices.IndexFunc(state.Runs, func(run record.Run) bool { return run.ID == a.run })
	if i < 0 {
		return o, fmt.Errorf("%s has had too many runs to sum up: see 'reeve logs %[1]s'", thread.ID)
	}
	own := state.Runs[i]
	o.Run = outcome.LastWord(own, state)
	o.Usage = outcome.UsageSince(state.Runs, own)
	o.took = outcome.TimeTaken(own, o.Run)
	o.Seconds = o.took.Seconds()
	return o, nil
}

func (c *Command) tabulateOutcomes(outcomes []compared) {
	var rows [][]term.Cell
	for _, o := range outcomes {
		tokens := "unknown"
		if o.Usage != (record.Usage{}) {
			tokens = fmt.Sprintf("%d in, %d out", o.Usage.InputTokens, o.Usage.OutputTokens)
		}
		rows = append(rows, []term.Cell{
			{Text: wording.OnWorker(o.label, o.Worker)}, {Text: o.Thread}, wording.Status(o.Run.Header), {Text: cmp.Or(wording.Changes(o.Changes), "none")},
			{Text: phrase.Span(o.took)}, {Text: tokens}, {Text: cmp.Or(o.Run.Error, o.Run.Result)},
		})
	}
	c.Out.Table([]string{"PROVIDER", "THREAD", "OUTCOME", "CHANGES", "TIME", "TOKENS", "RESULT"}, rows)
	if slices.ContainsFunc(outcomes, func(o compared) bool { return o.Changes.Files > 0 }) {
		c.Err.Hint("'reeve diff THREAD' shows one's work, and 'reeve merge THREAD' lands it.")
	}
}
