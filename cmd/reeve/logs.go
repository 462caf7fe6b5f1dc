package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/outcome"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/stream"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/timeline"
	"github.com/reeve-runtime/reeve/runtime/client"
)

func (c *cli) logsCommand() *cobra.Command {
	var follow bool
	cmd := c.onRecord(&cobra.Command{
		Use:     "logs THREAD",
		Short:   "Print a thread's timeline",
		Long:    "Print a thread's timeline. With --json it is the runs, tasks, requests and items; with -f too, each change follows on a line.",
		Example: "  reeve logs thr_7x\n  reeve logs thr_7x -f",
	}, aThread, func(ctx context.Context, args []string) error {
		printed := timeline.New(c.daemon, c.out, args[0])
		printed.Prompts = true
		defer c.out.EndLine()
		show := func(change record.Change) error {
			if c.json {
				return c.printJSON(change, "")
			}
			return printed.Show(ctx, change)
		}
		// History is read only once the stream is open, so that nothing falls between the two.
		for event, err := range stream.Follow(ctx, c.daemon, args[0], stream.ForEver) {
			thread := lookup.ThreadIn(event.Change.State, args[0])
			switch {
			case err != nil:
				return err
			case event.Type == "":
				c.out.EndLine()
				c.hint(stream.LinkLost)
			case event.Type == record.EventSnapshot:
				if !c.json {
					printed.ShowOrigin(event.Change.State)
				}
				err = c.addHistory(ctx, args[0], &event.Change.State)
			}
			if err == nil && !event.Change.Empty() {
				err = show(event.Change)
			}
			if err == nil && !c.json {
				outcome.MarkRead(ctx, c.daemon, thread)
			}
			if err != nil || !follow || len(event.Change.Deleted) > 0 {
				return err
			}
		}
		return nil
	})
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "keep printing as it grows")
	return cmd
}

// addHistory replaces a snapshot's recent records with all that there are.
func (c *cli) addHistory(ctx context.Context, thread string, state *record.State) error {
	var runs, tasks, requests, items error
	if c.json { // a timeline goes by them to say that a worker is away
		state.Threads = nil
		state.Sessions = nil
	}
	state.Tasks, tasks = client.Collect(c.daemon.Tasks(ctx, thread, client.OldestFirst))
	state.Runs, runs = client.Collect(c.daemon.Runs(ctx, thread, client.OldestFirst))
	state.Requests, requests = client.Collect(c.daemon.Requests(ctx, client.RequestFilter{Thread: thread}))
	state.Items, items = client.Collect(c.daemon.Items(ctx, thread, client.OldestFirst))
	return cmp.Or(runs, tasks, requests, items)
}
