package review

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/git"
	"github.com/reeve-runtime/reeve/runtime/internal/worklog"
)

// This file is for a worktree whose branch to merge into is on another machine. The merge is worked
// out and lands where the branch is, and the worktree is brought up to it afterwards.

// OpenAfar opens a repository that has been given the objects of a thread on another machine.
func OpenAfar(thread record.Thread, repository string, chore worklog.Chore, dataDir string) (*Checkout, error) {
	c, err := Open(record.Thread{Cwd: repository}, chore, dataDir)
	if err != nil {
		return nil, err
	}
	c.thread = thread
	c.thread.Worktree.Repository = repository
	c.isAfar = true
	return c, nil
}

// HasEndOf reports whether a run's second checkpoint is here. A turn that only commits has the files of the one before.
func (c *Checkout) HasEndOf(run record.Run) bool {
	held, _ := c.Held([]string{run.After.Tree, run.After.Head})
	return slices.Contains(held, run.After.Tree) && (run.After.Head == "" || slices.Contains(held, run.After.Head))
}

// ofThreadAfar refuses to show the work as it stood before the last run, since that would pass for all of it.
func (c *Checkout) ofThreadAfar(runs []record.Run) (Span, error) {
	w := c.thread.Worktree
	if len(runs) == 0 || w.Merged != "" && c.thread.Changes.Files == 0 && runs[len(runs)-1].After.Tree != "" {
		return c.nothing()
	}
	last, err := c.OfRun(runs[len(runs)-1])
	return Span{w.Base, last.To}, err
}

// layOutForHooks gives the person's hooks the merged files to run on, beside what their own checkout has installed.
func (m *Merge) layOutForHooks() error {
	c := m.own
	m.commit.Files = c.chore.Path("merged")
	if err := os.Mkdir(m.commit.Files, 0o700); err != nil {
		return err
	}
	view := c.WithIndex(c.chore.Path("merged.index")).WithFiles(m.commit.Files)
	if _, err := view.Run("read-tree", "--no-sparse-checkout", "--reset", "-u", m.tree); err != nil || m.target.hooks == "" {
		return err
	}
	repo, err := git.Open(m.target.hooks, string(c.chore))
	if err != nil {
		return err
	}
	ignored, err := repo.Run("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	for _, path := range git.Fields(ignored) {
		if strings.HasSuffix(path, "/") {
			err = errors.Join(err, linkEntries(filepath.Join(m.target.hooks, path), filepath.Join(disk.Real(m.commit.Files), path)))
		}
	}
	return err
}

// maxLinked is how many entries of one ignored folder hooks are given.
const maxLinked = 10_000

// linkEntries links to each entry of a folder. A link to the folder itself would not be ignored as that is.
func linkEntries(from, to string) (err error) {
	entries, _ := disk.Entries(from, maxLinked)
	if disk.Real(to) != to || disk.IsWithin(from, to) || os.Mkdir(to, 0o700) != nil {
		return nil //nolint:nilerr // the merged files have their own there, or lack the folder above
	}
	for _, entry := range entries {
		err = errors.Join(err, os.Symlink(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())))
	}
	return err
}

// Advance brings the worktree from some work to the commit that this has landed as. It can be repeated.
func (c *Checkout) Advance(from record.Checkpoint, commit string) error {
	if !c.HasFiles() {
		return nil
	}
	changes, err := c.Changes(from.Tree, commit)
	if err != nil {
		return err
	}
	edit, _, err := c.stage(changes, nil) // a file that is in the way is left, and so counts as later work
	if err != nil {
		return err
	}
	if _, err := edit.Apply(); err != nil {
		return err
	}
	return Landing{New: commit, Worktree: edit, Branch: c.thread.Worktree.Branch, Thread: c.thread.ID, Head: from.Head}.updateWorktree(c.chore)
}
