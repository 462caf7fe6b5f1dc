package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/outcome"
)

func (c *cli) showCommand() *cobra.Command {
	return c.onRecord(&cobra.Command{
		Use:     "show ID",
		Short:   "Show one record in full",
		Example: "  reeve show req_4kq   # the whole command or diff\n  reeve show itm_9d    # a tool's whole output",
	}, record.Kinds(), func(ctx context.Context, args []string) error {
		r, err := c.daemon.Get(ctx, args[0])
		if item, isItem := r.(record.Item); isItem && item.Truncated {
			item.Text, err = lookup.Content(ctx, c.daemon, item.ID)
			item.Truncated = false
			r = item
		}
		if err != nil {
			return err
		}
		if c.json {
			return c.printJSON(r, "  ")
		}
		return c.describeInPlace(ctx, r)
	})
}

// describeInPlace fetches what is around a record, where that has a part in its description.
func (c *cli) describeInPlace(ctx context.Context, r record.Record) (err error) {
	var around record.State
	switch shown := r.(type) {
	case record.Request:
		r = lookup.AsOffered(ctx, c.daemon, shown)
		around, err = c.daemon.Tree(ctx, shown.Thread)
	case record.Thread, record.Run, record.Task:
		around, err = c.daemon.Tree(ctx, r.Head().ThreadID())
	}
	if err != nil {
		return err
	}
	c.listing().Record(ctx, r, around)
	id := r.Head().ID
	if thread := lookup.ThreadIn(around, r.Head().ThreadID()); thread.LastRun.ID == id {
		outcome.MarkRead(ctx, c.daemon, thread)
	} else if thread.ID == id {
		outcome.MarkRead(ctx, c.daemon, r)
	}
	return nil
}
