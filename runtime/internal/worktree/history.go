package worktree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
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

func (c check) top() error {
	top, err := c.Run("rev-parse", "--show-toplevel")
	if err != nil {
		return err
	}
	if !disk.SameFile(c.Path, top) {
		return errDetached
	}
	return nil
}

// state looks for what holds work in a worktree's own git directory, and would be deleted with it.
func (c check) state() error {
	if underWay := c.UnderWay(); underWay != "" {
		return errors.New(underWay + " is in progress")
	}
	if disk.Exists(filepath.Join(c.GitDir, "locked")) {
		return errors.New("it is locked")
	}
	hasOwn, err := git.HasOwnObjects(filepath.Join(c.GitDir, "modules"))
	if hasOwn {
		return errors.New("a submodule's repository in it has commits or files of its own")
	}
	return err
}

// commits looks at every one that only the worktree or its branch might still lead to.
func (c check) commits() error {
	if c.isSubmodule {
		return nil // it has no object of its own
	}
	tips := []string{"HEAD"}
	if branch := c.Worktree.Branch; branch != "" {
		tips = append(tips, "refs/heads/"+branch)
		if c.Resolve(tips[1]) == "" {
			return fmt.Errorf("its branch %s has been renamed or deleted", branch)
		}
	}
	private, err := c.Run("for-each-ref", "--format=%(objectname)", "refs/worktree", "refs/bisect", "refs/rewritten")
	if err != nil {
		return err
	}
	if err := c.reachable(append(strings.Fields(private), tips...), "it has commits that are on no other branch"); err != nil {
		return err
	}
	earlier, err := c.Run(slices.Concat([]string{"rev-list", "--walk-reflogs"}, tips, []string{"--"})...)
	if err != nil {
		return err
	}
	// ORIG_HEAD is there even without reflogs.
	return c.reachable(strings.Fields("HEAD "+earlier+" "+c.Resolve("ORIG_HEAD")), "it has commits that are only in its reflog")
}

func (c check) reachable(commits []string, reason string) error {
	for _, commit := range c.merged {
		commits = append(commits, "^"+commit)
	}
	alone, err := c.RunWithInput(strings.Join(commits, "\n")+"\n", "--no-replace-objects", "rev-list", "--max-count=1", "--stdin",
		"--not", "--exclude="+c.Worktree.Branch, "--branches", "--remotes", "--tags")
	if err == nil && alone != "" {
		return errors.New(reason)
	}
	return err
}
