package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/placement"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

func (c *cli) providersCommand() *cobra.Command {
	var worker string
	cmd := c.online(&cobra.Command{
		Use:     "providers",
		Short:   "List the coding agents that the daemon can run, and what each can do",
		Example: "  reeve providers\n  reeve providers --worker big",
	}, func(ctx context.Context, _ []string) error {
		providers, err := placement.Providers(ctx, c.daemon, worker)
		if err != nil {
			return err
		}
		return c.report(providers, func() {
			var rows [][]term.Cell
			for _, p := range providers {
				rows = append(rows, []term.Cell{{Text: p.Name}, {Text: p.Protocol}, {Text: availability(p)}, {Text: phrase.List(p.Features), Style: term.Dim}})
			}
			c.out.WrappingTable([]string{"PROVIDER", "PROTOCOL", "STATUS", "FEATURES"}, rows)
		})
	})
	c.workerFlag(cmd, &worker)
	return cmd
}

func availability(p record.Provider) string {
	status := "installed"
	if !p.Available {
		status = "not installed"
	}
	if p.Default {
		status += ", the default"
	}
	return status
}
