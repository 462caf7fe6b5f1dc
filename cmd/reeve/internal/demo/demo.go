// Package demo is the tour: a throwaway daemon with scripted agents at work. It owns that daemon's folders, and touches no other.
package demo

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// Provider is the scripted agent, which every machine has.
const Provider = "demo"

// threads are the tour: one thread that finishes by itself, and a family that needs you.
// Neither is in auto mode, since the tour must work on every machine.
var threads = []struct {
	mode   record.Mode
	rules  []record.Rule
	prompt string
}{
	{record.ModeEdits, []record.Rule{{Effect: record.Allow, Command: "go test *"}}, "Fix the failing test"},
	{record.ModeAsk, nil, "Prepare the release, and delegate what you can"},
}

// Serve calls invite once the agents have their prompts, and then serves until ctx ends or the daemon is shut down.
// It ends the daemon with closeDaemon, and leaves nothing behind.
func Serve(ctx context.Context, closeDaemon func(*runtime.Daemon) error, invite func(daemon *client.Client, dataDir string) error) (err error) {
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
	daemon, err := runtime.Open(ctx, runtime.Config{DataDir: dir, Settings: runtime.Settings{DefaultProvider: Provider}})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, closeDaemon(daemon)) }()

	tour := daemon.Client()
	if err := startThreads(ctx, tour, filepath.Join(work, "stats")); err != nil {
		return err
	}
	if err := invite(tour, dir); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
	case <-daemon.Done():
	}
	return nil
}

func startThreads(ctx context.Context, daemon *client.Client, project string) error {
	if err := os.Mkdir(project, 0o700); err != nil {
		return err
	}
	for _, t := range threads {
		thread, err := daemon.CreateThread(ctx, record.CreateThread{Cwd: project, Provider: Provider, Mode: t.mode, Rules: t.rules})
		if err != nil {
			return err
		}
		if _, err := daemon.Send(ctx, thread.ID, record.Send{Prompt: t.prompt}); err != nil {
			return err
		}
	}
	return nil
}
