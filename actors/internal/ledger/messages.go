package ledger

import (
	"time"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// Proposal is a fact that an actor brings to the ledger. It may be late or
// repeated, so each one names what it is about, and is ignored if that is over.
type Proposal interface{ apply(*tx) }

// Died is a parent's report that a child's actor has terminated, subtree and all.
type Died struct{ Node string }

// Surveyed answers a Survey.
type Surveyed struct {
	Session string
	provider.Findings
}

// Launched gives the provider's process id.
type Launched struct {
	Session string
	PID     int
}

// Heard is a batch of one speaker's events, in the provider's order.
type Heard struct {
	Session string
	Seq     uint64 // counts the session's batches, so that one proposed twice is applied once
	From    provider.Speaker
	Facts   []provider.Fact
	Credit  bool // asks for Consumed
}

// Delivered says what became of an answer.
type Delivered struct {
	Request string
	Written bool // false if the provider had withdrawn the request meanwhile
}

// Expired says that a session has stayed in one Phase for too long.
type Expired struct {
	Session string
	Epoch   uint64
	Error   string // for the record, if it never became ready
}

// Overdue says that a run or a task has passed its deadline.
type Overdue struct{ Node string }

// Silent says that a subagent has had no event of its own for a while, or that a job has run for a while longer.
type Silent struct{ Subagent string }

// Recover ends whatever a just loaded family had live: its actors are gone.
type Recover struct {
	Cause    record.Cause
	Strikes  map[string]int
	Pause    bool // start nothing until the family's next command
	Restored bool // the store is a backup, so what waits in it may since have been done
}

// Shutdown ends a family's live work because the daemon is stopping.
type Shutdown struct{}

// Effect is mail for a node's actor, released after its commit.
type Effect struct {
	To   string // a node's id, or Root
	Mail any
}

// Root addresses the actor at the top of the tree.
const Root = "root"

// Spawn tells an actor to start the actor of a node that it owns.
type Spawn struct {
	Kind record.Kind
	Node string
	Place
	Speaker  provider.Speaker // whose events a run or subagent takes
	Deadline time.Time        // a run's or a task's, if it has one
	Job      bool             // the subagent is one
}

// Retire tells an actor that its node is over. It is the last mail for that node.
type Retire struct{}

// Survey tells a session to look at what its provider would read if it started now.
type Survey struct{ Provider, Cwd, Conversation string }

// Launch tells a session to start its provider.
type Launch struct {
	Provider string
	Open     provider.Open
}

// Tell has a session pass a command to its provider.
type Tell struct {
	Command provider.Command
	Heard   uint64 // the Seq of the last batch that the ledger had seen when it decided this
	Request string // if set, Delivered is proposed once the command is written
}

// Consumed returns a session's credit for reading.
type Consumed struct{}

// Entered tells a session which deadline to keep.
type Entered struct {
	Phase Phase
	Epoch uint64
}

// Phase is what a session is waiting for.
type Phase uint8

// The phases.
const (
	PhaseStarting  Phase = iota + 1 // the handshake
	PhaseWorking                    // nothing that has a deadline
	PhaseStopping                   // the provider's confirmation of a Stop
	PhaseExpecting                  // the work that the provider has said is coming
	PhaseIdle                       // a run
	PhaseClosed                     // the end of its processes
)
