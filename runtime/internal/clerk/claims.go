package clerk

import (
	"cmp"
	"slices"
	"sync"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/worktree"
)

// claims keep a client or a parent from starting an agent on files that an undo or a merge is changing.
type claims struct {
	// A prompt has this for reading until the ledger has taken it, so a claim either refuses that or finds its thread busy.
	sync.RWMutex
	owners map[string]record.Thread
}

// sharesFiles reports whether a thread is the owner, or works in its worktree.
func sharesFiles(t, owner record.Thread) bool {
	return t.ID == owner.ID || isInWorktreeOf(site{t.Worker, t.Cwd}, owner)
}

func isInWorktreeOf(at site, owner record.Thread) bool {
	w := owner.Worktree
	switch {
	case w.Path == "" || at.Worker != owner.Worker:
		return false
	case at.Worker != "":
		return disk.IsWithin(w.Path, at.Dir) // that machine's links cannot be followed from here
	}
	return worktree.Contains(w, at.Dir)
}

// check is for one that has the lock.
func (c *claims) check(thread record.Thread) error {
	for _, owner := range c.owners {
		if sharesFiles(thread, owner) {
			return record.ThreadBusy.Errorf("the work of thread %s is being merged or undone: try again when that is done", owner.ID)
		}
	}
	return nil
}

// claim lasts until the chore ends. It is refused if an earlier chore of the thread's waits for a worker.
func (ch *chore) claim(owner record.Thread) error {
	all := &ch.claims
	all.Lock()
	defer all.Unlock()
	if _, isClaimed := all.owners[owner.ID]; isClaimed {
		return all.check(owner)
	}
	if all.owners == nil {
		all.owners = map[string]record.Thread{}
	}
	all.owners[owner.ID] = owner
	ch.claimed = owner.ID
	return nil
}

func (ch *chore) releaseClaim() {
	ch.claims.Lock()
	defer ch.claims.Unlock()
	delete(ch.claims.owners, ch.claimed)
}

// idleThread reads a thread afresh, and refuses one whose files an agent may be changing.
func (c *Clerk) idleThread(id string) (record.Thread, error) {
	thread, findErr := c.Thread(id)
	mayChange := func(t record.Thread) bool {
		return (t.Status != record.Idle || t.Outside == record.OutsideTerminal) && sharesFiles(t, thread)
	}
	live, err := c.Store.LiveThreads()
	if err := cmp.Or(findErr, err); err != nil {
		return thread, err
	}
	busy := slices.IndexFunc(live, mayChange)
	if busy < 0 {
		return thread, nil
	}
	other := live[busy]
	if other.Status == record.Idle {
		return thread, record.ThreadBusy.Errorf("thread %s is open in %s's own terminal: leave that first", other.Handle(), other.Provider)
	}
	return thread, record.ThreadBusy.Errorf("thread %s is %s: stop it, or wait until it is idle", other.Handle(), other.Status)
}
