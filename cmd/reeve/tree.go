package main

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

// minSummary is the width that a summary keeps however deep in the tree it is.
const minSummary = 20

func (c *cli) treeCommand() *cobra.Command {
	return c.onRecord(&cobra.Command{
		Use:     "tree [THREAD]",
		Short:   "Draw who owns what",
		Long:    "Draw all that is live, or one thread with its recent history too.",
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
			owned := byOwner(state)
			for _, thread := range state.Threads {
				c.draw(thread, owned, "", "")
			}
		})
	})
}

func (c *cli) treeState(ctx context.Context, args []string) (record.State, error) {
	if len(args) > 0 {
		return c.daemon.Tree(ctx, args[0])
	}
	state, err := c.snapshot(ctx)
	state.Threads = slices.DeleteFunc(state.Threads, func(t record.Thread) bool { return !slices.Contains(t.Actions, record.ActionStop) })
	return state, err
}

// byOwner groups records under their owners, or under their thread if the owner is too old to be there.
func byOwner(state record.State) map[string][]record.Record {
	state.Items = nil
	owned, present := map[string][]record.Record{}, map[string]bool{}
	for r := range state.All() {
		owner := ""
		switch r := r.(type) {
		case record.Run:
			owner = r.Session
		case record.Subagent:
			owner = r.Owner
		case record.Request:
			owner = r.Owner
		}
		if present[r.Head().ID] = true; !present[owner] {
			owner = r.Head().Thread
		}
		owned[owner] = append(owned[owner], r)
	}
	return owned
}

func (c *cli) draw(r record.Record, owned map[string][]record.Record, branch, indent string) {
	h, about := r.Head(), term.Line(summary(r))
	status, idStyle := statusCell(h), term.Plain
	switch r := r.(type) {
	case record.Thread:
		about, idStyle = strings.TrimSuffix(term.Line(r.Provider)+" · "+string(r.Mode)+" · "+about, " · "), term.Bold
	case record.Request:
		status.Text = cmp.Or(decisionWords[r.Decision], status.Text)
	}
	room := max(c.out.Width()-uniseg.StringWidth(branch+h.ID+status.Text)-4, minSummary)
	line := c.out.Paint(term.Dim, branch) + c.out.Paint(idStyle, h.ID) + "  " + c.out.Paint(status.Style, status.Text) + "  " + term.Fit(about, room)
	c.out.Linef("%s", strings.TrimRight(line, " "))
	for i, child := range owned[h.ID] {
		if i < len(owned[h.ID])-1 {
			c.draw(child, owned, indent+"├─ ", indent+"│  ")
		} else {
			c.draw(child, owned, indent+"└─ ", indent+"   ")
		}
	}
}
