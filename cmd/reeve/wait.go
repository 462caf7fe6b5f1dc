package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/option"
)

func (c *cli) waitCommand() *cobra.Command {
	var flags sendFlags
	cmd := c.onRecord(&cobra.Command{
		Annotations: marked(summedUp),
		Use:         "wait ID",
		Short:       "Wait until a thread is idle, or a run, subagent, task or request has closed",
		Long: `Wait until a thread is idle, or a run, subagent, task or request has closed, and print the
result. It exits 1 unless that completed or was answered, or if prompts are left held.
Giving up stops nothing. A thread that will resume by itself after a rate limit is waited for.
With --json it prints one summary however it ends.`,
		Example: "  reeve wait thr_7x\n  reeve wait run_2m --timeout 10m",
	}, []record.Kind{record.KindThread, record.KindRun, record.KindSubagent, record.KindTask, record.KindRequest}, func(ctx context.Context, args []string) error {
		return c.attend(flags).Wait(ctx, args[0])
	})
	option.Duration(cmd, &flags.timeout, "timeout", "give up after this long, and exit 124")
	return cmd
}
