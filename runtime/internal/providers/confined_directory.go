package providers

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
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
	if checkout.GitDir == "" || CheckSandboxDirectory(checkout.Top, c.Home) != nil {
		return nil
	}
	c.Writable = append(c.Writable, checkout.GitDir)
	c.protectGitDir(checkout.GitDir)
	if checkout.GitDir == checkout.CommonDir {
		return os.MkdirAll(filepath.Join(checkout.GitDir, "hooks"), 0o750) // or the agent could make it
	}
	for _, name := range []string{"objects", "refs", "reftable", "logs", "lfs"} {
		c.Writable = append(c.Writable, filepath.Join(checkout.CommonDir, name))
	}
	return nil
}

func (c *confinement) protectGitDir(dir string) {
	for _, name := range gitSettings {
		c.Protected = append(c.Protected, filepath.Join(dir, name))
	}
	// Other threads work in those, and a submodule's settings are read by the person's git status.
	c.Protected = append(c.Protected, filepath.Join(dir, "worktrees"), filepath.Join(dir, "modules"))
}
