package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

func (c *cli) worktreesCommand() *cobra.Command {
	var prune bool
	cmd := offline(&cobra.Command{
		Use:   "worktrees",
		Short: "List the worktrees, or remove those whose work is merged",
		Long: `List the worktrees that Reeve has made, and what work each still holds. With --prune, remove
those that hold none, with their branches, and archive their threads. 'reeve fork' goes on
from such a thread.`,
		Example: "  reeve worktrees\n  reeve worktrees --prune",
	}, func(ctx context.Context, _ []string) error {
		return c.withAnyDaemon(ctx, func() error {
			list := c.daemon.Worktrees
			if prune {
				list = c.daemon.PruneWorktrees
			}
			worktrees, err := list(ctx)
			if err != nil {
				return err
			}
			return c.report(worktrees, func() { c.tabulateWorktrees(worktrees, prune) })
		})
	})
	cmd.Flags().BoolVar(&prune, "prune", false, "remove those that hold no work, and archive their threads")
	return cmd
}

func (c *cli) tabulateWorktrees(worktrees []record.WorktreeStatus, pruned bool) {
	if len(worktrees) == 0 {
		c.hint("There are no worktrees: 'reeve run --worktree' makes one.")
		return
	}
	var (
		rows    [][]term.Cell
		workers []string
		spare   int
		size    int64
	)
	for _, w := range worktrees {
		measured := phrase.Bytes(w.Size)
		if w.Size == 0 && w.Worker != "" { // which could not be asked
			measured = "-"
		}
		rows = append(rows, []term.Cell{{Text: cmp.Or(w.Thread, "deleted")}, {Text: w.Branch}, {Text: measured}, workCell(w)})
		workers = append(workers, w.Worker)
		if w.Keep == "" {
			spare++
			size += w.Size
		}
	}
	c.out.Table(withWorkers([]string{"THREAD", "BRANCH", "SIZE", "UNMERGED WORK"}, rows, 1, workers))
	for _, w := range worktrees {
		if w.Thread == "" && !w.Removed { // and so 'reeve show' cannot say
			c.hint(term.Line(w.Branch) + " is in " + wording.PathOn(w.Worker, w.Path))
		}
	}
	if pruned {
		c.hint(fmt.Sprintf("Pruned %s, of %s.", phrase.Plural(spare, "worktree"), phrase.Bytes(size)))
	} else if spare > 0 {
		c.hint(fmt.Sprintf("--prune would remove %s, of %s.", phrase.Plural(spare, "worktree"), phrase.Bytes(size)))
	}
}

func workCell(w record.WorktreeStatus) term.Cell {
	switch {
	case w.Keep != "":
		return term.Cell{Text: w.Keep, Style: term.Yellow}
	case w.Removed:
		return term.Cell{Text: "none: pruned", Style: term.Dim}
	case w.Merged != "":
		return term.Cell{Text: "none: merged into " + w.Merged, Style: term.Green}
	}
	return term.Cell{Text: "none"}
}
