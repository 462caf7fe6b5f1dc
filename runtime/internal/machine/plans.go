package machine

import (
	"errors"
	"os"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/review"
	"github.com/reeve-runtime/reeve/runtime/internal/worktree"
)

// Plan is a change to one machine's files, whose makings are in a chore's folder there. It has one of its pointers.
type Plan struct {
	Edit *review.Edit
	Cwd  string // to be there after the edit

	Landing    *review.Landing
	Resolution *review.Resolution

	// Discard is a worktree to remove, and Tip as in worktree.Discard.
	Discard *record.Worktree
	Tip     string
}

// Finish carries a plan out, or takes it back. It can be repeated. Its result says whether a Landing has landed.
type Finish struct{ Plan }

func (f Finish) do(w *work) (landed bool, _ error) {
	switch {
	case f.Edit != nil:
		return false, f.edit()
	case f.Landing != nil:
		return f.Landing.Finish(w.chore)
	case f.Resolution != nil:
		return false, f.Resolution.Finish(w.chore)
	case f.Discard != nil:
		return false, worktree.Discard(*f.Discard, f.Tip, string(w.chore))
	}
	return false, nil
}

func (f Finish) edit() error {
	skipped, err := f.Edit.Apply()
	if err == nil && len(skipped) > 0 {
		err = &record.Problem{Code: record.Conflict, Detail: "nothing was done, since files changed meanwhile: try again", Files: skipped[:1]}
	}
	if err != nil {
		_, undoErr := f.Edit.Reversed().Apply()
		return errors.Join(err, undoErr)
	}
	_ = os.MkdirAll(f.Cwd, 0o750) // it may have been left empty, and so removed
	return nil
}
