package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/cmd/reeve/internal/placement"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

func (c *cli) modelsCommand() *cobra.Command {
	var worker string
	cmd := c.online(&cobra.Command{
		Use:               "models [PROVIDER]",
		Short:             "List a provider's models, and the efforts that each takes",
		Long:              "List what --model and --effort take for a provider, or for the default one. It is started to be asked.",
		Example:           "  reeve models\n  reeve models codex\n  reeve models codex --worker big",
		ValidArgsFunction: firstArgument(c.completeFrom(c.offerProviders)),
	}, func(ctx context.Context, args []string) error {
		provider, err := placement.Provider(ctx, c.daemon, worker, cmp.Or(args...))
		if err != nil {
			return err
		}
		c.err.Spin("Asking " + term.Line(provider.Name))
		models, err := c.daemon.ModelsOn(ctx, worker, provider.Name)
		c.err.StopSpinning()
		if err != nil {
			return err
		}
		return c.report(models, func() {
			if len(models) == 0 {
				c.hint(provider.Name + " lists no models: 'reeve doctor " + provider.Name + "' on its machine says whether it is logged in.")
				return
			}
			c.listing().Models(models)
			if len(args) == 0 {
				c.hint("These are " + provider.Name + "'s. 'reeve models PROVIDER' lists another's.")
			}
		})
	})
	c.workerFlag(cmd, &worker)
	return cmd
}
