package main

import (
	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/cmd/reeve/internal/option"
)

func (c *cli) effortFlag(cmd *cobra.Command, level *string, byDefault string) {
	cmd.Flags().StringVar(level, "effort", "", "how hard the model reasons: a `level` that 'reeve models' lists"+byDefault)
	option.Complete(cmd, "effort", c.completeFrom(c.offerEfforts))
}
