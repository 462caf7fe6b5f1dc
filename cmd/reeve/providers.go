package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

func (c *cli) providersCommand() *cobra.Command {
	return c.online(&cobra.Command{
		Use:     "providers",
		Short:   "List the coding agents that the daemon can run",
		Example: "  reeve providers",
	}, func(ctx context.Context, _ []string) error {
		providers, err := c.daemon.Providers(ctx)
		if err != nil {
			return err
		}
		return c.report(providers, func() {
			var rows [][]term.Cell
			for _, p := range providers {
				rows = append(rows, []term.Cell{{Text: p.Name}, {Text: p.Protocol}, {Text: availability(p)}})
			}
			c.out.Table([]string{"PROVIDER", "PROTOCOL", "STATUS"}, rows)
		})
	})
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
