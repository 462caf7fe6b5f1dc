package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/delay"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

func (c *cli) stopCommand() *cobra.Command {
	var all bool
	cmd := c.onRecords(&cobra.Command{
		Annotations: marked(deliberate),
		Use:         "stop ID...",
		Short:       "Stop threads, runs, subagents or tasks",
		Long: `Stop a run or a subagent, with all beneath it; the thread's tasks and queue go on. A task
that is stopped wakes nobody. Stopping a thread stops all of its work, tasks included,
cancels its queue and ends its processes. On the threads beneath it, a run that a person
started goes on, and what is queued is held; --all ends those too.` + severalHelp,
		Example: "  reeve stop run_2m\n  reeve stop thr_7x login\n  reeve stop thr_7x --all",
	}, []record.Kind{record.KindThread, record.KindRun, record.KindSubagent, record.KindTask}, func(ctx context.Context, ids []string) error {
		if all && slices.ContainsFunc(ids, func(id string) bool { return record.KindOf(id) != record.KindThread }) {
			return exit.Usagef("--all goes only with a thread")
		}
		return c.forEach(ctx, ids, func(id string) (result, error) {
			r, err := c.stop(ctx, id, all)
			return result{r, func() { c.showStopped(ctx, r) }}, err
		})
	})
	cmd.Flags().BoolVar(&all, "all", false, "for a thread, also end what a person has begun on the threads beneath it")
	return cmd
}

func (c *cli) stop(ctx context.Context, id string, all bool) (record.Record, error) {
	if all {
		return c.daemon.StopAll(ctx, id)
	}
	return c.daemon.Stop(ctx, id)
}

func (c *cli) showStopped(ctx context.Context, r record.Record) {
	c.out.Linef("%s is %s", wording.Handle(r), wording.Standing(r).Text)
	delay.HintUnheardStop(ctx, c.daemon, c.err, r.Head())
	if thread, _ := r.(record.Thread); lookup.Offers(thread, record.ActionStopAll) {
		c.hint("What a person began on the threads beneath it is left: 'reeve stop --all " + wording.Handle(thread) + "' ends that too.")
	}
}
