package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/runtime/client"
)

func (c *cli) waitCommand() *cobra.Command {
	var timeout duration
	cmd := c.onRecord(&cobra.Command{
		Use:   "wait ID",
		Short: "Wait until a thread is idle, or a run, subagent, task or request has closed",
		Long: `Wait until a thread is idle, or a run, subagent, task or request has closed, and print the
result. It exits 1 unless that completed or was answered, or if prompts are left held.
Giving up stops nothing.`,
		Example: "  reeve wait thr_7x\n  reeve wait run_2m --timeout 10m",
	}, []record.Kind{record.KindThread, record.KindRun, record.KindSubagent, record.KindTask, record.KindRequest}, func(ctx context.Context, args []string) error {
		ctx, cancel := timeout.bound(ctx)
		defer cancel()
		r, state, err := c.wait(ctx, args[0])
		if err == nil && r.Head().Status != record.Queued {
			err = c.printResult(ctx, r)
		}
		switch {
		case err != nil && ctx.Err() != nil:
			return whyEnded(ctx)
		case err != nil:
			return err
		case r.Head().Status == record.Queued:
			return leftUndone(state, r.Head().Thread)
		}
		return errors.Join(failure(r), leftUndone(state, args[0]))
	})
	cmd.Flags().Var(&timeout, "timeout", "give up after this long, and exit 124")
	return cmd
}

// failure says how a record ended, unless it ended well.
func failure(r record.Record) error {
	if status := r.Head().Status; status == record.Completed || status == record.Answered || status == record.Idle {
		return nil
	}
	run, _ := r.(record.Run)
	task, _ := r.(record.Task)
	return fmt.Errorf("%s %s", r.Head().ID, strings.TrimSpace(ending(r)+"\n"+run.Error+task.Error))
}

// wait returns a record once it has closed or is held, and what is then around it. For a thread it is the last run, if there is one.
func (c *cli) wait(ctx context.Context, id string) (r record.Record, around record.State, err error) {
	r, err = c.daemon.Get(ctx, id)
	if err != nil {
		return nil, around, err
	}
	var view client.View
	for event, err := range c.follow(ctx, r.Head().ThreadID(), linkPatience) {
		if err != nil {
			return nil, around, err
		}
		c.apply(&view, event)
		now := view.Get(id)
		if run, _ := now.(record.Run); run.HeldBy != "" {
			return run, view.State(), nil
		}
		// A snapshot leaves out only what has closed.
		if now == nil || now.Head().IsClosed() || now.Head().Status == record.Idle {
			break
		}
	}
	around = view.State()
	if last := lastToEnd(around.Runs, id, time.Time{}); last.ID != "" {
		return last, around, nil
	}
	r, err = c.daemon.Get(ctx, id)
	return r, around, err
}

// lastToEnd returns the run that had a thread's last word, of those made since a time. It
// need not be the last that was made: that one may have been cancelled in the queue.
func lastToEnd(runs []record.Run, thread string, since time.Time) (last record.Run) {
	for _, run := range runs {
		provoked := run.Origin == record.OriginProvider && run.Cause == record.CauseStopped && run.ClosedAt.Equal(run.StartedAt)
		if run.Thread == thread && run.IsClosed() && !provoked && !run.CreatedAt.Before(since) && !run.ClosedAt.Before(last.ClosedAt) {
			last = run
		}
	}
	return last
}

// printResult prints the whole result of a run or a task on stdout, and for anything else how it ended.
func (c *cli) printResult(ctx context.Context, r record.Record) (err error) {
	text := ending(r)
	whole := func(result, item string, truncated bool) (string, bool) {
		text = result
		if truncated {
			text, err = content(ctx, c.daemon, item)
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
	return c.report(r, func() { c.out.Block("", term.Plain, term.Prose(text)) })
}
