package worktree

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/git"
)

// A worktree's submodule borrows the objects of the source's own, so nothing is fetched from an address that an agent could have
// written. It is no worktree of that, since git submodule update would then point the person's submodule at this folder.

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
		if err := addSubmodule(from, to, filepath.Join(repo.GitDir, "modules", name), submodules[name].ID, scratch); err != nil {
			return fmt.Errorf("in the submodule %.*q, %w", maxName, name, err)
		}
	}
	return nil
}

func addSubmodule(from, to, gitDir, commit, scratch string) error {
	repo, err := git.Open(from, scratch)
	if err != nil {
		return err
	}
	defer repo.Close()
	if repo.Resolve(commit) == "" {
		return fmt.Errorf("there is no commit %.12s: fetch it there", commit)
	}
	if err := repo.Lend(to, gitDir, commit); err != nil {
		return err
	}
	return checkOut(to, from, scratch, commit)
}

// checkedOutSubmodules lists, by their paths, those whose repositories are in a checkout's own git directory.
func checkedOutSubmodules(repo *git.Repository, path string) (names []string, _ error) {
	submodules, err := submodulesOf(repo)
	for _, name := range slices.Sorted(maps.Keys(submodules)) {
		gitDir := disk.GitLink(filepath.Join(path, name, ".git"), "gitdir:")
		if gitDir != "" && disk.IsWithin(filepath.Join(repo.GitDir, "modules"), disk.Real(gitDir)) {
			names = append(names, name)
		}
	}
	return names, err
}
