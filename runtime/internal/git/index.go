package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
)

// WithIndex returns a view of the repository that has another index. It is not to be closed.
func (r *Repository) WithIndex(path string) *Repository { return r.with("GIT_INDEX_FILE=" + path) }

// WithFiles returns a view whose checkout is another folder, which a bare repository can have too. It is not to be closed.
func (r *Repository) WithFiles(dir string) *Repository { return r.with("GIT_WORK_TREE=" + dir) }

// AsReeve returns a view whose commits bear no person's name. It is not to be closed.
func (r *Repository) AsReeve() *Repository {
	return r.with("GIT_AUTHOR_NAME=Reeve", "GIT_AUTHOR_EMAIL=reeve@localhost", "GIT_COMMITTER_NAME=Reeve", "GIT_COMMITTER_EMAIL=reeve@localhost")
}

func (r *Repository) with(env ...string) *Repository {
	view := *r
	view.env = slices.Concat(r.env, env)
	return &view
}

// Index is the path of the checkout's own.
func (r *Repository) Index() string { return filepath.Join(r.GitDir, "index") }

// CopyIndex puts the checkout's index at a path, or nothing if it has none.
func (r *Repository) CopyIndex(to string) error {
	if err := os.RemoveAll(to); err != nil {
		return err
	}
	info, err := os.Stat(r.Index())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	// By its time, git tells which files may have changed in the instant that it was written.
	return errors.Join(disk.CopyFile(r.Index(), to), os.Chtimes(to, time.Time{}, info.ModTime()))
}

// UnderWay says which of git's own operations the checkout is in the middle of, or gives "".
func (r *Repository) UnderWay() string {
	for _, state := range [][2]string{
		{"rebase-merge", "a rebase"}, {"rebase-apply", "a rebase"}, {"CHERRY_PICK_HEAD", "a cherry-pick"}, {"REVERT_HEAD", "a revert"},
		{"sequencer", "a cherry-pick or a revert"}, {"BISECT_LOG", "a bisection"}, {"MERGE_HEAD", Merging},
	} {
		if _, err := os.Lstat(filepath.Join(r.GitDir, state[0])); !errors.Is(err, fs.ErrNotExist) {
			return state[1]
		}
	}
	return ""
}

// Merging is what UnderWay says of a merge that has yet to be committed.
const Merging = "a merge"

// Resolve returns the id of a commit, or "" if the name is that of none.
func (r *Repository) Resolve(name string) string {
	id, _ := r.Run("rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	return id
}

// Branch returns the one that is checked out, or "".
func (r *Repository) Branch() string {
	ref, _ := r.Run("symbolic-ref", "--quiet", "HEAD") // it fails for one that is detached
	return strings.TrimPrefix(ref, "refs/heads/")
}

// IsAncestor reports whether a commit is another, or is in its history.
func (r *Repository) IsAncestor(commit, of string) bool {
	_, err := r.Run("merge-base", "--is-ancestor", commit, of)
	return err == nil
}
