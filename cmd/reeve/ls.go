package main

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/runtime/client"
)

func (c *cli) lsCommand() *cobra.Command {
	var all bool
	cmd := c.online(&cobra.Command{
		Use:     "ls",
		Short:   "List threads",
		Example: "  reeve ls\n  reeve ls --all --json",
	}, func(ctx context.Context, _ []string) error {
		threads, err := client.Collect(c.daemon.Threads(ctx, client.ThreadFilter{}))
		if err != nil {
			return err
		}
		total := len(threads)
		threads = slices.DeleteFunc(byFamily(threads), func(t record.Thread) bool {
			return !all && t.PendingRequests == 0 && (putAside(t) != "" || t.Parent != "" && t.Status == record.Idle && !t.QueueHeld)
		})
		return c.report(threads, func() {
			if len(threads) > 0 {
				c.tabulate(threads)
			}
			if total == 0 {
				c.hint("There are no threads yet: 'reeve run' starts one.")
			} else if hidden := total - len(threads); hidden > 0 {
				c.hint(strconv.Itoa(hidden) + " settled, snoozed, archived, or delegated and idle: --all shows them.")
			}
		})
	})
	cmd.Flags().BoolVarP(&all, "all", "a", false, "include those that are settled, snoozed, archived, or delegated and idle")
	return cmd
}

// byFamily puts each thread's children right after it.
func byFamily(threads []record.Thread) []record.Thread {
	children, ordered := map[string][]record.Thread{}, threads[:0:0]
	for _, t := range threads {
		children[t.Parent] = append(children[t.Parent], t)
	}
	var add func(parent string)
	add = func(parent string) {
		for _, t := range children[parent] {
			ordered = append(ordered, t)
			add(t.ID)
		}
	}
	add("")
	return ordered
}

// putAside says how a thread has been put aside, or "" if it has not.
func putAside(t record.Thread) string {
	switch {
	case t.Worktree.Removed:
		return "pruned"
	case t.Archived:
		return "archived"
	case t.Settled:
		return "settled"
	case t.SnoozedUntil.After(time.Now()):
		return "snoozed " + span(time.Until(t.SnoozedUntil))
	}
	return ""
}

func (c *cli) tabulate(threads []record.Thread) {
	hasChanges := slices.ContainsFunc(threads, func(t record.Thread) bool { return changesCell(t).Text != "" })
	var rows [][]term.Cell
	branches := map[string]string{}
	for _, t := range threads {
		if t.Parent != "" {
			branches[t.ID] = branches[t.Parent] + "↳ "
		}
		status := standing(t)
		if how := putAside(t); how != "" {
			status.Text = how
		} else if t.PendingRequests > 0 {
			status.Text += " (" + strconv.Itoa(t.PendingRequests) + ")"
		}
		row := []term.Cell{
			{Text: t.ID}, status, {Text: t.Provider}, {Text: string(cmp.Or(t.AppliedMode, t.Mode))}, {Text: span(time.Since(t.CreatedAt))},
			{Text: placeOf(t), Style: term.Dim},
		}
		if hasChanges {
			row = append(row, changesCell(t))
		}
		rows = append(rows, append(row, term.Cell{Text: branches[t.ID] + t.Title}))
	}
	headings := []string{"THREAD", "STATUS", "PROVIDER", "MODE", "AGE", "DIRECTORY"}
	if hasChanges {
		headings = append(headings, "CHANGES")
	}
	c.out.Table(append(headings, "TITLE"), rows)
}

// placeOf names a worktree by its repository, since its own folder has only an id.
func placeOf(t record.Thread) string {
	if t.Worktree.Repository != "" {
		return filepath.Base(t.Worktree.Repository) + " (worktree)"
	}
	return filepath.Base(t.Cwd)
}

func changesCell(t record.Thread) term.Cell {
	words := briefChanges(t.Changes)
	if words == "" && t.Worktree.Merged != "" && t.Status == record.Idle {
		return term.Cell{Text: "merged", Style: term.Green}
	}
	return term.Cell{Text: words}
}
