package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime"
)

const demoProvider = "demo"

// demoThreads are the tour: one thread that finishes by itself, and a family that needs you.
// Neither is in auto mode, since the tour must work on every machine.
var demoThreads = []struct {
	mode   record.Mode
	rules  []record.Rule
	prompt string
}{
	{record.ModeEdits, []record.Rule{{Effect: record.Allow, Command: "go test *"}}, "Fix the failing test"},
	{record.ModeAsk, nil, "Prepare the release, and delegate what you can"},
}

func (c *cli) demoCommand() *cobra.Command {
	var options openOptions
	cmd := offline(&cobra.Command{
		Use:   "demo",
		Short: "Take a tour of the dashboard, with scripted agents",
		Long: `Serve a throwaway daemon with a family of scripted agents at work, and open its dashboard.
It needs no account, touches none of your files, and leaves nothing behind.`,
		Example: "  reeve demo\n  reeve demo --print",
	}, func(ctx context.Context, _ []string) (err error) {
		dir, err := os.MkdirTemp("", "reeve-demo-")
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
		// The project is kept apart, since edits mode asks about any change to the daemon's own data.
		work, err := os.MkdirTemp("", "reeve-project-")
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(work)) }()
		daemon, err := runtime.Open(ctx, runtime.Config{DataDir: dir, Settings: runtime.Settings{DefaultProvider: demoProvider}})
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, c.closeDaemon(daemon)) }()
		c.daemon = daemon.Client()
		if err := c.startDemo(ctx, filepath.Join(work, "stats")); err != nil {
			return err
		}
		if err := c.openDashboard(ctx, "", options); err != nil {
			return err
		}
		c.hint("Answer the agents in the inbox, or stop a subagent and see its request go with it. From another terminal:\n" +
			"  reeve --data " + dir + " tree\n  reeve --data " + dir + " open   # for another link\nCtrl-C ends the tour.")
		select {
		case <-ctx.Done():
		case <-daemon.Done():
		}
		return nil
	})
	cmd.Flags().BoolVar(&options.print, "print", false, "only print the dashboard's link")
	return cmd
}

func (c *cli) startDemo(ctx context.Context, project string) error {
	if err := os.Mkdir(project, 0o700); err != nil {
		return err
	}
	for _, t := range demoThreads {
		thread, err := c.daemon.CreateThread(ctx, record.CreateThread{Cwd: project, Provider: demoProvider, Mode: t.mode, Rules: t.rules})
		if err != nil {
			return err
		}
		if _, err := c.daemon.Send(ctx, thread.ID, record.Send{Prompt: t.prompt}); err != nil {
			return err
		}
	}
	return nil
}
