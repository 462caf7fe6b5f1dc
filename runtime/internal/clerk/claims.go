package clerk

import (
	"cmp"
	"sync"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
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
	w := owner.Worktree
	switch {
	case t.ID == owner.ID:
		return true
	case w.Path == "" || t.Worker != owner.Worker:
		return false
	case t.Worker != "":
		return disk.IsWithin(w.Path, t.Cwd) // that machine's links cannot be followed from here
	}
	return worktree.Contains(w, t.Cwd)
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

func (ch *chore) release() {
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
	busy, err := c.Store.Threads(mayChange, persistence.Range{Limit: 1})
	if err := cmp.Or(findErr, err); err != nil || len(busy.Items) == 0 {
		return thread, err
	}
	other := busy.Items[0]
	if other.Status == record.Idle {
		return thread, record.ThreadBusy.Errorf("thread %s is open in %s's own terminal: leave that first", other.Handle(), other.Provider)
	}
	return thread, record.ThreadBusy.Errorf("thread %s is %s: stop it, or wait until it is idle", other.Handle(), other.Status)
}
