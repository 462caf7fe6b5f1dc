package listing

import (
	"cmp"
	"context"
	"fmt"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

// Worktrees says what each holds, and which have been pruned or could be.
func (p *Printer) Worktrees(ctx context.Context, worktrees []record.WorktreeStatus, pruned bool) {
	if len(worktrees) == 0 {
		p.err.Hint("There are no worktrees: 'reeve run --worktree' makes one.")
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
		rows = append(rows, []term.Cell{{Text: p.ownerOf(ctx, w)}, {Text: w.Branch}, {Text: measured}, workCell(w)})
		workers = append(workers, w.Worker)
		if w.Keep == "" {
			spare++
			size += w.Size
		}
	}
	p.out.Table(withWorkers([]string{"THREAD", "BRANCH", "SIZE", "UNMERGED WORK"}, rows, 1, workers))
	for _, w := range worktrees {
		if w.Thread == "" && !w.Removed { // and so 'reeve show' cannot say
			p.err.Hint(term.Line(w.Branch) + " is in " + wording.PathOn(w.Worker, w.Path))
		}
	}
	if pruned {
		p.err.Hint(fmt.Sprintf("Pruned %s, of %s.", phrase.Plural(spare, "worktree"), phrase.Bytes(size)))
	} else if spare > 0 {
		p.err.Hint(fmt.Sprintf("--prune would remove %s, of %s.", phrase.Plural(spare, "worktree"), phrase.Bytes(size)))
	}
}

func (p *Printer) ownerOf(ctx context.Context, w record.WorktreeStatus) string {
	if w.Thread == "" {
		return "deleted"
	}
	t, _ := lookup.Thread(ctx, p.daemon, w.Thread) // without it, the id will do
	return cmp.Or(t.Name, w.Thread)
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
