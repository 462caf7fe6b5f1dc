package worktree

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/git"
)

// A worktree's submodule is a worktree of the source's own. So nothing is fetched from an address
// that an agent could have written, and a commit that is made there is in the person's repository.

func submodulesOf(repo *git.Repository) (commits map[string]git.Entry, _ error) {
	entries, err := repo.Entries("HEAD")
	maps.DeleteFunc(entries, func(_ string, e git.Entry) bool { return e.IsFile() })
	return entries, err
}

// addSubmodules leaves one empty that the source has not checked out either.
func addSubmodules(repo *git.Repository, path, source, scratch string) error {
	submodules, err := submodulesOf(repo)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(submodules)) {
		from, to := filepath.Join(source, name), filepath.Join(disk.Real(path), name)
		if disk.Real(from) != from || disk.Real(to) != to || !disk.IsCheckout(from) || !disk.IsDir(to) {
			continue
		}
		if err := addSubmodule(from, to, submodules[name].ID, scratch); err != nil {
			return fmt.Errorf("in the submodule %.*q, %w", maxName, name, err)
		}
	}
	return nil
}

func addSubmodule(from, to, commit, scratch string) error {
	repo, err := git.Open(from, scratch)
	if err != nil {
		return err
	}
	defer repo.Close()
	if repo.Resolve(commit) == "" {
		return fmt.Errorf("there is no commit %.12s: fetch it there", commit)
	}
	unlock := repo.LockWorktrees()
	err = repo.AddWorktree(to, "", commit)
	unlock()
	if err != nil {
		return err
	}
	return checkOut(to, from, scratch, commit)
}

// linkedSubmodules lists those in a worktree that are worktrees themselves, by their paths in it.
func linkedSubmodules(repo *git.Repository, path string) (names []string, _ error) {
	submodules, err := submodulesOf(repo)
	for _, name := range slices.Sorted(maps.Keys(submodules)) {
		dir := filepath.Join(disk.Real(path), name)
		if c := disk.CheckoutOf(dir); c.Top == dir && c.GitDir != c.CommonDir {
			names = append(names, name)
		}
	}
	return names, err
}

// removeSubmodules leaves an empty folder for each, whatever it held.
func removeSubmodules(path, scratch string) error {
	repo, err := git.Open(path, scratch)
	if err != nil {
		return err
	}
	defer repo.Close()
	names, err := linkedSubmodules(repo, path)
	for _, name := range names {
		dir := filepath.Join(path, name)
		gitDir := disk.CheckoutOf(dir).GitDir
		err = errors.Join(err, removeSubmodules(dir, scratch), os.RemoveAll(gitDir), os.RemoveAll(dir), os.Mkdir(dir, 0o750))
	}
	return err
}
