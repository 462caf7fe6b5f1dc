package providers

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/scratch"
)

// gitSettings are the entries of a git directory that name programs, or say where such entries are.
var gitSettings = []string{"config", "config.worktree", "hooks", "commondir", "gitdir"}

// CheckSandboxDirectory refuses one in which a sandbox would guard nothing.
func CheckSandboxDirectory(dir, home string) error {
	if disk.IsWithin(disk.Real(dir), disk.Real(home)) {
		return fmt.Errorf("an agent that may write in %s could change your shell's own files: give it the directory of a project", dir)
	}
	return nil
}

// addDirectory lets the process work in its directory, and commit.
func (c *confinement) addDirectory() error {
	checkout := disk.CheckoutOf(c.Dir)
	c.Readable = append(c.Readable, c.Dir, checkout.Top)
	if checkout.CommonDir != "" {
		c.Readable = append(c.Readable, checkout.CommonDir)
	}
	if c.NoWrites {
		return nil
	}
	if err := CheckSandboxDirectory(c.Dir, c.Home); err != nil {
		return err
	}
	c.Writable = append(c.Writable, c.Dir)
	for _, name := range settingsNames {
		if path := filepath.Join(c.Dir, name); name != ".git" || !disk.IsDir(path) {
			c.Protected = append(c.Protected, path)
		}
	}
	// A repository that holds the whole home is not the project's.
	if checkout.GitDir == "" || disk.IsWithin(disk.Real(checkout.Top), disk.Real(c.Home)) {
		return nil
	}
	c.Writable = append(c.Writable, checkout.GitDir)
	c.protectGitDir(checkout.GitDir)
	if checkout.GitDir == checkout.CommonDir {
		// Or the agent could make a hook, and prune the later worktrees, which it cannot see.
		return errors.Join(os.MkdirAll(filepath.Join(checkout.GitDir, "hooks"), 0o750), os.MkdirAll(filepath.Join(checkout.GitDir, "worktrees"), 0o750))
	}
	return c.addCommonDir(checkout.CommonDir)
}

// gitData are the entries of a common directory that a commit in any worktree may write to.
var gitData = []string{"objects", "refs", "reftable", "logs", "lfs", "rr-cache"}

func (c *confinement) addCommonDir(dir string) error {
	for _, name := range gitData {
		// An agent in the main checkout could have put a link there, to any folder.
		if path := filepath.Join(dir, name); disk.Real(path) == path {
			c.Writable = append(c.Writable, path)
		}
	}
	standIn := filepath.Join(c.folder, "git")
	c.Replaced[dir] = standIn
	c.Shown = map[string]string{filepath.Join(dir, scratch.RealGitDir): dir}
	if worktrees := filepath.Join(dir, "worktrees"); disk.Real(worktrees) == worktrees {
		c.Readable = append(c.Readable, worktrees)
	}
	mounted := func(name string) bool {
		return name == "worktrees" || slices.Contains(c.Writable, filepath.Join(dir, name)) && disk.Exists(filepath.Join(dir, name))
	}
	if err := os.MkdirAll(filepath.Join(dir, "logs"), 0o750); err != nil { // a bare repository has none
		return err
	}
	return scratch.GitDir(dir, standIn, mounted)
}

func (c *confinement) protectGitDir(dir string) {
	for _, name := range gitSettings {
		c.Protected = append(c.Protected, filepath.Join(dir, name))
	}
	// Other threads work in those, and a submodule's settings are read by the person's git status.
	c.Protected = append(c.Protected, filepath.Join(dir, "worktrees"), filepath.Join(dir, "modules"))
}
