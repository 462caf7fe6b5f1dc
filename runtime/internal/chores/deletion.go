package chores

import (
	"cmp"
	"slices"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/desk"
	"github.com/reeve-runtime/reeve/runtime/internal/fleet"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
)

// DeleteThread removes a family, its checkpoints, and those of its worktrees that hold no work.
func (r *Runner) DeleteThread(thread record.Thread, how command.DeleteThread, caller command.Caller) (left record.Deletion, _ error) {
	family, err := r.Store.ThreadsWithin(thread.ID)
	if err != nil {
		return left, err
	}
	n := note{Checkpoints: r.findCheckpoints(family)}
	remove := func() error {
		if _, err := r.Submit(thread, command.Command{Intent: how, Caller: caller}); err != nil {
			return err
		}
		for _, t := range family {
			r.locations.forget(t)
		}
		return nil
	}
	if len(n.Checkpoints) == 0 {
		return left, remove()
	}
	for _, t := range family { // nothing else locks more than one
		defer r.threadLocks.Lock(t.ID)()
	}
	return withChore(r, thread.Worker, func(ch *chore) (record.Deletion, error) {
		if err := ch.begin(n); err != nil {
			return left, err
		}
		err := remove()
		if err == nil {
			left = ch.removeWorktrees(family)
		}
		if _, err := ch.do(n); err != nil && !machine.IsAway(err) {
			r.Logger.Error("a deleted thread's checkpoints are left", "thread", thread.ID, "error", err)
		}
		return left, err
	})
}

func (r *Runner) findCheckpoints(family []record.Thread) (all []kept) {
	found := map[string]fleet.Site{}
	for _, t := range family {
		// Its own checkout may be a worktree that is about to go, or its parent's that has gone.
		dir := t.Worktree.Repository
		if dir == "" {
			var err error
			dir, err = fleet.Ask(r.Fleet, t.Worker, machine.FindRepository{Dir: t.Cwd})
			if err != nil && t.Repository != "" {
				dir = cmp.Or(found[t.Parent].DirOn(t.Worker), t.Repository)
			}
		}
		dir = cmp.Or(dir, found[t.Parent].DirOn(t.Worker), t.Worktree.Path)
		if dir == "" {
			continue
		}
		found[t.ID] = fleet.Site{Worker: t.Worker, Dir: dir}
		all = append(all, kept{t.ID, found[t.ID]})
		if t.Worktree.Source != "" {
			all = append(all, kept{t.ID, sourceOf(t)})
		}
		if parent, hasOne := found[t.Parent]; hasOne && parent.Worker != t.Worker {
			all = append(all, kept{t.ID, parent})
		}
		if last, err := desk.Find[record.Run](r.Desk, record.KindRun, t.LastRun.ID); err == nil {
			_, _ = r.withLastCheckpoint(t.Worker, last) // or it would be kept after the others are forgotten
		}
	}
	return all
}

func (ch *chore) removeWorktrees(family []record.Thread) (left record.Deletion) {
	// A child's comes first. Until it has gone, its branch makes its parent's commits look stored elsewhere.
	for _, t := range slices.Backward(family) {
		if t.Worktree.Path == "" || t.Worktree.Removed {
			continue
		}
		if err := ch.removeWorktree(t); err != nil {
			ch.logKept(t.Worktree, err)
			left.KeptWorktrees = append(left.KeptWorktrees, record.KeptWorktree{Worktree: t.Worktree, Worker: t.Worker, Reason: err.Error()})
		}
	}
	return left
}

// removeWorktree is a chore of its own in the same slot, so that its note does not replace that of the checkpoints.
func (ch *chore) removeWorktree(owner record.Thread) error {
	removal, err := ch.newChore()
	if err != nil {
		return err
	}
	defer removal.end()
	defer removal.lockRepository(repositoryOf(owner))()
	seen, err := removal.inspect(owner, false)
	if err != nil {
		return err
	}
	_, err = removal.do(note{Worker: owner.Worker, Plan: seen.Removal})
	removal.unfinished = nil // its person is told that it is kept, and may go on working there
	return err
}
