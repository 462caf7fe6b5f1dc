package clerk

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/checkpoint"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/review"
	"github.com/reeve-runtime/reeve/runtime/internal/worklog"
	"github.com/reeve-runtime/reeve/runtime/internal/worktree"
)

// submitIsolated submits a command that makes a thread, with a worktree of the given thread's directory if it is to have one.
func (c *Clerk) submitIsolated(thread record.Thread, isolation record.Isolation, order worktree.Order, cmd command.Command) (command.Reply, error) {
	isBranched := order.Branching != record.Branching{}
	switch {
	case isolation == record.IsolationWorktree, isolation == "" && isBranched:
		order.Dir = thread.Cwd
		return c.submitInWorktree(thread, order, cmd, func(*command.Checkout) {})
	case isolation != "" && isolation != record.IsolationShared:
		return command.Reply{}, record.Invalid.Errorf("isolation is %.100q, and must be shared or worktree", isolation)
	case isBranched:
		return command.Reply{}, record.Invalid.Errorf("base, branch and with_changes are for a worktree, and isolation is shared")
	}
	return c.Submit(thread, cmd)
}

func (c *Clerk) submitInWorktree(thread record.Thread, order worktree.Order, cmd command.Command, adjust func(*command.Checkout)) (command.Reply, error) {
	if err := cmp.Or(record.CheckText("base", order.Base), record.CheckText("branch", order.Branch)); err != nil {
		return command.Reply{}, err
	}
	return withChore(c, func(ch *chore) (reply command.Reply, err error) {
		var n note
		_, name, _ := strings.Cut(c.NewID(record.KindThread), "_")
		order.Path = filepath.Join(c.Dir.Worktrees(), name)
		order.Scratch = string(ch.Chore)
		order.DataDir = string(c.Dir)
		order.Note = func(w record.Worktree) error {
			n = note{Worktree: &w, Tip: w.Commit}
			return ch.begin(n)
		}
		cmd.Checkout, err = worktree.Add(order)
		if err == nil {
			adjust(&cmd.Checkout)
			reply, err = c.Submit(thread, cmd)
		}
		switch {
		case err == nil:
			ch.isUnfinished = false
			ch.keepBase(reply.ID)
		case err != ErrStopped: //nolint:errorlint // a daemon that has stopped may have stored the thread all the same
			if _, err := ch.finish(n); err != nil {
				c.logKept(*n.Worktree, err)
			}
		}
		return reply, err
	})
}

// keepBase takes the id of a thread, or of its task.
func (ch *chore) keepBase(id string) {
	if task, err := Find[record.Task](ch.Clerk, record.KindTask, id); err == nil {
		id = task.ChildThread
	}
	thread, err := ch.Thread(id)
	if err != nil || thread.Worktree.Base == thread.Worktree.Commit {
		return
	}
	if checkout, err := ch.open(thread); err == nil {
		_ = checkout.Keep(thread.Worktree.Base) // git keeps it for two weeks even so
	}
}

// DeleteThread removes a family, its checkpoints, and those of its worktrees that hold no work.
func (c *Clerk) DeleteThread(thread record.Thread, caller command.Caller) (left record.Deletion, _ error) {
	family, err := c.Store.Threads(func(t record.Thread) bool { return t.FamilyID() == thread.ID }, persistence.Range{})
	if err != nil {
		return left, err
	}
	n := note{Checkpoints: map[string]string{}}
	for _, t := range family.Items {
		// Its own checkout may be a worktree that is about to go, or its parent's that has gone.
		dir := t.Worktree.Repository
		if checkout := disk.CheckoutOf(t.Cwd); dir == "" && disk.Exists(t.Cwd) && disk.IsCheckout(checkout.Top) {
			dir = checkout.Repository
		}
		dir = cmp.Or(dir, n.Checkpoints[t.Parent], t.Worktree.Path)
		if dir != "" {
			n.Checkpoints[t.ID] = dir
			_, _ = c.startedRuns(t.ID) // which waits for the last checkpoint
		}
	}
	remove := command.Command{Intent: command.DeleteThread{}, Caller: caller}
	if len(n.Checkpoints) == 0 {
		_, err := c.Submit(thread, remove)
		return left, err
	}
	defer c.lockRepository(thread)()
	return withChore(c, func(ch *chore) (record.Deletion, error) {
		if err := ch.begin(n); err != nil {
			return left, err
		}
		_, err := c.Submit(thread, remove)
		if err == nil {
			left = ch.removeWorktrees(family.Items)
		}
		if _, err := ch.do(n); err != nil {
			c.Logger.Error("a deleted thread's checkpoints are left", "thread", thread.ID, "error", err)
		}
		return left, err
	})
}

func (ch *chore) removeWorktrees(family []record.Thread) (left record.Deletion) {
	// A child's comes first. Until it has gone, its branch makes its parent's commits look stored elsewhere.
	for _, t := range slices.Backward(family) {
		if t.Worktree.Path == "" || t.Worktree.Removed {
			continue
		}
		err := ch.checkUnused(t)
		if err == nil {
			_, err = ch.do(ch.removal(t.Worktree))
		}
		if err != nil {
			ch.logKept(t.Worktree, err)
			left.KeptWorktrees = append(left.KeptWorktrees, record.KeptWorktree{Worktree: t.Worktree, Reason: err.Error()})
		}
	}
	return left
}

func (ch *chore) removal(w record.Worktree) note {
	w.Repository = disk.CheckoutOf(w.Path).Repository // an earlier release did not record it
	return note{Worktree: &w, Tip: worktree.Tip(w, string(ch.Chore))}
}

func (ch *chore) checkUnused(owner record.Thread) error {
	w := owner.Worktree
	users, err := ch.Store.Threads(func(t record.Thread) bool {
		return t.ID != owner.ID && worktree.Contains(w, t.Cwd) && !isDoneBeneath(t, owner)
	}, persistence.Range{Limit: 1})
	if err != nil {
		return err
	}
	if len(users.Items) > 0 {
		return fmt.Errorf("thread %s works in it", users.Items[0].ID)
	}
	var merged []string
	if checkout, err := ch.open(owner); err == nil && w.Merged != "" {
		listing, _ := checkout.Run("for-each-ref", "--format=%(objectname)", checkpoint.Refs(owner.ID)+review.MergedRefs)
		merged = strings.Fields(listing)
	}
	return worktree.CheckUnused(w, merged, string(ch.Chore))
}

func isDoneBeneath(t, owner record.Thread) bool {
	return t.Parent != "" && t.FamilyID() == owner.FamilyID() && t.Status == record.Idle && !t.QueueHeld
}

func (c *Clerk) logKept(w record.Worktree, reason error) {
	c.Logger.Info("a worktree is kept", "path", w.Path, "branch", w.Branch, "reason", reason)
}

// Worktrees lists those that are on the disk, the newest thread's first. With prune, it removes each that holds no work.
func (c *Clerk) Worktrees(prune bool, caller command.Caller) (all []record.WorktreeStatus, _ error) {
	// In this order, one that is being made is either in a chore or has its thread.
	entries, _ := os.ReadDir(c.Dir.Worktrees()) // there is none before the first
	isBeingMade := c.worktreesInChores()
	owners, err := c.Store.Threads(func(t record.Thread) bool { return t.Worktree.Path != "" }, persistence.Range{Descending: true})
	if err != nil {
		return nil, err
	}
	threads := slices.DeleteFunc(owners.Items, func(t record.Thread) bool { return !disk.Exists(t.Worktree.Path) })
	for _, entry := range entries {
		path := filepath.Join(c.Dir.Worktrees(), entry.Name())
		if !isBeingMade[path] && disk.IsCheckout(path) && !slices.ContainsFunc(threads, func(t record.Thread) bool { return t.Worktree.Path == path }) {
			threads = append(threads, record.Thread{Cwd: path, Worktree: record.Worktree{Path: path}})
		}
	}
	for _, thread := range threads {
		status, err := c.visit(thread, prune, caller)
		if err != nil {
			return nil, err
		}
		all = append(all, status)
	}
	return all, nil
}

func (c *Clerk) worktreesInChores() map[string]bool {
	paths := map[string]bool{}
	for _, folder := range worklog.Left(c.Dir.Chores()) {
		var n note
		if folder.Read(&n) == nil && n.Worktree != nil {
			paths[n.Worktree.Path] = true
		}
	}
	return paths
}

func (c *Clerk) visit(thread record.Thread, prune bool, caller command.Caller) (record.WorktreeStatus, error) {
	if prune {
		defer c.lockRepository(thread)()
	}
	return withChore(c, func(ch *chore) (record.WorktreeStatus, error) {
		if thread.ID == "" {
			thread.Worktree = worktree.Describe(thread.Cwd, string(ch.Chore))
		}
		status := record.WorktreeStatus{Worktree: thread.Worktree, Thread: thread.ID, Size: worktree.Size(thread.Worktree)}
		err := ch.checkUnused(thread)
		if err == nil && thread.ID != "" && (thread.Status != record.Idle || thread.QueueHeld) {
			err = errors.New("its thread has work to do")
		}
		if err == nil && prune {
			err = ch.prune(thread, caller)
			status.Removed = err == nil
		}
		if err != nil {
			status.Keep = err.Error()
		}
		return status, nil
	})
}

func (ch *chore) prune(thread record.Thread, caller command.Caller) error {
	if thread.ID != "" && !thread.Worktree.Removed {
		if _, err := ch.Submit(thread, command.Command{Intent: command.RetireWorktree{}, Caller: caller}); err != nil {
			return err
		}
		// A run may have come and gone since it was checked. None can now.
		if err := ch.checkUnused(thread); err != nil {
			return err
		}
	}
	_, err := ch.do(ch.removal(thread.Worktree))
	return err
}
