package chores

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/fleet"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
	"github.com/reeve-runtime/reeve/runtime/internal/worklog"
)

// This file lists worktrees, and removes those that hold no work.

// inspect fails with the reason to keep a thread's worktree, if there is one.
func (ch *chore) inspect(owner record.Thread, withSize bool) (machine.Inspection, error) {
	seen, err := run(ch, owner.Worker, machine.InspectWorktree{Subject: machine.Subject{Thread: owner}, WithSize: withSize})
	if away, is := errors.AsType[machine.AwayError](err); is && !away.IsRemoved {
		return seen, errors.New("its worker is away")
	}
	users, usersErr := ch.usersOf(owner)
	users = slices.DeleteFunc(users, func(t record.Thread) bool { return isDoneBeneath(t, owner) })
	switch {
	case err != nil || usersErr != nil:
		return seen, cmp.Or(err, usersErr)
	case len(users) > 0:
		return seen, fmt.Errorf("thread %s works in it", users[0].ID)
	case seen.Keep != "":
		return seen, errors.New(seen.Keep)
	}
	return seen, nil
}

func isDoneBeneath(t, owner record.Thread) bool {
	return t.Parent != "" && t.FamilyID() == owner.FamilyID() && t.Status == record.Idle && !t.QueueHeld
}

func (r *Runner) logKept(w record.Worktree, reason error) {
	r.Logger.Info("a worktree is kept", "path", w.Path, "branch", w.Branch, "reason", reason)
}

// Worktrees lists those that are on the disk of each machine, the newest thread's first. With prune, it removes each that holds no work.
func (r *Runner) Worktrees(prune bool, caller command.Caller) (all []record.WorktreeStatus, _ error) {
	machines := []string{""}
	for _, worker := range r.Fleet.Workers.List() {
		machines = append(machines, worker.Name)
	}
	// In this order, one that is being made is either in a chore or has its thread.
	onDisk := map[string][]string{}
	for _, worker := range machines {
		onDisk[worker], _ = fleet.Ask(r.Fleet, worker, machine.ListWorktrees{}) // of one that is away, only the threads' are known
	}
	isBeingMade := r.worktreesInChores()
	owners, err := r.Store.Threads(func(t record.Thread) bool { return t.Worktree.Path != "" }, persistence.Range{Descending: true})
	if err != nil {
		return nil, err
	}
	for _, worker := range machines {
		for _, thread := range r.worktreesOn(worker, owners.Items, onDisk[worker], isBeingMade) {
			status, err := r.worktreeStatus(thread, prune, caller)
			if err != nil {
				return nil, err
			}
			all = append(all, status)
		}
	}
	return all, nil
}

// worktreesOn gives each as its thread, or else as one that has no id.
func (r *Runner) worktreesOn(worker string, owners []record.Thread, onDisk []string, isBeingMade map[fleet.Site]bool) (threads []record.Thread) {
	byPath := map[string]record.Thread{}
	var known []string
	for _, t := range owners {
		if t.Worker == worker {
			byPath[t.Worktree.Path] = t
			known = append(known, t.Worktree.Path)
		}
	}
	existing, err := fleet.Ask(r.Fleet, worker, machine.FindExisting{Paths: known})
	if err != nil {
		existing = slices.DeleteFunc(known, func(path string) bool { return byPath[path].Worktree.Removed })
	}
	for _, path := range existing {
		if t, isKnown := byPath[path]; isKnown {
			threads = append(threads, t)
		}
	}
	for _, path := range onDisk {
		if _, isKnown := byPath[path]; !isKnown && !isBeingMade[fleet.Site{Worker: worker, Dir: path}] {
			threads = append(threads, record.Thread{Worker: worker, Cwd: path, Worktree: record.Worktree{Path: path}})
		}
	}
	return threads
}

func (r *Runner) worktreesInChores() map[fleet.Site]bool {
	paths := map[fleet.Site]bool{}
	for _, folder := range worklog.Left(r.Fleet.Local.Dir.Chores()) {
		var n note
		if folder.Read(&n) == nil && n.Plan.Discard != nil {
			paths[fleet.Site{Worker: n.Worker, Dir: n.Plan.Discard.Path}] = true
		}
	}
	return paths
}

// worktreeStatus describes a thread's worktree. With prune, it removes one that holds no work.
func (r *Runner) worktreeStatus(thread record.Thread, prune bool, caller command.Caller) (record.WorktreeStatus, error) {
	if prune {
		defer r.threadLocks.Lock(thread.ID)()
	}
	return withChore(r, thread.Worker, func(ch *chore) (record.WorktreeStatus, error) {
		if prune {
			defer ch.lockRepository(repositoryOf(thread))()
		}
		seen, err := ch.inspect(thread, true)
		status := record.WorktreeStatus{Worktree: thread.Worktree, Worker: thread.Worker, Thread: thread.ID, Size: seen.Size}
		if thread.ID == "" {
			status.Branch = seen.Branch
			status.Repository = seen.Repository
		}
		if err == nil && thread.ID != "" && (thread.Status != record.Idle || thread.QueueHeld) {
			err = errors.New("its thread has work to do")
		}
		if err == nil && prune {
			err = ch.prune(thread, seen, caller)
			status.Removed = err == nil
		}
		if err != nil {
			status.Keep = err.Error()
		}
		return status, nil
	})
}

func (ch *chore) prune(thread record.Thread, seen machine.Inspection, caller command.Caller) (err error) {
	if thread.ID != "" && !thread.Worktree.Removed {
		if _, err := ch.Submit(thread, command.Command{Intent: command.RetireWorktree{}, Caller: caller}); err != nil {
			return err
		}
		// A run may have come and gone since it was checked. None can now.
		seen, err = ch.inspect(thread, false)
		if err != nil {
			return err
		}
	}
	_, err = ch.do(note{Worker: thread.Worker, Plan: seen.Removal})
	return err
}
