package review

import (
	"path/filepath"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/git"
	"github.com/reeve-runtime/reeve/runtime/internal/worklog"
)

// Submodules are those of a worktree that a merge brings to other commits. One that stayed behind would
// pass for the agent's change, and the next merge would take it back on the person's branch too.
type Submodules []git.Change

// planSubmodules refuses one that cannot follow.
func (c *Checkout) planSubmodules(changes []git.Change) (moves Submodules, _ error) {
	var stuck []string
	for _, change := range changes {
		if !change.Old.IsSubmodule() || !change.New.IsSubmodule() {
			continue
		}
		repo := openSubmodule(c.Repository, c.Top, change.Path, c.chore)
		if repo == nil {
			continue
		}
		_, _ = repo.Run("update-index", "-q", "--refresh") // a file that has really changed is found below
		if _, err := repo.Run("read-tree", "--dry-run", "-m", "-u", change.Old.ID, change.New.ID); err != nil {
			stuck = append(stuck, change.Path)
		}
		moves = append(moves, change)
	}
	if len(stuck) > 0 {
		return nil, conflict("nothing was merged, since the worktree's submodule %s cannot follow the branch: "+
			"run 'git submodule update' in your own checkout, and keep no changed file in the worktree's", stuck)
	}
	return moves, nil
}

// openSubmodule gives nil unless its repository is within the worktree's own, since an agent could have named any.
func openSubmodule(outer *git.Repository, top, path string, chore worklog.Chore) *git.Repository {
	dir, modules := filepath.Join(top, path), filepath.Join(outer.GitDir, "modules")
	if disk.Real(dir) != dir || !disk.IsCheckout(dir) {
		return nil
	}
	repo, err := openToChange(dir, chore)
	if err != nil || repo.CommonDir != repo.GitDir || !disk.IsWithin(modules, disk.Real(repo.GitDir)) {
		return nil
	}
	return repo
}

func (s Submodules) move(outer *git.Repository, top string, chore worklog.Chore) error {
	for _, change := range s {
		repo := openSubmodule(outer, top, change.Path, chore)
		if repo == nil || repo.Resolve("HEAD") != change.Old.ID {
			continue
		}
		if _, err := repo.Run("read-tree", "-m", "-u", change.Old.ID, change.New.ID); err != nil {
			return err
		}
		if _, err := repo.Run("update-ref", "--no-deref", "HEAD", change.New.ID); err != nil {
			return err
		}
	}
	return nil
}
