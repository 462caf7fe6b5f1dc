package chores

import (
	"cmp"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/fleet"
	"github.com/reeve-runtime/reeve/runtime/internal/hub"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
	"github.com/reeve-runtime/reeve/runtime/internal/worktree"
)

// Fork is a new thread whose worktree begins with the files as a run or another thread has left them.
type Fork struct {
	Of        machine.History
	Create    record.CreateThread
	Branch    string // or "" for one that is named after it
	Inherited record.Inheritance
}

// SubmitFork makes the worktree, and then the thread. cmd is the rest of the command.
func (r *Runner) SubmitFork(fork Fork, cmd command.Command) (reply command.Reply, _ error) {
	source := fork.Of.Thread
	moment, from, err := lookAt(r, fork.Of, func(h machine.History) machine.Job[machine.Moment] { return machine.FindMoment{History: h} })
	if err := cmp.Or(err, fleet.UnusableReply(from, hub.VetPaths(moment.FilesOf))); err != nil {
		return reply, err
	}
	w := newWorktree{from: from, on: fork.Create.Worker, alsoNeeds: []string{moment.Began, source.Worktree.Base}, Order: worktree.Order{
		Dir: moment.Dir, Beneath: moment.Beneath, Title: cmp.Or(fork.Create.Name, fork.Create.Title),
		Files: moment.Tree, Branching: record.Branching{Base: moment.Head, Branch: fork.Branch},
	}}
	w.adjust = func(checkout *command.Checkout) { fork.describe(checkout, moment) }
	if from == source.Worker {
		w.around, err = r.worktreeAround(source)
	}
	if err != nil {
		return reply, err
	}
	cmd.Intent = fork.Create
	return r.submitInWorktree(record.Thread{Header: record.Header{ID: r.NewID(record.KindThread)}}, w, cmd)
}

// describe adds to a new worktree's checkout what it has from the original.
func (f Fork) describe(checkout *command.Checkout, moment machine.Moment) {
	source := f.Of.Thread
	checkout.ForkOf = source.ID
	if f.Of.OfRun {
		checkout.ForkOf = f.Of.Runs[0].ID
	}
	checkout.Inherited = f.Inherited
	checkout.FilesOf = moment.FilesOf
	original := source.Worktree
	if original.Path == "" {
		return
	}
	// It goes on with that worktree's work, and so is for the same branch.
	checkout.From = original.From
	checkout.Commit = cmp.Or(moment.Began, checkout.Commit)
	checkout.Base = checkout.Commit
	if checkout.Commit == original.Commit && source.Parent == "" { // a child's base moves when its parent takes its work
		checkout.Base = original.Base
	}
}
