package desk

import (
	"sync"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/worktree"
)

// claims keep a client or a parent from starting an agent on files that an undo or a merge is changing.
type claims struct {
	// A prompt has this for reading until the ledger has taken it, so a claim either refuses that or finds its thread busy.
	sync.RWMutex
	owners map[string]record.Thread
}

// check is for one that has the lock.
func (c *claims) check(thread record.Thread) error {
	for _, owner := range c.owners {
		if worktree.SharesFiles(thread, owner) {
			return record.ThreadBusy.Errorf("the work of thread %s is being merged or undone: try again when that is done", owner.ID)
		}
	}
	return nil
}

// Claim refuses work for whatever shares a thread's files, until Release. It is itself refused if the thread has a claim already.
func (d *Desk) Claim(owner record.Thread) error {
	d.claims.Lock()
	defer d.claims.Unlock()
	if _, isClaimed := d.claims.owners[owner.ID]; isClaimed {
		return d.claims.check(owner)
	}
	if d.claims.owners == nil {
		d.claims.owners = map[string]record.Thread{}
	}
	d.claims.owners[owner.ID] = owner
	return nil
}

// Release ends the claim on a thread's files, if there is one.
func (d *Desk) Release(thread string) {
	d.claims.Lock()
	defer d.claims.Unlock()
	delete(d.claims.owners, thread)
}
