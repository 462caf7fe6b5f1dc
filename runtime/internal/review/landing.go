package review

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/checkpoint"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/git"
	"github.com/reeve-runtime/reeve/runtime/internal/worklog"
)

// MergedRefs is the folder, among a thread's refs, of the commits whose work has landed, though a squash may have left them out.
const MergedRefs = "merged/"

// Landing is all that a merge changes. It has happened once Ref has New, and is otherwise to be taken back.
type Landing struct {
	Into, Ref string
	Old, New  string // commits. New is empty until there is one
	Changes   record.Changes

	Top          string // the worktree's, or if that is on another machine, the repository's
	Worktree     Edit   // zero in that case
	Submodules   Submodules
	Branch       string // the worktree's
	Thread, Head string // whose it is, and the commit that it was at
	Admin        string // as in git.Commit

	// These are empty if the branch is not checked out.
	Checkout Edit
	Index    []git.Change
}

// repository is the one from which Ref is seen.
func (l Landing) repository(chore worklog.Chore) (*git.Repository, error) {
	return openToChange(cmp.Or(l.Checkout.Top, l.Top), chore)
}

func openToChange(dir string, chore worklog.Chore) (*git.Repository, error) {
	repo, err := git.Open(dir, string(chore))
	if err != nil {
		return nil, err
	}
	return repo.Uninterrupted(), nil
}

// Move is the one step that decides a landing. It fails if the branch has moved since it was planned.
func (l Landing) Move(chore worklog.Chore) error {
	repo, err := l.repository(chore)
	if err != nil {
		return err
	}
	if lock := repo.Index() + ".lock"; l.Checkout.Top != "" && staysLocked(lock) {
		return record.Conflict.Errorf("nothing was merged, since another git has the checkout locked: if none is running, remove %s", lock)
	}
	if l.Checkout.Top != "" && l.Ref != "HEAD" && repo.Branch() != l.Into {
		return record.Conflict.Errorf("nothing was merged, since %s is no longer checked out: try again", l.Into)
	}
	// An agent can name a branch, and can make the reflog a link to a shell's profile.
	if _, err := repo.Run("update-ref", "-m", "reeve: merge "+l.Thread, l.Ref, l.New, l.Old); err != nil {
		return record.Conflict.Errorf("nothing was merged, since %s has moved or is locked: try again (%v)", l.Into, err)
	}
	return nil
}

// Finish completes a landing that has happened, or takes back one that has not, and says which.
func (l Landing) Finish(chore worklog.Chore) (landed bool, _ error) {
	repo, err := l.repository(chore)
	if err := errors.Join(err, os.RemoveAll(l.Admin)); err != nil {
		return false, err
	}
	if l.New == "" || !repo.IsAncestor(l.New, l.Ref) {
		_, err := l.Worktree.Reversed().Apply()
		return false, err
	}
	// If the person has gone on to another commit meanwhile, the checkout is as they want it.
	if l.Checkout.Top != "" && repo.Resolve("HEAD") == l.New {
		if _, err := l.Checkout.Apply(); err != nil {
			return true, err
		}
		if err := l.updateIndex(repo); err != nil {
			return true, err
		}
	}
	return true, l.updateWorktree(chore)
}

// An editor may have the index locked for a moment.
const (
	lockTries = 20
	lockPause = 100 * time.Millisecond
)

func staysLocked(lock string) bool {
	for range lockTries {
		if !disk.Exists(lock) {
			return false
		}
		time.Sleep(lockPause)
	}
	return true
}

// updateIndex leaves all else that the person has staged.
func (l Landing) updateIndex(repo *git.Repository) (err error) {
	var entries strings.Builder
	var absent []string
	for _, change := range l.Index {
		if change.New == (git.Entry{}) {
			fmt.Fprintf(&entries, "0 %s\t%s\x00", change.Old.ID, change.Path)
			continue
		}
		fmt.Fprintf(&entries, "%s %s\t%s\x00", change.New.Mode, change.New.ID, change.Path)
		if _, err := os.Lstat(filepath.Join(l.Checkout.New, change.Path)); err != nil && change.New.IsFile() {
			absent = append(absent, change.Path) // from a sparse checkout
		}
	}
	for range lockTries {
		// Unless it expands a sparse index first, git puts an entry beside that of its folder, and then writes corrupt trees.
		_, err = repo.RunWithInput(entries.String(), "-c", "index.sparse=false", "update-index", "-z", "--index-info")
		if err == nil && len(absent) > 0 {
			_, err = repo.RunWithInput(git.Input(absent), "update-index", "--skip-worktree", "-z", "--stdin")
		}
		if err == nil {
			_, _ = repo.Run("update-index", "-q", "--refresh") // only so that the next git status is quick
			return nil
		}
		time.Sleep(lockPause)
	}
	return err
}

// updateWorktree puts it at the new commit, so that its next merge has only its later work.
func (l Landing) updateWorktree(chore worklog.Chore) error {
	if l.Worktree.Top == "" {
		return nil
	}
	repo, err := openToChange(l.Worktree.Top, chore)
	if err != nil {
		return err
	}
	if !repo.IsAncestor(l.Head, l.New) {
		if _, err := repo.Run("update-ref", checkpoint.Refs(l.Thread)+MergedRefs+l.Head, l.Head); err != nil {
			return err
		}
	}
	if err := l.Submodules.move(repo, l.Worktree.Top, chore); err != nil {
		return err
	}
	if head := repo.Resolve("HEAD"); head != l.Head && head != l.New {
		return nil // there has been a commit meanwhile, which is not to be lost
	}
	if err := l.moveHead(repo); err != nil {
		return err
	}
	_, err = repo.Run("reset", "--quiet") // which also ends a merge
	return err
}

// moveHead moves no branch but the worktree's own, and not even that if the agent has left it with commits that have not landed.
func (l Landing) moveHead(repo *git.Repository) error {
	branch := "refs/heads/" + l.Branch
	tip := repo.Resolve(branch)
	if tip != "" && !repo.IsAncestor(tip, l.Head) && !repo.IsAncestor(tip, l.New) {
		_, err := repo.Run("update-ref", "--no-deref", "-m", "reeve: merged", "HEAD", l.New)
		return err
	}
	if _, err := repo.Run("update-ref", "-m", "reeve: merged", branch, l.New, tip); err != nil {
		return err
	}
	_, err := repo.Run("symbolic-ref", "HEAD", branch)
	return err
}
