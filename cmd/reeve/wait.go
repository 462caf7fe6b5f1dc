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
		Short: "Wait until a thread is idle, or a run, subagent or request has closed",
		Long: `Wait until a thread is idle, or a run, subagent or request has closed, and print the
result. It exits 1 unless that completed or was answered. Giving up stops nothing.`,
		Example: "  reeve wait thr_7x\n  reeve wait run_2m --timeout 10m",
	}, []record.Kind{record.KindThread, record.KindRun, record.KindSubagent, record.KindRequest}, func(ctx context.Context, args []string) error {
		ctx, cancel := timeout.bound(ctx)
		defer cancel()
		r, err := c.wait(ctx, args[0])
		if run, isRun := r.(record.Run); isRun && err == nil {
			err = c.printResult(ctx, run)
		} else if err == nil {
			err = c.report(r, func() { c.out.Linef("%s", ending(r)) })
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
		return fmt.Errorf("%s %s", r.Head().ID, strings.TrimSpace(ending(r)+"\n"+run.Error))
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
	for event, err := range c.follow(ctx, r.Head().ThreadID()) {
		if err != nil {
			return nil, err
		}
		c.apply(&view, event)
		// A snapshot leaves out only what has closed.
		if now := view.Get(id); now == nil || now.Head().IsClosed() || now.Head().Status == record.Idle {
			break
		}
	}
	if runs := view.State().Runs; record.KindOf(id) == record.KindThread && len(runs) > 0 {
		return lastToEnd(runs, time.Time{}), nil
	}
	return c.daemon.Get(ctx, id)
}

// lastToEnd returns the run that had the last word, of those made since a time. It
// need not be the last that was made: that one may have been cancelled in the queue.
func lastToEnd(runs []record.Run, since time.Time) (last record.Run) {
	for _, run := range runs {
		if !run.CreatedAt.Before(since) && !run.ClosedAt.Before(last.ClosedAt) {
			last = run
		}
	}
	return last
}

// printResult prints a run's whole result on stdout.
func (c *cli) printResult(ctx context.Context, run record.Run) (err error) {
	if run.Truncated {
		if run.Result, err = content(ctx, c.daemon, run.ResultItem); err != nil {
			return err
		}
		run.Truncated = false
	}
	return c.report(run, func() { c.out.Block("", term.Plain, term.Prose(run.Result)) })
}

func (c *cli) stopCommand() *cobra.Command {
	return c.onRecord(&cobra.Command{
		Use:   "stop ID",
		Short: "Stop a thread, a run or a subagent",
		Long: `Stop a run or a subagent, with all beneath it; the thread's queue goes on. Stopping a
thread stops all of its work, cancels its queue and ends its processes.`,
		Example: "  reeve stop run_2m\n  reeve stop thr_7x",
	}, []record.Kind{record.KindThread, record.KindRun, record.KindSubagent}, func(ctx context.Context, args []string) error {
		r, err := c.daemon.Stop(ctx, args[0])
		if err != nil {
			return err
		}
		return c.report(r, func() { c.out.Linef("%s is %s", args[0], statusCell(r.Head()).Text) })
	})
}
