package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/outcome"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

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
	ctx, cancel := context.WithTimeout(at.lastly, outcomeTimeout)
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
	files, err := a.daemon.Changes(ctx, thread.ID)
	o.Changes = record.SumOf(files)
	if err != nil {
		o.Changes.Error = err.Error()
	}
	state := a.view.State()
	if !a.isFinished { // it has been stopped since it was last heard of
		state, err = a.daemon.Tree(ctx, thread.ID)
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

func (c *cli) tabulateOutcomes(outcomes []compared) {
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
	c.out.Table([]string{"PROVIDER", "THREAD", "OUTCOME", "CHANGES", "TIME", "TOKENS", "RESULT"}, rows)
	if slices.ContainsFunc(outcomes, func(o compared) bool { return o.Changes.Files > 0 }) {
		c.hint("'reeve diff THREAD' shows one's work, and 'reeve merge THREAD' lands it.")
	}
}
