package review

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/git"
)

// target is where a worktree's work is to land.
type target struct {
	name     string // a branch, or HEAD
	commit   string
	checkout *Checkout // that has it checked out, if any
	hooks    string    // the person's checkout, from which a relative core.hooksPath counts
}

func (t target) ref() string {
	if t.name == "HEAD" {
		return t.name
	}
	return "refs/heads/" + t.name
}

// findTarget takes, for a worktree that came from no branch, whatever its repository has checked out.
func (c *Checkout) findTarget(into string) (t target, _ error) {
	w := c.thread.Worktree
	main := cmp.Or(w.Repository, strings.TrimSuffix(c.CommonDir, "/.git"))
	t.name = cmp.Or(strings.TrimPrefix(into, "refs/heads/"), w.From, c.branchOfRepository(), "HEAD")
	tops, err := c.Worktrees()
	if err != nil {
		return t, err
	}
	tops[0].Path = main // for a submodule, git gives its git directory
	for i, top := range tops {
		if !disk.IsCheckout(top.Path) { // it is bare, or gone
			continue
		}
		isTarget := top.Branch == t.name || i == 0 && t.name == "HEAD"
		if (isTarget || t.hooks == "") && !c.isAgents(top.Path) {
			t.hooks = top.Path
		}
		if isTarget && t.checkout == nil {
			t.checkout, err = Open(record.Thread{Header: record.Header{ID: "target"}, Cwd: top.Path}, c.chore, c.data)
		}
	}
	if err != nil {
		return t, err
	}
	t.commit = cmp.Or(t.checkout, c).Resolve(t.ref())
	switch {
	case t.commit == "" || t.name == "HEAD" && t.checkout == nil:
		return t, record.Invalid.Errorf("there is no branch %.200q: name another to merge into", t.name)
	case into == "" && w.From == "" && w.Commit != "" && !c.IsAncestor(w.Commit, t.commit):
		return t, record.Invalid.Errorf("the worktree came from no branch, and from a commit that %s lacks: name a branch to merge into", t.name)
	case t.checkout != nil && t.checkout.Top == c.Top && !c.isAfar:
		return t, record.Invalid.Errorf("%s is the worktree's own branch: name another to merge into", t.name)
	case c.isBeingRebased(t.ref()):
		return t, record.Conflict.Errorf("nothing was merged, since %s is being rebased: finish that first", t.name)
	case t.checkout != nil && t.checkout.UnderWay() != "":
		return t, record.Conflict.Errorf("nothing was merged, since %s is in progress in %s: finish that first", t.checkout.UnderWay(), t.checkout.Top)
	}
	return t, nil
}

// isBeingRebased finds a branch that no checkout has for the moment, and that a rebase will set when it ends.
func (c *Checkout) isBeingRebased(ref string) bool {
	dirs := []string{c.CommonDir}
	entries, _ := disk.Entries(filepath.Join(c.CommonDir, "worktrees"), git.MaxWorktrees)
	for _, entry := range entries {
		dirs = append(dirs, filepath.Join(c.CommonDir, "worktrees", entry.Name()))
	}
	for _, dir := range dirs {
		for _, state := range []string{"rebase-merge", "rebase-apply"} {
			if name, _ := disk.ReadFile(filepath.Join(dir, state, "head-name")); strings.TrimSpace(string(name)) == ref {
				return true
			}
		}
	}
	return false
}
