// Package desk is where the rest of the daemon meets the ledger and the store. It hands a command in and waits
// for its outcome, and it finds records and waits for them. It knows no wire, and no machine but by its name.
package desk

import (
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
	"github.com/reeve-runtime/reeve/runtime/internal/keylock"
)

// ErrStopped refuses whatever comes after the tree has stopped.
var ErrStopped = record.Unavailable.Errorf("the daemon has stopped")

// Desk is safe for concurrent use.
type Desk struct {
	Tree    *actors.Tree
	Stopped <-chan struct{} // closed once the tree has stopped
	Store   *persistence.Store
	NewID   func(record.Kind) string
	Logger  *slog.Logger

	// These keep two commands with one key from both finding it new.
	idempotencyLocks keylock.Locks[string]
	claims           claims
}

// Submit gives the ledger a command for a thread and waits for its outcome, even if
// the client has gone: the command takes effect either way.
func (d *Desk) Submit(thread record.Thread, cmd command.Command) (command.Reply, error) {
	if mayStartAgent(cmd.Intent) {
		d.claims.RLock()
		defer d.claims.RUnlock()
		if err := d.checkUnclaimed(thread, cmd.Intent); err != nil {
			return command.Reply{}, err
		}
	}
	cmd.Thread = thread.ID
	cmd.Family = thread.FamilyID()
	return askTree(d, func(reply func(command.Reply, error)) { d.Tree.Submit(cmd, reply) })
}

// ChooseWorker has the ledger pick the worker for a new thread.
func (d *Desk) ChooseWorker(needs command.Needs) (string, error) {
	return askTree(d, func(reply func(string, error)) { d.Tree.ChooseWorker(needs, reply) })
}

// askTree waits for a reply, which a tree that has stopped may never give.
func askTree[T any](d *Desk, ask func(reply func(T, error))) (none T, _ error) {
	type outcome struct {
		result T
		err    error
	}
	done := make(chan outcome, 1)
	ask(func(result T, err error) { done <- outcome{result, err} })
	select {
	case o := <-done:
		return o.result, o.err
	case <-d.Stopped:
	}
	select {
	case o := <-done: // it was the tree's last act
		return o.result, o.err
	default:
		return none, ErrStopped
	}
}

// Once runs do, unless a command with this key has already succeeded. A key is
// private to its scope, and do must put the Idempotency in its command.
func (d *Desk) Once(scope, key string, body any, do func(command.Idempotency) (command.Reply, error)) (command.Reply, error) {
	if key == "" {
		return do(command.Idempotency{})
	}
	encoded, err := json.Marshal(body)
	if err != nil {
		return command.Reply{}, err
	}
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(scope+"\x00"+key)))
	defer d.idempotencyLocks.Lock(hash)()
	fingerprint := sha256.Sum256(encoded)
	idempotency := command.Idempotency{Key: hash, Fingerprint: hex.EncodeToString(fingerprint[:])}
	switch receipt, err := d.Store.Receipt(hash); {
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

// Apply submits a command about one record, and returns that record afterwards, even with a refusal.
func Apply[R record.Record](d *Desk, kind record.Kind, id string, cmd command.Command) (R, error) {
	before, err := Find[R](d, kind, id)
	if err != nil {
		return before, err
	}
	return ApplyTo(d, before, cmd)
}

// ApplyTo is Apply, for a record that has been found.
func ApplyTo[R record.Record](d *Desk, before R, cmd command.Command) (R, error) {
	id := before.Head().ID
	thread, err := d.Thread(before.Head().ThreadID())
	if err != nil {
		return before, err
	}
	_, refusal := d.Submit(thread, cmd)
	after, err := Find[R](d, record.KindOf(id), id)
	if err != nil {
		return after, err
	}
	return after, refusal
}

// Problem takes any error that is not a refusal for the daemon's own failure.
func (d *Desk) Problem(err error) record.Problem {
	if refusal, ok := errors.AsType[*record.Problem](err); ok {
		return *refusal
	}
	d.Logger.Error("a request failed", "error", err)
	return record.Problem{Code: record.Unavailable, Detail: err.Error()}
}
