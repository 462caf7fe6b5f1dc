package review

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/reeve-runtime/reeve/runtime/internal/worklog"
)

// Resolution leaves a worktree as git merge would, but that its index has the conflicts as text. The zero value does nothing.
type Resolution struct {
	Worktree     Edit
	Submodules   Submodules
	Work, Theirs string // commits
	Tree         string
}

// Finish carries it out.
func (r Resolution) Finish(chore worklog.Chore) error {
	if r.Work == "" {
		return nil
	}
	repo, err := openToChange(r.Worktree.Top, chore)
	if err != nil {
		return err
	}
	if _, err := repo.Run("update-ref", "-m", "reeve: before a merge", "HEAD", r.Work); err != nil {
		return err
	}
	if _, err := r.Worktree.Apply(); err != nil {
		return err
	}
	if err := r.Submodules.move(repo, r.Worktree.Top, chore); err != nil {
		return err
	}
	if _, err := repo.Run("reset", "--quiet", r.Tree, "--", "."); err != nil {
		return err
	}
	// The agent could have put a link there.
	head := filepath.Join(repo.GitDir, "MERGE_HEAD")
	if err := os.RemoveAll(head); err != nil {
		return err
	}
	file, err := os.OpenFile(head, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(r.Theirs + "\n")
	return errors.Join(err, file.Close())
}
