package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/cmd/reeve/internal/demo"
	"github.com/reeve-runtime/reeve/runtime/client"
)

func (c *cli) demoCommand() *cobra.Command {
	var options openOptions
	cmd := offline(&cobra.Command{
		Use:   "demo",
		Short: "Take a tour of the dashboard, with scripted agents",
		Long: `Serve a throwaway daemon with a family of scripted agents at work, and open its dashboard.
It needs no account, touches none of your files, and leaves nothing behind.`,
		Example: "  reeve demo\n  reeve demo --print",
	}, func(ctx context.Context, _ []string) error {
		return demo.Serve(ctx, c.launcher().Close, func(daemon *client.Client, dir string) error {
			c.daemon = daemon
			if err := c.openDashboard(ctx, "", options); err != nil {
				return err
			}
			c.hint("Answer the agents in the inbox, or stop a subagent and see its request go with it. From another terminal:\n" +
				"  reeve --data " + dir + " tree\n  reeve --data " + dir + " open   # for another link\nCtrl-C ends the tour.")
			return nil
		})
	})
	cmd.Flags().BoolVar(&options.print, "print", false, "only print the dashboard's link")
	return cmd
}
