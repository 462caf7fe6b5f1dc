package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
)

func (c *cli) stopCommand() *cobra.Command {
	return c.onRecord(&cobra.Command{
		Use:   "stop ID",
		Short: "Stop a thread, a run, a subagent or a task",
		Long: `Stop a run or a subagent, with all beneath it; the thread's tasks and queue go on. A task
that is stopped wakes nobody. Stopping a thread stops all of its work, tasks included,
cancels its queue and ends its processes.`,
		Example: "  reeve stop run_2m\n  reeve stop thr_7x",
	}, []record.Kind{record.KindThread, record.KindRun, record.KindSubagent, record.KindTask}, func(ctx context.Context, args []string) error {
		r, err := c.daemon.Stop(ctx, args[0])
		if err != nil {
			return err
		}
		return c.report(r, func() { c.out.Linef("%s is %s", args[0], standing(r).Text) })
	})
}
