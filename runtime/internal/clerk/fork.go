package clerk

import (
	"cmp"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/hub"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
	"github.com/reeve-runtime/reeve/runtime/internal/worktree"
)

// Fork makes a top-level thread from the end of a run, or from a thread as it is. cmd is the rest of the command.
func (c *Clerk) Fork(kind record.Kind, id string, fork record.Fork, cmd command.Command) (reply command.Reply, _ error) {
	history, err := c.historyOf(kind, id)
	if err != nil {
		return reply, err
	}
	source := history.Thread
	if fork.Worker == "" && len(fork.Labels) == 0 {
		if err := c.reachFilesOf(source); err != nil {
			return reply, err
		}
	}
	create, err := c.likeThread(source, fork)
	if err != nil {
		return reply, err
	}
	release, err := c.reserveName(create.Name, "")
	if err != nil {
		return reply, err
	}
	defer release()
	forkOf, until := source.ID, time.Now()
	if history.OfRun {
		forkOf, until = history.Runs[0].ID, history.Runs[0].ClosedAt
	}
	moment, from, err := lookAt(c, history, func(h machine.History) machine.Job[machine.Moment] { return machine.FindMoment{History: h} })
	if err := cmp.Or(err, unusableReply(from, hub.VetPaths(moment.FilesOf))); err != nil {
		return reply, err
	}
	inherited, err := c.inheritance(source, until, create.Provider == source.Provider && create.Worker == source.Worker)
	if err != nil {
		return reply, err
	}
	cmd.Intent = create
	original := source.Worktree
	w := newWorktree{from: from, on: create.Worker, alsoNeeds: []string{moment.Began, original.Base}, Order: worktree.Order{
		Dir: moment.Dir, Beneath: moment.Beneath, Title: cmp.Or(create.Name, create.Title),
		Files: moment.Tree, Branching: record.Branching{Base: moment.Head, Branch: fork.Branch},
	}}
	w.adjust = func(checkout *command.Checkout) {
		checkout.ForkOf = forkOf
		checkout.Inherited = inherited
		checkout.FilesOf = moment.FilesOf
		// It goes on with that worktree's work, and so is for the same branch.
		if original.Path != "" {
			checkout.From = original.From
			checkout.Commit = cmp.Or(moment.Began, checkout.Commit)
			checkout.Base = checkout.Commit
			if checkout.Commit == original.Commit && source.Parent == "" { // a child's base moves when its parent takes its work
				checkout.Base = original.Base
			}
		}
	}
	if from == source.Worker {
		w.around, err = c.worktreeAround(source)
	}
	if err != nil {
		return reply, err
	}
	return c.submitInWorktree(record.Thread{Header: record.Header{ID: c.NewID(record.KindThread)}}, w, cmd)
}

func (c *Clerk) likeThread(source record.Thread, fork record.Fork) (record.CreateThread, error) {
	top, err := c.Thread(source.FamilyID())
	if err != nil {
		return record.CreateThread{}, err
	}
	create := record.CreateThread{
		Cwd: source.Cwd, Provider: cmp.Or(fork.Provider, source.Provider), Model: fork.Model, Mode: cmp.Or(fork.Mode, source.AppliedMode, source.Mode),
		Title: cmp.Or(fork.Title, source.Title), Rules: top.Rules, Env: map[string]string{},
		Name: fork.Name, Budget: top.Budget, AutoResume: top.AutoResume,
	}
	create.Worker, err = c.place(fork.Placement, source.Worker, command.Needs{Provider: create.Provider, Mode: create.Mode})
	if err != nil {
		return create, err
	}
	for _, entry := range source.Env {
		name, value, _ := strings.Cut(entry, "=")
		create.Env[name] = value
	}
	p, err := c.provider(create.Worker, create.Provider)
	if create.Provider == source.Provider {
		p.Model = source.Model
	}
	create.Model = cmp.Or(create.Model, p.Model)
	if create.Provider == source.Provider && create.Model == source.Model {
		create.Effort = source.Effort
	}
	return create, cmp.Or(err, c.checkConfinable(create.Worker, create.Mode, site{source.Worker, source.Cwd}.dirOn(create.Worker)))
}
