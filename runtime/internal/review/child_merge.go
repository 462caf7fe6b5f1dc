package review

import (
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
)

// ChildMerge is the plan to copy a child's work into its parent's checkout, as changes that are not committed.
type ChildMerge struct {
	Edit    Edit
	Span    Span   // from the parent's files to what they will be
	Base    string // the child's files, from which its later work counts
	Changes record.Changes
}

// Offer gives a child's work that its parent has yet to take, and keeps that.
func (c *Checkout) Offer() (Span, error) {
	if err := c.checkNested(); err != nil {
		return Span{}, err
	}
	work, err := c.OfThread(nil)
	if err != nil {
		return work, err
	}
	return work, c.Keep(work.To)
}

// MergeChild plans one, in the parent's checkout. where says in words where the child's files are.
func (c *Checkout) MergeChild(work Span, where string) (a ChildMerge, _ error) {
	now, err := c.Now()
	if err != nil {
		return a, err
	}
	tree, conflicts, err := c.mergeTrees(work.From, now.Tree, work.To)
	if err != nil {
		return a, err
	}
	inTheWay := "nothing was merged, since its changes conflict with yours in %s: its own are in " + strings.ReplaceAll(where, "%", "%%")
	switch {
	case len(conflicts) > 0:
		return a, conflict(inTheWay, conflicts)
	case tree == now.Tree:
		return a, record.Invalid.Errorf("there is nothing to merge: your files already have all its changes")
	}
	changes, err := c.Changes(now.Tree, tree)
	if err != nil {
		return a, err
	}
	a = ChildMerge{Span: Span{now.Tree, tree}, Base: work.To}
	var obstacles []string
	a.Edit, obstacles, err = c.stage(changes, nil)
	if err != nil {
		return a, err
	}
	if len(obstacles) > 0 {
		return a, conflict(inTheWay, obstacles)
	}
	a.Changes, err = c.Summary(now.Tree, tree)
	return a, err
}
