package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/card"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/delay"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/stream"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
	"github.com/reeve-runtime/reeve/runtime/client"
)

func (c *cli) requestsCommand() *cobra.Command {
	var watch bool
	cmd := c.online(&cobra.Command{
		Use:     "requests",
		Short:   "List what is waiting for a person",
		Long:    "List the pending requests of all threads. The table shortens them: 'reeve show' has all that one asks.",
		Example: "  reeve requests\n  reeve requests -w",
	}, func(ctx context.Context, _ []string) error {
		if watch {
			return c.watchRequests(ctx)
		}
		return c.listRequests(ctx)
	})
	cmd.Flags().BoolVarP(&watch, "watch", "w", false, "keep showing requests as they open and close")
	return cmd
}

func (c *cli) listRequests(ctx context.Context) error {
	requests, err := client.Collect(c.daemon.Requests(ctx, client.RequestFilter{Status: record.Pending}))
	if err != nil {
		return err
	}
	if c.json {
		return c.printJSON(requests, "  ")
	}
	askers, err := lookup.Askers(ctx, c.daemon, requests)
	if err != nil {
		return err
	}
	c.listing().Requests(requests, askers)
	return nil
}

func (c *cli) watchRequests(ctx context.Context) error {
	var view client.View
	shown, lost := map[string]bool{}, false // those shown as pending, and whether the link is
	c.hint("Watching for requests. Ctrl-C ends this.")
	for event, err := range stream.Follow(ctx, c.daemon, "", stream.ForEver) {
		if err != nil {
			return err
		}
		stream.Apply(&view, event, c.err)
		if event.Type == "" {
			lost = true
		} else if lost && view.Live() {
			lost = false
			c.hint("Connected again.")
		}
		news := event.Change.Requests
		if event.Type == record.EventSnapshot || len(event.Change.Deleted) > 0 {
			news = append(news, c.vanished(ctx, &view, shown)...)
		}
		for _, r := range news {
			if r.IsClosed() != shown[r.ID] {
				continue
			}
			shown[r.ID] = true
			if r.IsClosed() {
				delete(shown, r.ID)
			}
			if err := c.announce(ctx, r, &view); err != nil {
				return err
			}
		}
	}
	return nil
}

// vanished returns the shown requests that a snapshot has left out, which is
// how it says that they have closed. It forgets those of a deleted thread.
func (c *cli) vanished(ctx context.Context, view *client.View, shown map[string]bool) (closed []record.Request) {
	for id := range shown {
		if view.Get(id) != nil {
			continue
		}
		if r, err := lookup.Request(ctx, c.daemon, id); err == nil {
			closed = append(closed, r)
		} else {
			delete(shown, id)
		}
	}
	return closed
}

func (c *cli) announce(ctx context.Context, preview record.Request, view *client.View) error {
	r, err := lookup.WholeRequest(ctx, c.daemon, preview)
	switch {
	case err != nil:
		return err
	case c.json:
		return c.printJSON(r, "")
	case delay.AwaitsDelivery(r, view):
		c.out.Block("", term.Dim, r.ID+" "+wording.Ending(r)+", "+wording.NotYetDelivered)
	case preview.IsClosed():
		c.out.Block("", term.Dim, r.ID+" "+wording.Ending(r))
	default:
		r = lookup.AsOffered(ctx, c.daemon, r)
		card.Show(c.out, r, view)
		c.out.Block("  ", term.Dim, card.HowToAnswer(r))
	}
	return nil
}
