package machine

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/checkpoint"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/git"
)

// This file is each machine's part in copying git's objects to another. A Dir is any in the repository.

// maxTips is how many of a thread's refs, and of a mirror's branches, are named as held.
const maxTips = 200

func inRepository[R any](w *work, dir string, do func(*git.Repository) (R, error)) (none R, _ error) {
	repo, err := git.Open(dir, string(w.chore))
	if err != nil {
		return none, record.Unsupported.Errorf("the repository at %q cannot be read: %v", dir, err)
	}
	defer repo.Close()
	return do(repo)
}

func (w *work) isMirror(repo *git.Repository) bool {
	return disk.IsWithin(disk.Real(w.Dir.Mirrors()), disk.Real(repo.CommonDir))
}

// TraitsOf gives a repository's.
type TraitsOf struct{ Dir string }

func (t TraitsOf) do(w *work) (git.Traits, error) {
	return inRepository(w, t.Dir, (*git.Repository).Traits)
}

// EnsureMirror gives the path of this machine's copy of a repository on another, which may be empty as yet.
type EnsureMirror struct {
	Source, SourceWorker string
	Traits               git.Traits
}

func (e EnsureMirror) do(w *work) (string, error) {
	key := sha256.Sum256([]byte(strings.Join([]string{e.SourceWorker, e.Source, e.Traits.ObjectFormat}, "\x00")))
	dir := filepath.Join(w.Dir.Mirrors(), fmt.Sprintf("%.8x.git", key))
	err := git.EnsureMirror(dir, e.Traits)
	git.RemoveIdleMirrors(w.Dir.Mirrors(), string(w.chore))
	return disk.Real(dir), err
}

// Holdings gives those of some objects that a repository has, and others that need not be sent to it.
// Of a person's own repository it tells nothing but what is the thread's.
type Holdings struct {
	Dir, Thread string
	IDs         []string
}

func (h Holdings) do(w *work) ([]string, error) {
	return inRepository(w, h.Dir, func(repo *git.Repository) ([]string, error) {
		held, err := repo.Held(h.IDs)
		var folders []string
		if h.Thread != "" {
			folders = append(folders, checkpoint.Refs(h.Thread))
		}
		if w.isMirror(repo) {
			folders = append(folders, "refs/heads/")
		}
		for _, folder := range folders {
			tips, listErr := repo.Run("for-each-ref", "--sort=-creatordate", fmt.Sprint("--count=", maxTips), "--format=%(objectname)", folder)
			held = append(held, strings.Fields(tips)...)
			err = errors.Join(err, listErr)
		}
		return held, err
	})
}

// Pack writes to Out what the wanted objects need beyond those that are had. It passes over any that is not here.
type Pack struct {
	Dir         string
	Wanted, Had []string
}

func (p Pack) do(w *work) (None, error) {
	return inRepository(w, p.Dir, func(repo *git.Repository) (None, error) {
		wanted, wantedErr := repo.Held(p.Wanted)
		had, hadErr := repo.Held(p.Had)
		if err := errors.Join(wantedErr, hadErr); err != nil {
			return None{}, err
		}
		return None{}, repo.Pack(w.ctx, wanted, had, w.Out)
	})
}

// Unpack adds the pack that is read from In.
type Unpack struct{ Dir string }

func (u Unpack) do(w *work) (None, error) {
	return inRepository(w, u.Dir, func(repo *git.Repository) (None, error) {
		// Old histories have objects that git no longer makes, and a mirror must take those.
		return None{}, repo.Unpack(w.ctx, w.In, !w.isMirror(repo))
	})
}

// Keep keeps those of some objects that are here for as long as a thread lasts, if one is named. In a mirror, it has a branch follow its source's.
type Keep struct {
	Dir, Thread string
	IDs         []string
	Branch, Tip string
}

func (k Keep) do(w *work) (None, error) {
	return inRepository(w, k.Dir, func(repo *git.Repository) (_ None, err error) {
		if k.Branch != "" && k.Tip != "" && w.isMirror(repo) {
			err = repo.Follow(k.Branch, k.Tip)
		}
		if k.Thread == "" {
			return None{}, err
		}
		listing, listErr := repo.Run("for-each-ref", "--format=%(objectname)", checkpoint.Refs(k.Thread))
		held, heldErr := repo.Held(k.IDs)
		kept := strings.Fields(listing)
		for _, id := range held {
			if !slices.Contains(kept, id) {
				err = errors.Join(err, checkpoint.Keep(repo, k.Thread, id))
			}
		}
		return None{}, errors.Join(err, listErr, heldErr)
	})
}
