package attendance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/delay"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/outcome"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/stream"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// Wait prints the result of a record once that has closed, or for a thread once it is idle. Giving up stops nothing.
func (c *Command) Wait(ctx context.Context, id string) error {
	ctx, cancel := exit.WithTimeout(ctx, c.Timeout)
	defer cancel()
	r, state, err := c.wait(ctx, id)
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
	return c.concludeWait(ctx, id, r, state)
}

// concludeWait is for the record that has been printed, which for a thread is its last run.
func (c *Command) concludeWait(ctx context.Context, id string, r record.Record, around record.State) error {
	undone := outcome.LeftUndone(around, id)
	run, isRun := r.(record.Run)
	if !isRun {
		return errors.Join(exit.Failure(r), undone)
	}
	if thread := lookup.ThreadIn(around, run.Thread); thread.ID == id || thread.LastRun.ID == run.ID {
		outcome.MarkRead(ctx, c.Daemon, thread)
	}
	failed, next := exit.Failure(run), outcome.NextStep(around, run)
	switch {
	case undone != nil || next == "":
		return errors.Join(failed, undone)
	case failed != nil:
		return fmt.Errorf("%w\n%s", failed, next)
	}
	c.Err.Hint(next)
	return nil
}

// wait returns a record once it has closed or is held, and what is then around it. For a thread it is the last run, if there is one.
func (c *Command) wait(ctx context.Context, id string) (r record.Record, around record.State, err error) {
	r, err = c.Daemon.Get(ctx, id)
	if err != nil {
		return nil, around, err
	}
	thread := r.Head().ThreadID()
	c.Summary.About(thread)
	c.Summary.Record = r
	var (
		view    client.View
		awaited string // the last retry that it has said it waits for
		queue   delay.QueueWatch
	)
	absences := delay.NewAbsences()
	for event, err := range stream.Follow(ctx, c.Daemon, thread, stream.Patience) {
		if err != nil {
			return nil, around, err
		}
		stream.Apply(&view, event, c.Err)
		now := view.Get(id)
		if now != nil {
			c.Summary.Record = now
		}
		if retry, isPlanned := outcome.RetryAhead(now, &view); isPlanned {
			if retry.ID != awaited {
				c.Err.Hint("It goes on " + phrase.At(retry.ResumesAt) + ", once the rate limit has reset.")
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
		queue.Update(ctx, c.Daemon, &view, thread, event.Change)
		back, gone := absences.Take(event.Change.State)
		for _, news := range phrase.NonEmpty(append(slices.Concat(back, gone), queue.News(&view, thread))...) {
			c.Err.Hint(news)
		}
	}
	around = view.State()
	if last := outcome.LastToEnd(around.Runs, id, time.Time{}); last.ID != "" {
		return last, around, nil
	}
	r, err = c.Daemon.Get(ctx, id)
	return r, around, err
}
