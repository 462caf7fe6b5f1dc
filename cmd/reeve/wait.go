package main

import (
	"context"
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
result. It exits 1 unless that completed or was answered. Giving up stops nothing.`,
		Example: "  reeve wait thr_7x\n  reeve wait run_2m --timeout 10m",
	}, []record.Kind{record.KindThread, record.KindRun, record.KindSubagent, record.KindTask, record.KindRequest}, func(ctx context.Context, args []string) error {
		ctx, cancel := timeout.bound(ctx)
		defer cancel()
		r, err := c.wait(ctx, args[0])
		if err == nil {
			err = c.printResult(ctx, r)
		}
		switch {
		case err != nil && ctx.Err() != nil:
			return whyEnded(ctx)
		case err != nil:
			return err
		}
		if status := r.Head().Status; status == record.Completed || status == record.Answered || status == record.Idle {
			return nil
		}
		run, _ := r.(record.Run)
		task, _ := r.(record.Task)
		return fmt.Errorf("%s %s", r.Head().ID, strings.TrimSpace(ending(r)+"\n"+run.Error+task.Error))
	})
	cmd.Flags().Var(&timeout, "timeout", "give up after this long, and exit 124")
	return cmd
}

// wait returns a record once it has closed. For a thread it is the last run, if there is one.
func (c *cli) wait(ctx context.Context, id string) (record.Record, error) {
	r, err := c.daemon.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	var view client.View
	for event, err := range c.follow(ctx, r.Head().ThreadID(), linkPatience) {
		if err != nil {
			return nil, err
		}
		c.apply(&view, event)
		// A snapshot leaves out only what has closed.
		if now := view.Get(id); now == nil || now.Head().IsClosed() || now.Head().Status == record.Idle {
			break
		}
	}
	state := view.State()
	if err := undelivered(state.Tasks, id); err != nil {
		return nil, err
	}
	if last := lastToEnd(state.Runs, id, time.Time{}); last.ID != "" {
		return last, nil
	}
	return c.daemon.Get(ctx, id)
}

// lastToEnd returns the run that had a thread's last word, of those made since a time. It
// need not be the last that was made: that one may have been cancelled in the queue.
func lastToEnd(runs []record.Run, thread string, since time.Time) (last record.Run) {
	for _, run := range runs {
		provoked := run.Origin == record.OriginProvider && run.Cause == record.CauseStopped && run.ClosedAt.Equal(run.StartedAt)
		if run.Thread == thread && !provoked && !run.CreatedAt.Before(since) && !run.ClosedAt.Before(last.ClosedAt) {
			last = run
		}
	}
	return last
}

// undelivered explains a thread that is idle only because it could not be woken.
func undelivered(tasks []record.Task, thread string) error {
	for _, task := range tasks {
		if task.Thread == thread && task.WakeError != "" {
			return fmt.Errorf("%s could not be woken with the result of %s, which waits for its next run: %s", thread, task.ID, task.WakeError)
		}
	}
	return nil
}

// printResult prints the whole result of a run or a task on stdout, and for anything else how it ended.
func (c *cli) printResult(ctx context.Context, r record.Record) (err error) {
	text := ending(r)
	whole := func(result, item string, truncated bool) (string, bool) {
		if text = result; truncated {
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
