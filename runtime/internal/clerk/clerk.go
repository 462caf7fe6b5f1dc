// Package clerk does for a command what the ledger cannot, whether a person or an
// agent gave it: it looks at the store, has machines look at their files, hands the
// command in, and waits. It decides nothing about a record, and knows no wire.
package clerk

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"

	"github.com/reeve-runtime/reeve/actors"
	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/hub"
	"github.com/reeve-runtime/reeve/runtime/internal/keylock"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
)

// ErrStopped refuses whatever comes after the tree has stopped.
var ErrStopped = record.Unavailable.Errorf("the daemon has stopped")

// Clerk is safe for concurrent use.
type Clerk struct {
	Tree    *actors.Tree
	Stopped <-chan struct{} // closed once the tree has stopped
	Store   *persistence.Store
	NewID   func(record.Kind) string
	Logger  *slog.Logger
	Local   *machine.Local
	Workers *hub.Hub

	// These keep two commands with one key from both finding it new. A task's key is locked within an idempotency key.
	idempotencyLocks, taskKeyLocks keylock.Locks[string]
	// A thread's name is locked from when it is found free until it is stored.
	nameLocks keylock.Locks[string]
	// A thread is locked for a change to its files, within any of the keys above. Within that comes a chore's slot, and then one repository at a time.
	threadLocks     keylock.Locks[string]
	repositoryLocks keylock.Locks[site]
	claims          claims
	presences       presences
	locations       locations
	choreSlots      slots
	fetcher         fetcher
	background      background
}

// Close is for once the tree has stopped, and the workers are gone. It waits for what the clerk has begun by itself.
func (c *Clerk) Close() error {
	c.background.close()
	return c.Local.Close()
}

// Submit gives the ledger a command for a thread and waits for its outcome, even if
// the client has gone: the command takes effect either way.
func (c *Clerk) Submit(thread record.Thread, cmd command.Command) (command.Reply, error) {
	type outcome struct {
		reply command.Reply
		err   error
	}
	switch cmd.Intent.(type) {
	case record.Send, record.Delegate, command.HandOff:
		c.claims.RLock()
		defer c.claims.RUnlock()
		if err := c.claims.check(thread); err != nil {
			return command.Reply{}, err
		}
	}
	done := make(chan outcome, 1)
	cmd.Thread = thread.ID
	cmd.Family = thread.FamilyID()
	c.Tree.Submit(cmd, func(reply command.Reply, err error) { done <- outcome{reply, err} })
	select {
	case o := <-done:
		return o.reply, o.err
	case <-c.Stopped:
	}
	select {
	case o := <-done: // it was the tree's last act
		return o.reply, o.err
	default:
		return command.Reply{}, ErrStopped
	}
}

// Once runs do, unless a command with this key has already succeeded. A key is
// private to its scope, and do must put the Idempotency in its command.
func (c *Clerk) Once(scope, key string, body any, do func(command.Idempotency) (command.Reply, error)) (command.Reply, error) {
	if key == "" {
		return do(command.Idempotency{})
	}
	encoded, err := json.Marshal(body)
	if err != nil {
		return command.Reply{}, err
	}
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(scope+"\x00"+key)))
	defer c.idempotencyLocks.Lock(hash)()
	fingerprint := sha256.Sum256(encoded)
	idempotency := command.Idempotency{Key: hash, Fingerprint: hex.EncodeToString(fingerprint[:])}
	switch receipt, err := c.Store.Receipt(hash); {
	case err != nil:
		return command.Reply{}, err
	case receipt == nil:
		return do(idempotency)
	case receipt.Idempotency != idempotency:
		return command.Reply{}, record.Invalid.Errorf("this Idempotency-Key was used with a different body: use a new key")
	default:
		return receipt.Reply, nil
	}
}

// Find returns a record of one kind, whose id may lack its prefix. A thread's name stands for its id.
func Find[R record.Record](c *Clerk, kind record.Kind, id string) (none R, _ error) {
	found, err := c.Store.Get(kind.ID(id))
	if errors.Is(err, record.NotFound) && kind == record.KindThread {
		found, err = c.findNamed(id)
	}
	switch {
	case errors.Is(err, record.NotFound):
		return none, Missing(kind, id)
	case err != nil:
		return none, err
	}
	return found.(R), nil
}

// Missing is the refusal of an id that names nothing.
func Missing(kind record.Kind, id string) error {
	return record.NotFound.Errorf("there is no %s %.100q", kind.Name(), id)
}

// Thread returns a thread, whose id may lack its prefix.
func (c *Clerk) Thread(id string) (record.Thread, error) {
	return Find[record.Thread](c, record.KindThread, id)
}

// Apply submits a command about one record, and returns that record afterwards, even with a refusal.
func Apply[R record.Record](c *Clerk, kind record.Kind, id string, cmd command.Command) (R, error) {
	before, err := Find[R](c, kind, id)
	if err != nil {
		return before, err
	}
	return applyTo(c, before, cmd)
}

func applyTo[R record.Record](c *Clerk, before R, cmd command.Command) (R, error) {
	id := before.Head().ID
	thread, err := c.Thread(before.Head().ThreadID())
	if err != nil {
		return before, err
	}
	_, refusal := c.Submit(thread, cmd)
	after, err := Find[R](c, record.KindOf(id), id)
	if err != nil {
		return after, err
	}
	return after, refusal
}

// Await calls look after each commit, until it is done or fails, and a last time when the wait is over.
func (c *Clerk) Await(ctx context.Context, look func() (done bool, _ error)) error {
	for last := ctx.Err() != nil; ; {
		changed := c.Store.Changed()
		if done, err := look(); done || last || err != nil {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			last = true
		case <-c.Stopped:
			last = true
		}
	}
}

// AwaitClosed returns a record as soon as it is closed, or as it is when ctx ends.
func AwaitClosed[R record.Record](ctx context.Context, c *Clerk, kind record.Kind, id string) (R, error) {
	// Only its header is read after each commit, since its text may be long. Whatever fails here fails below too.
	_ = c.Await(ctx, func() (done bool, _ error) {
		head, err := c.Store.Head(kind.ID(id))
		return head.IsClosed(), err
	})
	return Find[R](c, kind, id)
}

// Problem takes any error that is not a refusal for the daemon's own failure.
func (c *Clerk) Problem(err error) record.Problem {
	if refusal, ok := errors.AsType[*record.Problem](err); ok {
		return *refusal
	}
	c.Logger.Error("a request failed", "error", err)
	return record.Problem{Code: record.Unavailable, Detail: err.Error()}
}
