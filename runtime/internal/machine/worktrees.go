package machine

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/checkpoint"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/git"
	"github.com/reeve-runtime/reeve/runtime/internal/review"
	"github.com/reeve-runtime/reeve/runtime/internal/worktree"
)

func (w *work) complete(order worktree.Order) worktree.Order {
	order.Scratch = string(w.chore)
	order.DataDir = string(w.Dir)
	return order
}

// PlanWorktree is for the machine that has the directory which one is made from.
type PlanWorktree struct{ Order worktree.Order }

// Planned answers that.
type Planned struct {
	worktree.Start
	Repository string
}

func (p PlanWorktree) do(w *work) (planned Planned, err error) {
	planned.Start, planned.Repository, err = worktree.Plan(w.complete(p.Order))
	return planned, err
}

// AddWorktree notes a plan to discard one, and then makes it in a folder of this name.
type AddWorktree struct {
	Order worktree.Order
	Start worktree.Start
	Name  string
}

func (a AddWorktree) do(w *work) (command.Checkout, error) {
	return worktree.Add(w.complete(a.Order), a.Start, filepath.Join(w.Dir.Worktrees(), a.Name), func(made record.Worktree) error {
		return w.Note(Plan{Discard: &made, Tip: made.Commit})
	})
}

// ListWorktrees gives the paths of those in the data directory.
type ListWorktrees struct{}

func (ListWorktrees) do(w *work) (paths []string, _ error) {
	entries, _ := os.ReadDir(w.Dir.Worktrees()) // there is none before the first
	for _, entry := range entries {
		if path := filepath.Join(w.Dir.Worktrees(), entry.Name()); disk.IsCheckout(path) {
			paths = append(paths, path)
		}
	}
	return paths, nil
}

// FindExisting gives those of some paths at which there is something.
type FindExisting struct{ Paths []string }

func (k FindExisting) do(*work) ([]string, error) {
	return slices.DeleteFunc(slices.Clone(k.Paths), func(path string) bool { return !disk.Exists(path) }), nil
}

// InspectWorktree is for a subject's. One with no id has only a path.
type InspectWorktree struct {
	Subject
	WithSize bool
}

// Inspection answers that.
type Inspection struct {
	record.WorktreeStatus
	Removal Plan
}

func (j InspectWorktree) do(w *work) (i Inspection, _ error) {
	own, folder := j.Thread.Worktree, string(w.chore)
	if j.Thread.ID == "" {
		own = worktree.Describe(own.Path, folder)
	}
	i.Worktree = own
	if j.WithSize {
		i.Size = worktree.Size(own)
	}
	var stored []string
	if own.Source != "" {
		stored = append(stored, own.Commit)
	}
	if checkout, err := w.open(j.Subject); err == nil && own.Merged != "" {
		listing, _ := checkout.Run("for-each-ref", "--format=%(objectname)", checkpoint.Refs(j.Thread.ID)+review.MergedRefs)
		stored = append(stored, strings.Fields(listing)...)
	}
	own.Repository = disk.CheckoutOf(own.Path).Repository // an earlier release did not record it
	// The tip comes first, so that a commit after the check keeps its branch.
	i.Removal = Plan{Discard: &own, Tip: worktree.Tip(own, folder)}
	if err := worktree.CheckUnused(own, stored, folder); err != nil {
		i.Keep = err.Error()
	}
	return i, nil
}

// FindRepository gives that of the checkout which a directory is in, or "".
type FindRepository struct{ Dir string }

func (f FindRepository) do(*work) (string, error) {
	if checkout := disk.CheckoutOf(f.Dir); disk.Exists(f.Dir) && disk.IsCheckout(checkout.Top) {
		return checkout.Repository, nil
	}
	return "", nil
}

// Forget removes a thread's checkpoints from the repository that a directory is in, if there is one.
type Forget struct{ Thread, Dir string }

func (f Forget) do(w *work) (None, error) {
	defer git.RemoveIdleMirrors(w.Dir.Mirrors(), string(w.chore))
	repo, err := git.Open(f.Dir, string(w.chore))
	if err != nil {
		return None{}, nil // so it has none
	}
	return None{}, errors.Join(checkpoint.Forget(repo, f.Thread), repo.Close())
}
