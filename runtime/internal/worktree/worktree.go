// Package worktree makes git worktrees for threads, through the git program.
// It never merges one, and removes only one that holds no work.
package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
)

const (
	// timeout bounds one call of git. Checking out a large repository takes a while.
	timeout = 2 * time.Minute
	// maxComplaint is how much of git's error is quoted, in bytes.
	maxComplaint = 1 << 10
)

// Add makes a worktree, in parent, of the repository that dir is in, on a new branch from dir's HEAD.
func Add(dir, parent, name string) (command.Checkout, error) {
	prefix, err := git(dir, "rev-parse", "--show-prefix")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return command.Checkout{}, record.Unsupported.Errorf("a worktree needs git, which is not on the daemon's PATH")
	case err != nil:
		return command.Checkout{}, record.Invalid.Errorf("a worktree needs a git repository, and there is none at %q: work without one (%v)", dir, err)
	}
	if _, err := git(dir, "rev-parse", "--verify", "--quiet", "HEAD"); err != nil {
		return command.Checkout{}, record.Invalid.Errorf("the repository at %q has no commit for a worktree to start from: make one, or work without a worktree", dir)
	}
	gitDir, err := commonDir(dir)
	if err != nil {
		return command.Checkout{}, record.Unavailable.Errorf("the worktree could not be made: %v", err)
	}
	repository := filepath.Clean(strings.TrimSuffix(gitDir, "/.git"))
	w := record.Worktree{Path: filepath.Join(parent, name), Branch: "reeve/" + name, Repository: repository}
	checkout := command.Checkout{Worktree: w, Cwd: filepath.Join(w.Path, prefix)}
	if _, err := git(dir, "worktree", "add", "--quiet", "-b", w.Branch, w.Path, "HEAD"); err != nil {
		_, _ = git(dir, "branch", "--delete", w.Branch) // git makes it first, and may not have got that far
		return command.Checkout{}, record.Unavailable.Errorf("the worktree could not be made: %v", err)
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
	for _, check := range []func(record.Worktree) error{checkFolder, checkState, checkCommits, checkStatus, checkFiles} {
		if err := check(w); err != nil {
			return err
		}
	}
	return Remove(w)
}

// Remove removes a worktree and its branch. It is for one that no thread has had.
func Remove(w record.Worktree) error {
	repository, err := commonDir(w.Path)
	if err == nil {
		_, err = git(repository, "worktree", "remove", w.Path)
	}
	if err == nil {
		_, err = git(repository, "branch", "--delete", "--force", w.Branch)
	}
	return err
}

// commonDir returns the git directory that a repository's worktrees share.
func commonDir(dir string) (string, error) {
	return git(dir, "rev-parse", "--path-format=absolute", "--git-common-dir")
}

// git runs no hooks: an agent that may edit files could have written one, and nobody has approved it.
func git(dir string, args ...string) (string, error) { return gitWithInput(dir, "", args...) }

func gitWithInput(dir, input string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "git", slices.Concat([]string{"-C", dir, "-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false"}, args)...)
	cmd.Stdin = strings.NewReader(input)
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	// These would point git at wherever the daemon happened to be started from.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}, name) || strings.HasPrefix(name, "REEVE_")
	})
	out, err := cmd.Output()
	if complaint := strings.TrimSpace(stderr.String()); err != nil && complaint != "" {
		return "", fmt.Errorf("git says: %s", record.Cut(complaint, maxComplaint))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}
