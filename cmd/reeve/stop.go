package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
)

func (c *cli) stopCommand() *cobra.Command {
	var all bool
	cmd := c.onRecord(&cobra.Command{
		Use:   "stop ID",
		Short: "Stop a thread, a run, a subagent or a task",
		Long: `Stop a run or a subagent, with all beneath it; the thread's tasks and queue go on. A task
that is stopped wakes nobody. Stopping a thread stops all of its work, tasks included,
cancels its queue and ends its processes. On the threads beneath it, a run that a person
started goes on, and what is queued is held; --all ends those too.`,
		Example: "  reeve stop run_2m\n  reeve stop thr_7x\n  reeve stop thr_7x --all",
	}, []record.Kind{record.KindThread, record.KindRun, record.KindSubagent, record.KindTask}, func(ctx context.Context, args []string) error {
		r, err := c.stop(ctx, args[0], all)
		if err != nil {
			return err
		}
		return c.report(r, func() {
			c.out.Linef("%s is %s", args[0], standing(r).Text)
			if thread, _ := r.(record.Thread); offers(thread, record.ActionStopAll) {
				c.hint("What a person began on the threads beneath it is left: 'reeve stop --all " + thread.ID + "' ends that too.")
			}
		})
	})
	cmd.Flags().BoolVar(&all, "all", false, "for a thread, also end what a person has begun on the threads beneath it")
	return cmd
}

func (c *cli) stop(ctx context.Context, id string, all bool) (record.Record, error) {
	switch {
	case !all:
		return c.daemon.Stop(ctx, id)
	case record.KindOf(id) != record.KindThread:
		return nil, usagef("--all goes only with a thread")
	}
	return c.daemon.StopAll(ctx, id)
}
