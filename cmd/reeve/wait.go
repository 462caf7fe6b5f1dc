package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/delay"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/option"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/outcome"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/stream"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
	"github.com/reeve-runtime/reeve/runtime/client"
)

func (c *cli) waitCommand() *cobra.Command {
	var timeout time.Duration
	cmd := c.onRecord(&cobra.Command{
		Annotations: summedUp(),
		Use:         "wait ID",
		Short:       "Wait until a thread is idle, or a run, subagent, task or request has closed",
		Long: `Wait until a thread is idle, or a run, subagent, task or request has closed, and print the
result. It exits 1 unless that completed or was answered, or if prompts are left held.
Giving up stops nothing. A thread that will resume by itself after a rate limit is waited for.
With --json it prints one summary however it ends.`,
		Example: "  reeve wait thr_7x\n  reeve wait run_2m --timeout 10m",
	}, []record.Kind{record.KindThread, record.KindRun, record.KindSubagent, record.KindTask, record.KindRequest}, func(ctx context.Context, args []string) error {
		ctx, cancel := exit.WithTimeout(ctx, timeout)
		defer cancel()
		r, state, err := c.wait(ctx, args[0])
		if err == nil && r.Head().Status != record.Queued {
			err = c.printResult(ctx, r)
		}
		switch {
		case err != nil && ctx.Err() != nil:
			return exit.WhyEnded(ctx)
		case err != nil:
			return err
		case r.Head().Status == record.Queued:
			return outcome.LeftUndone(state, r.Head().Thread)
		}
		return c.concludeWait(ctx, args[0], r, state)
	})
	option.Duration(cmd, &timeout, "timeout", "give up after this long, and exit 124")
	return cmd
}

// concludeWait is for the record that has been printed, which for a thread is its last run.
func (c *cli) concludeWait(ctx context.Context, id string, r record.Record, around record.State) error {
	undone := outcome.LeftUndone(around, id)
	run, isRun := r.(record.Run)
	if !isRun {
		return errors.Join(exit.Failure(r), undone)
	}
	if thread := lookup.ThreadIn(around, run.Thread); thread.ID == id || thread.LastRun.ID == run.ID {
		outcome.MarkRead(ctx, c.daemon, thread)
	}
	failed, next := exit.Failure(run), outcome.NextStep(around, run)
	switch {
	case undone != nil || next == "":
		return errors.Join(failed, undone)
	case failed != nil:
		return fmt.Errorf("%w\n%s", failed, next)
	}
	c.hint(next)
	return nil
}

// wait returns a record once it has closed or is held, and what is then around it. For a thread it is the last run, if there is one.
func (c *cli) wait(ctx context.Context, id string) (r record.Record, around record.State, err error) {
	r, err = c.daemon.Get(ctx, id)
	if err != nil {
		return nil, around, err
	}
	thread := r.Head().ThreadID()
	c.summary.About(thread)
	c.summary.Record = r
	var (
		view    client.View
		awaited string // the last retry that it has said it waits for
		queue   delay.QueueWatch
	)
	absences := delay.NewAbsences()
	for event, err := range stream.Follow(ctx, c.daemon, thread, stream.Patience) {
		if err != nil {
			return nil, around, err
		}
		stream.Apply(&view, event, c.err)
		now := view.Get(id)
		if now != nil {
			c.summary.Record = now
		}
		if retry, isPlanned := outcome.RetryAhead(now, &view); isPlanned {
			if retry.ID != awaited {
				c.hint("It goes on " + phrase.At(retry.ResumesAt) + ", once the rate limit has reset.")
			}
			awaited = retry.ID
			continue
		}
		if run, _ := now.(record.Run); run.HeldBy != "" {
			return run, view.State(), nil
		}
		// A snapshot leaves out only what has closed.
		if now == nil || now.Head().IsClosed() || now.Head().Status == record.Idle {
			break
		}
		queue.Update(ctx, c.daemon, &view, thread, event.Change)
		back, gone := absences.Take(event.Change.State)
		for _, news := range phrase.NonEmpty(append(slices.Concat(back, gone), queue.News(&view, thread))...) {
			c.hint(news)
		}
	}
	around = view.State()
	if last := outcome.LastToEnd(around.Runs, id, time.Time{}); last.ID != "" {
		return last, around, nil
	}
	r, err = c.daemon.Get(ctx, id)
	return r, around, err
}

// printResult prints the whole result of a run or a task on stdout, and for anything else how it ended.
func (c *cli) printResult(ctx context.Context, r record.Record) (err error) {
	c.summary.Record = r
	text := wording.Ending(r)
	whole := func(result, item string, truncated bool) (string, bool) {
		text = result
		if truncated {
			text, err = lookup.Content(ctx, c.daemon, item)
		}
		return text, false
	}
	switch cut := r.(type) {
	case record.Run:
		cut.Result, cut.Truncated = whole(cut.Result, cut.ResultItem, cut.Truncated)
		r = cut
	case record.Task:
		cut.Result, cut.Truncated = whole(cut.Result, cut.ResultItem, cut.Truncated)
		r = cut
	}
	if err != nil {
		return err
	}
	c.sumUp(r, func() { c.out.Block("", term.Plain, term.Prose(text)) })
	return nil
}
