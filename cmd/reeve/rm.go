package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

func (c *cli) rmCommand() *cobra.Command {
	return c.onRecords(&cobra.Command{
		Annotations: marked(deliberate),
		Use:         "rm THREAD...",
		Short:       "Delete idle threads, those delegated from them, and their history",
		Long: `Delete each idle thread, those delegated from it, and their history. Their text leaves the disk
when the daemon next compacts its store, which 'reeve gc' does at once. Earlier backups and the
provider's own files keep it.` + severalHelp,
		Example: "  reeve rm thr_7x login",
	}, aThread, func(ctx context.Context, ids []string) error {
		return c.forEach(ctx, c.asFamilies(ctx, ids), func(id string) (result, error) { return c.remove(ctx, id) })
	})
}

// asFamilies lets a top-level thread stand for any beneath it that is given too, since those go with it.
func (c *cli) asFamilies(ctx context.Context, ids []string) []string {
	families := slices.Clone(ids)
	for i, id := range ids {
		if t, err := lookup.Thread(ctx, c.daemon, id); err == nil && slices.Contains(ids, t.Family) {
			families[i] = t.Family
		}
	}
	return families
}

func (c *cli) remove(ctx context.Context, thread string) (result, error) {
	left, err := c.daemon.DeleteThreadAndReport(ctx, thread)
	done := struct {
		record.Change
		record.Deletion
	}{record.Change{Deleted: []string{thread}}, left}
	return result{done, func() {
		c.out.Linef("deleted %s", c.asGiven(thread))
		showKept(c.out, left)
	}}, err
}

func showKept(console *term.Console, left record.Deletion) {
	for _, kept := range left.KeptWorktrees {
		console.Linef("%s", term.Line(wording.OnWorker("kept the worktree "+kept.Path, kept.Worker)+", on the branch "+kept.Branch+": "+kept.Reason))
	}
}
