// Package worktree makes git worktrees for threads, through the git program. It removes only one that holds no work.
package worktree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/git"
	"github.com/reeve-runtime/reeve/runtime/internal/scratch"
)

// SharesFiles reports whether a thread is the owner, or works in its worktree.
func SharesFiles(t, owner record.Thread) bool {
	return t.ID == owner.ID || IsIn(owner, t.Worker, t.Cwd)
}

// IsIn reports whether a directory is in a thread's worktree, by whichever links it is named. For this machine, worker is "".
func IsIn(owner record.Thread, worker, dir string) bool {
	w := owner.Worktree
	switch {
	case w.Path == "" || worker != owner.Worker:
		return false
	case worker != "":
		return disk.IsWithin(w.Path, dir) // that machine's links cannot be followed from here
	}
	return disk.Exists(dir) && disk.IsWithin(disk.Real(w.Path), disk.Real(dir))
}

// CheckUnused proves that all that a worktree and its branch hold is stored elsewhere. Otherwise its error says in a few words what is not.
// merged has commits whose work has landed as another commit.
func CheckUnused(w record.Worktree, merged []string, folder string) error {
	return check{Worktree: w, merged: merged, folder: folder}.all()
}

func (c check) all() (err error) {
	if err := checkFolder(c.Worktree); err != nil {
		return err
	}
	c.Repository, err = git.Open(c.Path, c.folder)
	if err != nil {
		return err
	}
	defer c.Close()
	for _, step := range []func() error{c.top, c.state, c.commits, c.status, c.files} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// check is one of CheckUnused.
type check struct {
	*git.Repository
	record.Worktree
	isSubmodule bool
	merged      []string
	folder      string
}

// Tip returns the commit that a worktree's branch is at, for Discard.
func Tip(w record.Worktree, folder string) string {
	repo, err := git.Open(w.Path, folder)
	if err != nil {
		return ""
	}
	defer repo.Close()
	return repo.Resolve("refs/heads/" + w.Branch)
}

// Discard removes all that there is of a worktree, and its branch if that is still at a commit. It can be repeated.
func Discard(w record.Worktree, tip, folder string) error {
	repo, err := git.Open(w.Repository, folder)
	if err != nil {
		return errors.Join(err, scratch.Remove(w.Path))
	}
	defer repo.Close()
	if err := scratch.Remove(w.Path); err != nil {
		return err
	}
	defer repo.LockWorktrees()()
	if err := os.RemoveAll(filepath.Join(repo.CommonDir, "worktrees", filepath.Base(w.Path))); err != nil {
		return err
	}
	if branch := "refs/heads/" + w.Branch; tip != "" && repo.Resolve(branch) == tip {
		_, err = repo.Uninterrupted().Run("update-ref", "-d", branch, tip)
	}
	return err
}

// Describe returns what can be told of a worktree whose thread is gone.
func Describe(path, folder string) record.Worktree {
	w := record.Worktree{Path: path, Repository: disk.CheckoutOf(path).Repository}
	if repo, err := git.Open(path, folder); err == nil {
		defer repo.Close()
		w.Branch = repo.Branch()
	}
	return w
}

// Size adds up its files, in bytes.
func Size(w record.Worktree) (size int64) {
	_ = filepath.WalkDir(w.Path, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil // what cannot be read is not counted
	})
	return size
}
