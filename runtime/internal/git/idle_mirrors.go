package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
)

const (
	// mirrorLifetime is how long one that holds nothing of its own is kept after its last use, since the next would have to be sent whole.
	mirrorLifetime = 30 * 24 * time.Hour
	// removedSuffix marks one that is on its way out, so that a kill leaves no half of a mirror under its name.
	removedSuffix = ".removed"
)

func markUsed(mirror string) error { return os.Chtimes(mirror, time.Time{}, time.Now()) }

// RemoveIdleMirrors removes those in a folder that have long been unused, and hold only what their sources gave them.
// Whatever fails is tried again by a later call. scratch is as for Open.
func RemoveIdleMirrors(parent, scratch string) {
	mirroring.Lock()
	defer mirroring.Unlock()
	entries, _ := os.ReadDir(parent) // there is none before the first mirror
	for _, entry := range entries {
		dir := filepath.Join(parent, entry.Name())
		switch info, err := entry.Info(); {
		case strings.HasSuffix(dir, removedSuffix):
			_ = os.RemoveAll(dir)
		case err != nil, !entry.IsDir(), time.Since(info.ModTime()) < mirrorLifetime:
		case !isOnlyACopy(dir, scratch):
			_ = markUsed(dir) // so that git is not asked again at each call
		case os.Rename(dir, dir+removedSuffix) == nil:
			_ = os.RemoveAll(dir + removedSuffix)
		}
	}
}

// isOnlyACopy proves that a mirror has no worktree, and no ref but branches that nothing but Follow has ever moved.
func isOnlyACopy(mirror, scratch string) bool {
	if worktrees, complete := disk.Entries(filepath.Join(mirror, "worktrees"), 1); len(worktrees) > 0 || !complete {
		return false
	}
	repo, err := Open(mirror, scratch)
	if err != nil {
		return false
	}
	defer repo.Close()
	refs, err := repo.Run("for-each-ref", "--format=%(refname)")
	isOwn := func(ref string) bool {
		moves, err := repo.moves(ref)
		return err != nil || !strings.HasPrefix(ref, "refs/heads/") || slices.ContainsFunc(moves, func(why string) bool { return why != followed })
	}
	// Git takes a folder that is no repository for a part of one above it.
	return err == nil && disk.SameFile(repo.CommonDir, mirror) && !slices.ContainsFunc(strings.Fields(refs), isOwn)
}
