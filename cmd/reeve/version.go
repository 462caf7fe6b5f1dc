package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/runtime"
)

func (c *cli) versionCommand() *cobra.Command {
	return offline(&cobra.Command{Use: "version", Short: "Print the version", Example: "  reeve version"},
		func(context.Context, []string) error {
			return c.report(map[string]string{"version": runtime.Version()}, func() { c.out.Linef("reeve %s", runtime.Version()) })
		})
}
