package review

import (
	"path"
	"slices"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/git"
)

// Undo plans to reverse a run's changes, and to keep whatever has been done since.
func (c *Checkout) Undo(run record.Run) (e Edit, undone command.Undone, _ error) {
	const inTheWay = "nothing was undone, since later work is in the way in %s"
	if run.Before.Tree == "" || run.After.Tree == "" {
		return e, undone, lacksCheckpoint(run)
	}
	now, err := c.Now()
	if err != nil {
		return e, undone, err
	}
	tree, conflicts, err := c.mergeTrees(run.After.Tree, now.Tree, run.Before.Tree)
	if err != nil {
		return e, undone, err
	}
	if len(conflicts) > 0 {
		return e, undone, conflict(inTheWay, conflicts)
	}
	if tree == now.Tree {
		return e, undone, record.Invalid.Errorf("there is nothing to undo: the files have none of the changes of run %s", run.ID)
	}
	changes, err := c.Changes(now.Tree, tree)
	if err == nil {
		changes, err = c.sparingIgnored(changes, tree)
	}
	if err != nil {
		return e, undone, err
	}
	e, obstacles, err := c.stage(changes, nil)
	if err != nil {
		return e, undone, err
	}
	if len(obstacles) > 0 {
		return e, undone, conflict(inTheWay, obstacles)
	}
	undone = command.Undone{Run: run.ID, Before: now, After: record.Checkpoint{Tree: tree, Head: now.Head}}
	undone.Changes, err = c.Summary(now.Tree, tree)
	if err != nil {
		return e, undone, err
	}
	return e, undone, c.Keep(now.Tree, tree)
}

// sparingIgnored leaves out the removal of a file that a tree ignores. Such a one, as .env, may
// have been there all along, and only have come into a checkpoint because the agent stopped git from ignoring it.
func (c *Checkout) sparingIgnored(changes []git.Change, tree string) ([]git.Change, error) {
	var removed []string
	for _, change := range changes {
		if change.New == (git.Entry{}) {
			removed = append(removed, change.Path)
		}
	}
	if len(removed) == 0 {
		return changes, nil
	}
	entries, err := c.Entries(tree)
	if err != nil {
		return nil, err
	}
	for name := range entries {
		if path.Base(name) != ".gitignore" {
			delete(entries, name)
		}
	}
	dir := c.chore.Path("ignores")
	if err := c.checkOut(entries, dir); err != nil {
		return nil, err
	}
	ignored, err := c.Ignored(removed, "--git-dir="+c.GitDir, "--work-tree="+dir, "-C", dir)
	return slices.DeleteFunc(changes, func(change git.Change) bool { return ignored[change.Path] }), err
}
