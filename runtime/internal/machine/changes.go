package machine

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/review"
)

// This file looks at what a thread has changed, and plans to change it. None of its jobs touches a file of the thread's.

// Subject is the thread that a job is about.
type Subject struct {
	Thread record.Thread
	// Afar, if the thread is on another machine, is the repository on this one that has its objects.
	Afar string
}

func (w *work) open(s Subject) (*review.Checkout, error) {
	if s.Afar != "" {
		return review.OpenAfar(s.Thread, s.Afar, w.chore, string(w.Dir))
	}
	return review.Open(s.Thread, w.chore, string(w.Dir))
}

// History is a thread with the runs that have started, in that order, or with just the one that is meant.
type History struct {
	Subject
	Runs  []record.Run
	OfRun bool
}

// Diff gives changes as a list of files, or else as git apply takes them. With Paths, the patch has only those.
type Diff struct {
	History
	AsFiles bool
	Paths   []string
}

// Changes answers a Diff.
type Changes struct {
	Patch string
	Files []record.FileChange
}

func (d Diff) do(w *work) (c Changes, _ error) {
	checkout, err := w.open(d.Subject)
	if err != nil {
		return c, err
	}
	var span review.Span
	if d.OfRun {
		span, err = checkout.OfRun(d.Runs[0])
	} else {
		span, err = checkout.OfThread(d.Runs)
	}
	switch {
	case err != nil:
	case d.AsFiles:
		c.Files, err = checkout.Files(span.From, span.To)
	default:
		c.Patch, err = checkout.Patch(span.From, span.To, d.Paths...)
	}
	return c, err
}

// PlanUndo plans to reverse a run's changes.
type PlanUndo struct{ History }

// Undo answers that.
type Undo struct {
	Edit   review.Edit
	Undone command.Undone
}

func (p PlanUndo) do(w *work) (u Undo, _ error) {
	checkout, err := w.open(p.Subject)
	if err == nil {
		u.Edit, u.Undone, err = checkout.Undo(p.Runs[0])
	}
	return u, err
}

// FindMoment finds what a fork begins with.
type FindMoment struct{ History }

// Moment answers that.
type Moment struct {
	record.Checkpoint
	// These are as in worktree.Order. Dir is the thread's, or if that is not here, its repository.
	Dir, Beneath string
	Began        string // the commit from which a worktree's work counted then, which a later merge has moved
	// FilesOf is as in command.Checkout.
	FilesOf string
}

func (f FindMoment) do(w *work) (m Moment, _ error) {
	checkout, err := w.open(f.Subject)
	if err != nil {
		return m, err
	}
	own := f.Thread.Worktree
	m.Dir = f.Thread.Cwd
	if !checkout.HasFiles() && own.Repository != "" {
		m.Dir = checkout.Top
		m.Beneath = strings.TrimPrefix(f.Thread.Cwd, own.Path)
	}
	if f.Afar != "" && !f.OfRun {
		m.Checkpoint, m.FilesOf = f.latestFetched(checkout)
	} else {
		m.Checkpoint, err = f.files(checkout)
	}
	if checkout.Resolve(m.Head) == "" {
		m.Head = "" // it has been rebased away
	}
	if own.Commit != "" && m.Head != "" {
		m.Began, _ = checkout.Run("merge-base", own.Commit, m.Head) // they may share nothing
	}
	return m, err
}

func (f FindMoment) files(checkout *review.Checkout) (record.Checkpoint, error) {
	if !f.OfRun && (checkout.HasFiles() || len(f.Runs) == 0) {
		return checkout.Now()
	}
	run := f.Runs[len(f.Runs)-1]
	if !run.IsClosed() || run.StartedAt.IsZero() {
		return record.Checkpoint{}, record.Invalid.Errorf("run %s is %s, and so has no end to fork from: fork its thread", run.ID, run.Status)
	}
	_, err := checkout.OfRun(run)
	return run.After, err
}

func (f FindMoment) latestFetched(checkout *review.Checkout) (_ record.Checkpoint, filesOf string) {
	own := f.Thread.Worktree
	files, filesOf := record.Checkpoint{Tree: own.Base, Head: own.Commit}, "when the original began"
	if own.Merged != "" {
		filesOf = "the original's last merge"
	}
	last := -1
	for i, run := range slices.Backward(f.Runs) {
		if run.After.Tree != "" && checkout.HasEndOf(run) {
			last = i
			break
		}
	}
	if last >= 0 && (own.Merged == "" || checkout.IsAncestor(own.Commit, f.Runs[last].After.Head)) {
		files, filesOf = f.Runs[last].After, "the end of "+f.Runs[last].ID
	}
	if last == len(f.Runs)-1 {
		filesOf = ""
	}
	return files, filesOf
}

// OfferWork gives a child's work that its parent has yet to take.
type OfferWork struct{ Subject }

func (o OfferWork) do(w *work) (review.Span, error) {
	checkout, err := w.open(o.Subject)
	if err != nil {
		return review.Span{}, err
	}
	return checkout.Offer()
}

// maxShownPatch is how much of a child's work a request shows, in bytes.
const maxShownPatch = 4 << 20

// PlanChildMerge plans to copy that into the files of its parent, which is the subject.
type PlanChildMerge struct {
	Subject
	Work  review.Span
	Child record.Thread
}

// ChildMerge answers that, with the request that has to be allowed first.
type ChildMerge struct {
	review.ChildMerge
	Asked provider.Asked
}

func (p PlanChildMerge) do(w *work) (a ChildMerge, _ error) {
	its, err := w.Catalog.Find(p.Thread.Provider)
	if err != nil {
		return a, err
	}
	own, err := w.open(p.Subject)
	if err != nil {
		return a, err
	}
	where := disk.Real(p.Child.Worktree.Path)
	if p.Child.Worker != p.Thread.Worker {
		where = "a worktree on another machine"
	}
	a.ChildMerge, err = own.MergeChild(p.Work, where)
	if err != nil {
		return a, err
	}
	changes, err := own.Changes(a.Span.From, a.Span.To)
	if err != nil {
		return a, err
	}
	patch, err := own.Patch(a.Span.From, a.Span.To)
	if len(patch) > maxShownPatch {
		patch = fmt.Sprintf("The change has %d bytes, which is too much to show here: see 'reeve diff %s'.\n", len(patch), p.Child.ID)
	}
	a.Asked.Ask = record.Ask{
		Kind: record.RequestFileChange, Title: "merge the work of " + p.Child.ID + ": " + p.Child.Title, Diff: strings.ToValidUTF8(patch, "\ufffd"),
		Decisions: []record.Decision{record.Allow, record.Deny},
	}
	for _, change := range changes {
		a.Asked.Locations = append(a.Asked.Locations, filepath.Join(own.Top, change.Path))
	}
	a.Asked = its.Recipe().Examiner(p.Thread.Cwd, w.Dir).Examine(a.Asked)
	return a, err
}
