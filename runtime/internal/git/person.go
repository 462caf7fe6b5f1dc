package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// commitTimeout leaves time for hooks that run a test suite, and for a key to be touched.
const commitTimeout = 10 * time.Minute

// Commit is one that a person has asked for.
type Commit struct {
	Tree    string
	Parents []string
	Message string
	// Files is a checkout that has the tree's files, in which the hooks run. Hooks is the one whose hooks they are.
	Files, Hooks string
	// Admin is where a git directory of its own is made, among those of the repository's worktrees. The caller removes it.
	Admin string
}

// CommitAsPerson is the one command that runs with the repository's own configuration, so that the person's hooks and
// signing apply. It moves no branch. A hook may have changed the tree.
func (r *Repository) CommitAsPerson(c Commit) (id string, _ error) {
	files := map[string]string{"locked": "", "commondir": "../..", "HEAD": c.Parents[0]}
	if len(c.Parents) > 1 {
		files["MERGE_HEAD"] = c.Parents[1]
		files["MERGE_MODE"] = "no-ff"
	}
	err := os.MkdirAll(c.Admin, 0o750)
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(c.Admin, name), []byte(text), 0o600))
	}
	if err != nil {
		return "", err
	}
	// A relative core.hooksPath would otherwise name the agent's own copy.
	hooks, err := (&Repository{dir: c.Hooks, env: environment()}).run(context.Background(), "", "rev-parse", "--path-format=absolute", "--git-path", "hooks")
	if err != nil {
		return "", err
	}
	if err := r.CopyIndex(filepath.Join(c.Admin, "index")); err != nil {
		return "", err
	}
	if _, err := r.WithIndex(filepath.Join(c.Admin, "index")).Run("read-tree", "--reset", "-i", c.Tree); err != nil {
		return "", err
	}
	person := &Repository{dir: c.Files, env: append(environment(), "GIT_DIR="+c.Admin, "GIT_WORK_TREE="+c.Files)}
	ctx, cancel := context.WithTimeout(context.Background(), commitTimeout)
	defer cancel()
	_, err = person.run(ctx, c.Message, "-c", "core.hooksPath="+hooks, "-c", "core.fsmonitor=false", "-c", "gc.auto=0", "-c", "maintenance.auto=false",
		"commit", "--quiet", "--allow-empty", "--file=-")
	if err != nil {
		return "", fmt.Errorf("the commit was refused: %w", err)
	}
	head, err := os.ReadFile(filepath.Join(c.Admin, "HEAD"))
	return strings.TrimSpace(string(head)), err
}
