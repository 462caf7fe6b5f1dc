package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/editor"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/option"
	"github.com/reeve-runtime/reeve/runtime"
)

func (c *cli) acpCommand() *cobra.Command {
	options := editor.Options{Revive: c.revive}
	cmd := offline(&cobra.Command{
		Use:   "acp",
		Short: "Be an editor's agent, over the Agent Client Protocol",
		Long: `Be the agent of an editor, such as Zed, over the Agent Client Protocol on stdin and stdout.
Each of its sessions is a thread. A request shows in the editor and in the inbox, and the
first answer wins. Closing the editor stops no work. If no daemon is running, this starts
one in the background.`,
		Example: `  reeve acp --provider codex --mode edits   # as the command in an editor's settings
  acpx --agent 'reeve acp --provider demo' exec "Fix the failing test"`,
	}, func(ctx context.Context, _ []string) error {
		ctx, stop := whileAttached(ctx)
		defer stop()
		if err := c.connectForProtocol(ctx, options.Provider); err != nil {
			return err
		}
		options.Daemon = c.daemon
		options.Version = runtime.Version()
		return editor.Serve(ctx, os.Stdin, os.Stdout, options)
	})
	cmd.Flags().StringVarP(&options.Provider, "provider", "p", "", "the coding agent's `name`, for new threads (default: default_provider, or the first that is installed)")
	option.Choice(cmd, &options.Mode, "mode", "the mode that new threads begin in (default: the provider's, or ask)", record.Modes()...)
	c.completeProviders(cmd)
	return cmd
}
