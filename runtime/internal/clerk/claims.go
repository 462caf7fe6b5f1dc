package clerk

import (
	"cmp"
	"sync"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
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
	return t.ID == owner.ID || owner.Worktree.Path != "" && worktree.Contains(owner.Worktree, t.Cwd)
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

// claim is for one that has the repository's lock.
func (c *Clerk) claim(owner record.Thread) (release func()) {
	c.claims.Lock()
	defer c.claims.Unlock()
	if c.claims.owners == nil {
		c.claims.owners = map[string]record.Thread{}
	}
	c.claims.owners[owner.ID] = owner
	return func() {
		c.claims.Lock()
		defer c.claims.Unlock()
		delete(c.claims.owners, owner.ID)
	}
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
