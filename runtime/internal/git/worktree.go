package git

import (
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
)

// worktreeLocks are shared by repositories, by a hash of their paths.
var worktreeLocks [64]sync.Mutex

// LockWorktrees is for adding, removing or listing them: git fails on one that is half made.
func (r *Repository) LockWorktrees() (unlock func()) {
	lock := &worktreeLocks[crc32.ChecksumIEEE([]byte(r.CommonDir))%uint32(len(worktreeLocks))]
	lock.Lock()
	return lock.Unlock
}

// AddWorktree makes one that has no files yet, on a new branch. The caller has the lock, and clears up after a failure.
func (r *Repository) AddWorktree(path, branch, commit string) error {
	// An agent can choose the branch, and could have put a link where git would write.
	for _, folder := range []string{"refs/heads", "logs/refs/heads"} {
		if file := filepath.Join(disk.Real(r.CommonDir), folder, branch); disk.Real(file) != file {
			return fmt.Errorf("%q is a link, which git would follow: remove it", file)
		}
	}
	if err := os.MkdirAll(filepath.Join(r.CommonDir, "worktrees"), 0o750); err != nil {
		return err
	}
	if _, err := r.Run("worktree", "add", "--quiet", "--no-checkout", "-b", branch, "--", path, commit); err != nil {
		return err
	}
	return r.linkWorktree(path) // git has tied it to the private folder
}

// linkWorktree ties a new worktree to the real git directory, and hands down the settings of this one, as git would.
func (r *Repository) linkWorktree(path string) error {
	link := filepath.Join(path, ".git")
	target, err := os.ReadFile(link)
	if err != nil {
		return err
	}
	gitDir := filepath.Join(r.CommonDir, "worktrees", filepath.Base(strings.TrimSpace(string(target))))
	if err := os.WriteFile(link, []byte("gitdir: "+gitDir+"\n"), 0o600); err != nil {
		return err
	}
	inherited := slices.DeleteFunc(slices.Clone(r.settings), func(s setting) bool {
		section, _, _ := s.split()
		isInclude := section == "include" || section == "includeif" // what it includes is listed too
		return s.scope != "worktree" || isInclude || s.key == "core.bare" || s.key == "core.worktree"
	})
	if len(inherited) == 0 {
		return nil
	}
	// It must be new, or it could be an agent's link to any file.
	file, err := os.OpenFile(filepath.Join(gitDir, "config.worktree"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(formatSettings(inherited))
	return errors.Join(err, file.Close())
}
