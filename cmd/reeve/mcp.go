package main

import (
	"context"
	"errors"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/option"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/outside"
	"github.com/reeve-runtime/reeve/runtime"
)

func (c *cli) mcpCommand() *cobra.Command {
	create := record.CreateThread{Mode: record.ModeAsk}
	cmd := offline(&cobra.Command{
		Use:   "mcp",
		Short: "Let an agent outside Reeve delegate, over the Model Context Protocol",
		Long: `Give an agent that runs outside Reeve the tools to delegate, over the Model Context Protocol
on stdin and stdout. Its tasks work in this directory, no wider than --mode, and are stopped
when it exits. It cannot answer their requests, which wait in your inbox. If no daemon is
running, this starts one in the background.`,
		Example: `  claude mcp add reeve-tasks -- reeve mcp --mode edits
  codex mcp add reeve-tasks -- reeve mcp --provider claude --max-cost 5`,
	}, func(ctx context.Context, _ []string) error {
		ctx, stop := whileAttached(ctx)
		defer stop()
		return c.serveTools(ctx, create)
	})
	cmd.Flags().StringVarP(&create.Provider, "provider", "p", "", "the coding agent's `name`, for a task that names none (default: default_provider, or the first that is installed)")
	option.Choice(cmd, &create.Mode, "mode", "the widest mode that a task may have", record.Modes()...)
	option.Text(cmd, &create.Name, "name", "", "the `name` of the thread that the tasks are beneath")
	option.Budget(cmd, &create.Budget)
	c.completeProviders(cmd)
	return cmd
}

// serveTools checks its flags first, since the thread that has them may not be made for hours.
func (c *cli) serveTools(ctx context.Context, create record.CreateThread) (err error) {
	if err := record.CheckName(create.Name); err != nil && create.Name != "" {
		return exit.Usage(err)
	}
	create.Cwd, err = os.Getwd()
	if err != nil {
		return err
	}
	options := outside.Options{Revive: c.revive, Version: runtime.Version(), Thread: create}
	err = c.connectForProtocol(ctx, create.Provider)
	if err == nil {
		options.Daemon = c.daemon
		options.Tools, err = c.daemon.Tools(ctx)
	}
	// An agent that Reeve runs reads the person's settings too, and so starts this. It has the tools already.
	if errors.Is(err, record.Forbidden) {
		c.hint("No tools are offered: " + err.Error())
	} else if err != nil {
		return err
	}
	return outside.Serve(ctx, &mcp.StdioTransport{}, options)
}
