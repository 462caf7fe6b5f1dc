// Package link holds the frames that pass between a session's actor and its shim. A link
// keeps them in order, and loses one only by breaking. Either end may then have sent more than arrived.
//
// It is plain data, for the daemon's own use.
package link

import (
	"encoding/json"
	"time"

	"github.com/reeve-runtime/reeve/actors/provider"
)

// Version names the frames, with the commands and events within them. Any change to those needs a new one.
const Version = 1

// Silence is how long a worker and its daemon may hear nothing of each other, before each takes the other to be away.
const Silence = 5 * time.Second

// Down is a frame for the shim.
type Down interface{ down() }

// Attach is a link's first frame. The shim obeys only the link that has the highest generation.
type Attach struct {
	Generation uint64
	Cursor     uint64        // the last batch that is stored; the shim sends all after it
	Lease      time.Duration // how long the shim goes on once this link has broken
}

// Command is something for the provider. The shim applies each number once, and reports it as provider.Wrote.
type Command struct {
	Number  uint64
	Command provider.Command
	Starts  uint64 // how many starts of subagents the ledger had heard of when it decided this
	// UntilRead has it reported only once the provider has read it, and not when it is in the pipe.
	UntilRead bool
}

// Ack says that the batches up to Cursor are stored, so the shim may forget them.
type Ack struct{ Cursor uint64 }

// Sync asks for Synced. A link has one at a time.
type Sync struct{}

// Result answers a Call.
type Result struct {
	Call    uint64
	Content json.RawMessage
	Failed  bool
	Task    string // whose result it completes, if any. The shim reports it as provider.Collected
}

// HandOver gives the shim a lease to wait for the next daemon. It closes the link in reply.
type HandOver struct{ Lease time.Duration }

// End has the shim end the provider and all its descendants, and then exit, which closes the link.
type End struct{}

// Up is a frame for the daemon.
type Up interface{ up() }

// Refused says that the shim will not serve this link, nor would it another from this daemon.
type Refused struct{ Reason string }

// Batch is what the provider did next. Batches are numbered from 1, with no gaps.
type Batch struct {
	Number uint64
	Events []provider.Event
}

// Synced says that all that the provider had written by the time of the Sync is stored.
type Synced struct{ Stderr string } // the last of the provider's standard error

// Call is the provider's call of one of Reeve's tools. It comes once all earlier events are
// stored, and again on each new link until it has had its Result.
type Call struct {
	Number    uint64
	Run       string // the latest turn when it was made
	Tool      string
	Arguments json.RawMessage
}

// HungUp says that the provider no longer waits for a Call's result.
type HungUp struct{ Call uint64 }

func (Attach) down()   {}
func (Command) down()  {}
func (Ack) down()      {}
func (Sync) down()     {}
func (Result) down()   {}
func (HandOver) down() {}
func (End) down()      {}

func (Refused) up() {}
func (Batch) up()   {}
func (Synced) up()  {}
func (Call) up()    {}
func (HungUp) up()  {}
