package clerk

import (
	"cmp"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/desk"
	"github.com/reeve-runtime/reeve/runtime/internal/fleet"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
	"github.com/reeve-runtime/reeve/runtime/internal/worktree"
)

func isIsolated(isolation record.Isolation, branching record.Branching) (bool, error) {
	isBranched := branching != record.Branching{}
	switch {
	case isolation == record.IsolationWorktree, isolation == "" && isBranched:
		return true, nil
	case isolation != "" && isolation != record.IsolationShared:
		return false, record.Invalid.Errorf("isolation is %.100q, and must be shared or worktree", isolation)
	case isBranched:
		return false, record.Invalid.Errorf("base, branch and with_changes are for a worktree, and isolation is shared")
	}
	return false, nil
}

// CreateThread makes a top-level thread. cmd is the rest of the command.
func (c *Clerk) CreateThread(create record.CreateThread, cmd command.Command) (command.Reply, error) {
	isolated, err := isIsolated(create.Isolation, create.Branching)
	if err != nil {
		return command.Reply{}, err
	}
	worker, err := c.Fleet.Place(create.Placement, "", command.Needs{Provider: create.Provider, Mode: create.Mode})
	if err != nil {
		return command.Reply{}, err
	}
	provider, err := c.Fleet.Provider(worker, create.Provider)
	if err != nil {
		return command.Reply{}, err
	}
	from := fleet.Site{Worker: worker}
	if isolated {
		from.Worker = ""
	}
	from.Dir, err = c.Fleet.FindDirectory(from.Worker, create.Cwd)
	if err != nil {
		return command.Reply{}, err
	}
	create.Cwd = from.Dir
	create.Placement = record.Placement{Worker: worker}
	create.Provider = provider.Name
	create.Model = cmp.Or(create.Model, provider.Model)
	create.Mode = cmp.Or(create.Mode, provider.Mode)
	for i, rule := range create.Rules {
		create.Rules[i], err = fleet.Ask(c.Fleet, from.Worker, machine.PlaceRule{Rule: rule})
		if err != nil {
			return command.Reply{}, err
		}
	}
	err = cmp.Or(c.Fleet.CheckConfinable(worker, create.Mode, from.DirOn(worker)), provider.CheckEffort(create.Effort), provider.CheckBudget(create.Budget))
	if err != nil {
		return command.Reply{}, err
	}
	release, err := c.reserveName(create.Name, "")
	if err != nil {
		return command.Reply{}, err
	}
	defer release()
	thread := record.Thread{Header: record.Header{ID: c.NewID(record.KindThread)}, Cwd: create.Cwd, Worker: worker}
	cmd.Intent = create
	var reply command.Reply
	if isolated {
		order := worktree.Order{Dir: from.Dir, Title: cmp.Or(create.Name, create.Title), Branching: create.Branching}
		reply, err = c.Chores.SubmitThread(thread, order, cmd)
	} else {
		reply, err = c.Submit(thread, cmd)
	}
	if err == nil && create.Outside {
		c.expectPresence(thread.ID)
	}
	return reply, err
}

// UpdateThread returns the thread as it is afterwards. cmd is the rest of the command.
func (c *Clerk) UpdateThread(id string, update record.UpdateThread, cmd command.Command) (record.Thread, error) {
	thread, err := c.Thread(id)
	if err == nil {
		err = c.checkUpdate(thread, update)
	}
	if err != nil {
		return thread, err
	}
	if update.Name != nil {
		release, err := c.reserveName(*update.Name, thread.ID)
		if err != nil {
			return thread, err
		}
		defer release()
	}
	cmd.Intent = update
	return desk.ApplyTo(c.Desk, thread, cmd)
}

func (c *Clerk) checkUpdate(thread record.Thread, update record.UpdateThread) error {
	if update.Mode != nil && *update.Mode != thread.Mode {
		if err := c.Fleet.CheckConfinable(thread.Worker, *update.Mode, thread.Cwd); err != nil && !machine.IsAway(err) {
			return err
		}
	}
	if update.Effort == nil && update.MaxTokens == nil && update.MaxCost == nil {
		return nil // so a thread whose provider has left the configuration can still be tidied
	}
	provider, err := c.Fleet.Provider(thread.Worker, thread.Provider)
	if err != nil {
		return err
	}
	budget := record.Budget{MaxTokens: *cmp.Or(update.MaxTokens, &thread.MaxTokens), MaxCost: *cmp.Or(update.MaxCost, &thread.MaxCost)}
	return cmp.Or(provider.CheckEffort(*cmp.Or(update.Effort, new(""))), provider.CheckBudget(budget))
}
