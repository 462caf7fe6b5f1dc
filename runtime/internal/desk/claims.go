package desk

import (
	"cmp"
	"sync"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/worktree"
)

// claims keep a client or a parent from starting an agent on files that an undo or a merge is changing.
type claims struct {
	// A prompt has this for reading until the ledger has taken it, so a claim either refuses that or finds its thread busy.
	sync.RWMutex
	owners map[string]record.Thread
}

// mayStartAgent leaves out an Instruct, which a merge gives under its own claim.
func mayStartAgent(intent command.Intent) bool {
	switch intent := intent.(type) {
	case record.Send, record.Compact, record.Delegate, command.FollowUp, command.Resume, command.Answer, command.HandOff:
		return true
	case record.UpdateThread:
		return intent.AutoResume != nil && *intent.AutoResume
	}
	return false
}

// checkUnclaimed is for such a command, with the lock.
func (d *Desk) checkUnclaimed(thread record.Thread, intent command.Intent) error {
	if len(d.claims.owners) == 0 {
		return nil
	}
	switch intent := intent.(type) {
	case command.FollowUp:
		child, err := d.Thread(intent.Child)
		return cmp.Or(err, d.claims.check(child))
	case command.Answer:
		// Only the answer to a thread's own question is a prompt. Any other is for an agent that is at work already.
		request, err := Find[record.Request](d, record.KindRequest, intent.Request)
		if err != nil || request.Owner != thread.ID || request.IsClosed() {
			return err
		}
	}
	return d.claims.check(thread)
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
