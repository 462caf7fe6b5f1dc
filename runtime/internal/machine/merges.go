package machine

import (
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/review"
)

// TakeWork gives all that a merge takes from the subject's worktree.
type TakeWork struct{ Subject }

func (t TakeWork) do(w *work) (review.Work, error) {
	checkout, err := w.open(t.Subject)
	if err != nil {
		return review.Work{}, err
	}
	return checkout.Work()
}

// Merge is for the machine that has the branch. Unless there are conflicts, it notes a Landing, and moves the branch.
type Merge struct {
	Subject
	Asked record.Merge
	Work  review.Work
}

// Conflicts answers a Merge that has some, and is to resolve them.
type Conflicts struct {
	Into, Prompt string
	Files        []string
	Resolution   review.Resolution
}

func (j Merge) do(w *work) (c Conflicts, _ error) {
	checkout, err := w.open(j.Subject)
	if err != nil {
		return c, err
	}
	merge, err := checkout.Merge(j.Asked, j.Work)
	switch {
	case err != nil:
		return c, err
	case len(merge.Conflicts) == 0:
		return c, w.land(merge)
	case !j.Asked.Resolve:
		return c, merge.Refusal()
	}
	c = Conflicts{Into: merge.Into(), Files: merge.ConflictsAsText()}
	c.Resolution, c.Prompt = merge.Resolution()
	return c, nil
}

func (w *work) land(merge *review.Merge) error {
	landing, err := merge.Landing()
	if err != nil {
		return err
	}
	if err := w.Note(Plan{Landing: &landing}); err != nil {
		return err
	}
	if _, err := landing.Worktree.Apply(); err != nil {
		return err
	}
	if err := merge.Commit(&landing); err != nil {
		return err
	}
	if err := w.Note(Plan{Landing: &landing}); err != nil {
		return err
	}
	return landing.Move(w.chore)
}

// StageResolution readies one for the subject's worktree.
type StageResolution struct {
	Subject
	Resolution review.Resolution
}

func (s StageResolution) do(w *work) (review.Resolution, error) {
	checkout, err := w.open(s.Subject)
	if err != nil {
		return review.Resolution{}, err
	}
	return checkout.Stage(s.Resolution)
}

// Advance brings the subject's worktree to the commit that its work has landed as, on another machine. It can be repeated.
type Advance struct {
	Subject
	From   record.Checkpoint
	Commit string
}

func (a Advance) do(w *work) (None, error) {
	checkout, err := w.open(a.Subject)
	if err != nil {
		return None{}, err
	}
	return None{}, checkout.Advance(a.From, a.Commit)
}
