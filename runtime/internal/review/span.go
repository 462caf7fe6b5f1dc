package review

import (
	"cmp"
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/git"
)

// Span is the two trees between which a diff is.
type Span struct{ From, To string }

// OfRun gives a running one's work so far.
func (c *Checkout) OfRun(run record.Run) (Span, error) {
	switch {
	case c.isAfar && !c.HasEndOf(run):
		return Span{}, record.Unavailable.Errorf("the changes of run %s are only on worker %s, which is out of reach", run.ID, c.thread.Worker)
	case run.Before.Tree != "" && run.After.Tree != "":
		return Span{run.Before.Tree, run.After.Tree}, nil
	case run.IsClosed() && !run.StartedAt.IsZero():
		return Span{}, lacksCheckpoint(run)
	case run.Before.Tree == "":
		return c.nothing()
	}
	now, err := c.Now()
	return Span{run.Before.Tree, now.Tree}, err
}

func lacksCheckpoint(run record.Run) error {
	why := "it ran outside a git repository, or its end was not recorded"
	return record.Unsupported.Errorf("run %s has no checkpoint: %s", run.ID, cmp.Or(run.Changes.Error, why))
}

func (c *Checkout) nothing() (Span, error) {
	empty, err := c.Run("mktree")
	return Span{empty, empty}, err
}

// OfThread gives a worktree's work that has not been merged. In a directory that is shared, it gives
// the files that these runs have changed, from before the first of them to do so until after the last.
func (c *Checkout) OfThread(runs []record.Run) (Span, error) {
	if c.isAfar {
		return c.ofThreadAfar(runs)
	}
	if c.thread.Worktree.Path != "" && c.HasFiles() {
		now, err := c.Now()
		return Span{c.base(), now.Tree}, err
	}
	hasCheckpoint := func(run record.Run) bool { return run.After.Tree != "" || !run.IsClosed() }
	if len(runs) > 0 && !slices.ContainsFunc(runs, hasCheckpoint) { // an empty diff would say that nothing has changed
		return Span{}, lacksCheckpoint(runs[len(runs)-1])
	}
	first, last := map[string]git.Entry{}, map[string]git.Entry{}
	for _, run := range runs {
		if run.Before.Tree == "" || run.IsClosed() && run.Changes.Files == 0 {
			continue
		}
		span, err := c.OfRun(run)
		if err != nil {
			return span, err
		}
		changes, err := c.Changes(span.From, span.To)
		if err != nil {
			return span, err
		}
		for _, change := range changes {
			if _, isKnown := first[change.Path]; !isKnown {
				first[change.Path] = change.Old
			}
			last[change.Path] = change.New
		}
	}
	from, err := c.treeOf(first)
	if err != nil {
		return Span{}, err
	}
	to, err := c.treeOf(last)
	return Span{from, to}, err
}

func (c *Checkout) treeOf(entries map[string]git.Entry) (string, error) {
	index, err := c.indexOf(entries)
	if err != nil {
		return "", err
	}
	return index.Run("write-tree")
}

// base moves on if the worktree has taken in later commits of the branch that it came from, which are none of its work.
func (c *Checkout) base() string {
	w := c.thread.Worktree
	from := cmp.Or(w.Merged, w.From)
	if w.Base == "" { // an earlier release made it
		from = c.branchOfRepository()
	}
	tips := slices.DeleteFunc([]string{"HEAD", c.mergeHead()}, func(tip string) bool { return tip == "" })
	shared, err := c.Run(append([]string{"merge-base", "refs/heads/" + from}, tips...)...)
	if err == nil && (w.Base == "" || shared != w.Commit && c.IsAncestor(w.Commit, shared)) {
		return shared
	}
	return cmp.Or(w.Base, "HEAD")
}

func (c *Checkout) branchOfRepository() string {
	repo, err := git.Open(c.CommonDir, string(c.chore))
	if err != nil {
		return ""
	}
	return repo.Branch()
}

func (c *Checkout) mergeHead() string {
	if c.UnderWay() != git.Merging {
		return ""
	}
	return c.Resolve("MERGE_HEAD")
}
