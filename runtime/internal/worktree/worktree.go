// Package worktree makes git worktrees for threads, through the git program.
// It never merges one, and removes only one that holds no work.
package worktree

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/git"
)

// Add makes a worktree, in parent, of the repository that dir is in, on a new branch from dir's HEAD.
func Add(dir, parent, name string) (command.Checkout, error) {
	repo, err := git.Open(dir, parent)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return command.Checkout{}, record.Unsupported.Errorf("a worktree needs git, which is not on the daemon's PATH")
	case errors.Is(err, git.ErrNoRepository):
		return command.Checkout{}, record.Invalid.Errorf("a worktree needs a git repository, and there is none at %q: work without one (%v)", dir, err)
	case err != nil:
		return command.Checkout{}, record.Unavailable.Errorf("the worktree could not be made: %v", err)
	}
	defer repo.Close()
	if _, err := repo.Run("rev-parse", "--verify", "--quiet", "HEAD"); err != nil {
		return command.Checkout{}, record.Invalid.Errorf("the repository at %q has no commit for a worktree to start from: make one, or work without a worktree", dir)
	}
	prefix, err := repo.Run("rev-parse", "--show-prefix")
	if err != nil {
		return command.Checkout{}, record.Unavailable.Errorf("the worktree could not be made: %v", err)
	}
	repository := filepath.Clean(strings.TrimSuffix(repo.CommonDir, "/.git"))
	w := record.Worktree{Path: filepath.Join(parent, name), Branch: "reeve/" + name, Repository: repository}
	checkout := command.Checkout{Worktree: w, Cwd: filepath.Join(w.Path, prefix)}
	if err := repo.AddWorktree(w.Path, w.Branch); err != nil {
		return command.Checkout{}, record.Unavailable.Errorf("the worktree could not be made: %v", err)
	}
	// An agent could have committed a link in its directory's place, and a sandbox would be made where that leads.
	if !disk.IsWithin(disk.Real(w.Path), disk.Real(checkout.Cwd)) {
		return command.Checkout{}, errors.Join(record.Invalid.Errorf("in the last commit, %q is a link that leads out of the repository", dir), Remove(w))
	}
	// git does not check out a directory that has no committed file.
	return checkout, os.MkdirAll(checkout.Cwd, 0o750)
}

// Contains reports whether a directory is in a worktree, by whichever links it is named.
func Contains(w record.Worktree, dir string) bool {
	top, topErr := filepath.EvalSymlinks(w.Path)
	dir, dirErr := filepath.EvalSymlinks(dir)
	relative, err := filepath.Rel(top, dir)
	return errors.Join(topErr, dirErr, err) == nil && filepath.IsLocal(relative)
}

// RemoveUnused removes a worktree and its branch, if all that they hold is proved to be stored elsewhere.
// Otherwise its error says in a few words why they are kept.
func RemoveUnused(w record.Worktree) error {
	if err := checkFolder(w); err != nil {
		return err
	}
	repo, err := git.Open(w.Path, filepath.Dir(w.Path))
	if err != nil {
		return err
	}
	defer repo.Close()
	for _, check := range []func(*git.Repository, record.Worktree) error{checkTop, checkState, checkCommits, checkStatus, checkFiles} {
		if err := check(repo, w); err != nil {
			return err
		}
	}
	return Remove(w)
}

// Remove removes a worktree and its branch. It is for one that no thread has had.
func Remove(w record.Worktree) error {
	repo, err := git.Open(w.Path, filepath.Dir(w.Path))
	if err != nil {
		return err
	}
	defer repo.Close()
	if _, err := repo.Run("worktree", "remove", w.Path); err != nil {
		return err
	}
	common, err := git.Open(repo.CommonDir, filepath.Dir(w.Path))
	if err != nil {
		return err
	}
	defer common.Close()
	_, err = common.Run("branch", "--delete", "--force", w.Branch)
	return err
}
