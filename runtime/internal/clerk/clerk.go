// Package clerk prepares a command as the ledger cannot, whether a person or an agent gave it: it fills in
// defaults, and checks it against the store, the providers and the disk. It decides nothing about a record, and knows no wire.
package clerk

import (
	"github.com/reeve-runtime/reeve/runtime/internal/chores"
	"github.com/reeve-runtime/reeve/runtime/internal/desk"
	"github.com/reeve-runtime/reeve/runtime/internal/fleet"
	"github.com/reeve-runtime/reeve/runtime/internal/hub"
	"github.com/reeve-runtime/reeve/runtime/internal/keylock"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
)

// Clerk is safe for concurrent use.
type Clerk struct {
	*desk.Desk
	Fleet  *fleet.Fleet
	Chores *chores.Runner

	// A task's key is locked within an idempotency key, and a thread's name from when it is found free
	// until it is stored. The locks of Chores are taken within these.
	taskKeyLocks, nameLocks keylock.Locks[string]
	presences               presences
}

// New returns the clerk of a daemon that has these machines.
func New(d *desk.Desk, local *machine.Local, workers *hub.Hub) *Clerk {
	machines := &fleet.Fleet{Desk: d, Local: local, Workers: workers}
	return &Clerk{Desk: d, Fleet: machines, Chores: &chores.Runner{Desk: d, Fleet: machines}}
}
