package git

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// AddWorktree makes a worktree on a new branch from HEAD. Running git worktree add would leave it tied to the private folder.
func (r *Repository) AddWorktree(path, branch string) error {
	if err := os.MkdirAll(filepath.Join(r.CommonDir, "worktrees"), 0o750); err != nil {
		return err
	}
	if _, err := r.Run("worktree", "add", "--quiet", "--no-checkout", "-b", branch, path, "HEAD"); err != nil {
		_, _ = r.Run("branch", "--delete", branch) // git makes it first, and may not have got that far
		return err
	}
	err := r.linkWorktree(path)
	if err == nil {
		err = checkOut(path, filepath.Dir(r.private))
	}
	if err != nil {
		_, removeErr := r.Run("worktree", "remove", "--force", path)
		_, deleteErr := r.Run("branch", "--delete", "--force", branch)
		return errors.Join(err, removeErr, deleteErr)
	}
	return nil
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

// checkOut opens the worktree afresh, since includeIf can give it other settings.
func checkOut(path, scratch string) error {
	r, err := Open(path, scratch)
	if err != nil {
		return err
	}
	defer r.Close()
	_, err = r.Run("reset", "--hard", "--quiet")
	return err
}
