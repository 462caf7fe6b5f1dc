package worktree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/git"
)

var errDetached = errors.New("its folder is no longer a git worktree")

// checkFolder makes sure that git would speak of this worktree. Without its .git, git goes on to the directories above.
func checkFolder(w record.Worktree) error {
	_, err := os.Stat(w.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("its folder is gone, so its branch could not be checked")
	}
	if err != nil {
		return err
	}
	link, err := os.Lstat(filepath.Join(w.Path, ".git"))
	if err != nil || !link.Mode().IsRegular() {
		return errDetached
	}
	return nil
}

func checkTop(repo *git.Repository, w record.Worktree) error {
	top, err := repo.Run("rev-parse", "--show-toplevel")
	if err != nil {
		return err
	}
	folder, folderErr := os.Stat(w.Path)
	seen, seenErr := os.Stat(top)
	if folderErr != nil || seenErr != nil || !os.SameFile(folder, seen) {
		return errDetached
	}
	return nil
}

// states are the entries of a worktree's own git directory that hold work, and that would be deleted with it.
var states = []struct{ entry, reason string }{
	{"rebase-merge", "a rebase is in progress"},
	{"rebase-apply", "a rebase is in progress"},
	{"MERGE_HEAD", "a merge is in progress"},
	{"CHERRY_PICK_HEAD", "a cherry-pick is in progress"},
	{"REVERT_HEAD", "a revert is in progress"},
	{"sequencer", "a cherry-pick or a revert is in progress"},
	{"BISECT_LOG", "a bisection is in progress"},
	{"modules", "it holds a submodule's repository"},
	{"locked", "it is locked"},
}

func checkState(repo *git.Repository, _ record.Worktree) error {
	dir, err := repo.Run("rev-parse", "--absolute-git-dir")
	if err != nil {
		return err
	}
	for _, state := range states {
		_, err := os.Lstat(filepath.Join(dir, state.entry))
		if !errors.Is(err, fs.ErrNotExist) {
			return errors.New(state.reason)
		}
	}
	return nil
}

// checkCommits looks at every commit that only the worktree or its branch might still lead to.
func checkCommits(repo *git.Repository, w record.Worktree) error {
	branch := "refs/heads/" + w.Branch
	if _, err := repo.Run("rev-parse", "--verify", "--quiet", branch); err != nil {
		return fmt.Errorf("its branch %s has been renamed or deleted", w.Branch)
	}
	private, err := repo.Run("for-each-ref", "--format=%(objectname)", "refs/worktree", "refs/bisect", "refs/rewritten")
	if err != nil {
		return err
	}
	if err := checkReachable(repo, w, "HEAD\n"+branch+"\n"+private, "it has commits that are on no other branch"); err != nil {
		return err
	}
	earlier, err := repo.Run("rev-list", "--walk-reflogs", "HEAD", branch, "--")
	if err != nil {
		return err
	}
	beforeReset, _ := repo.Run("rev-parse", "--verify", "--quiet", "ORIG_HEAD") // there may be none; it is there even without reflogs
	return checkReachable(repo, w, "HEAD\n"+earlier+"\n"+beforeReset, "it has commits that are only in its reflog")
}

func checkReachable(repo *git.Repository, w record.Worktree, commits, reason string) error {
	// git stops reading at an empty line.
	input := strings.Join(strings.Fields(commits), "\n") + "\n"
	alone, err := repo.RunWithInput(input, "--no-replace-objects", "rev-list", "--max-count=1", "--stdin",
		"--not", "--exclude="+w.Branch, "--branches", "--remotes", "--tags")
	if err == nil && alone != "" {
		return errors.New(reason)
	}
	return err
}
