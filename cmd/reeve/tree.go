package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/stream"
)

func (c *cli) treeCommand() *cobra.Command {
	return c.onRecord(&cobra.Command{
		Use:     "tree [THREAD]",
		Short:   "Draw who owns what",
		Long:    "Draw all that is live, or one thread and those beneath it, with recent history too.",
		Example: "  reeve tree\n  reeve tree thr_7x",
	}, aThread, func(ctx context.Context, args []string) error {
		state, err := c.treeState(ctx, args)
		if err != nil {
			return err
		}
		return c.report(state, func() {
			if len(state.Threads) == 0 {
				c.hint("Nothing is live. 'reeve tree THREAD' draws an idle thread's history.")
			}
			c.listing().Tree(ctx, state)
		})
	})
}

func (c *cli) treeState(ctx context.Context, args []string) (record.State, error) {
	if len(args) > 0 {
		return c.daemon.Tree(ctx, args[0])
	}
	state, err := stream.Snapshot(ctx, c.daemon)
	view := lookup.ViewOf(state)
	wanted := map[string]bool{}
	for r := range state.All() {
		if t, isThread := r.(record.Thread); isThread && !t.Live() {
			continue
		}
		for t, ok := view.Get(r.Head().ThreadID()).(record.Thread); ok; t, ok = view.Get(t.Parent).(record.Thread) {
			wanted[t.ID] = true
		}
	}
	state.Threads = slices.DeleteFunc(state.Threads, func(t record.Thread) bool { return !wanted[t.ID] })
	return state, err
}
