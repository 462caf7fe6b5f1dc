package ledger

import (
	"time"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/link"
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

// Heard is the next batch of a session's events.
type Heard struct {
	Session string
	link.Batch
}

// LinkBroke says that a session has no link. It follows every batch that came by the last one.
type LinkBroke struct{ Session string }

// Attached says that a session's backlog is stored, after an Attach.
type Attached struct{ Session string }

// ShimLost says that a session can never have a link again.
type ShimLost struct{ Session, Reason string }

// WorkerChanged says that there is news of the thread's worker.
type WorkerChanged struct{}

// WorkerLost says that a session's worker has been away for so long that none of its processes is left.
type WorkerLost struct {
	Session string
	Absence uint64 // as in Away
}

// HandingOver says that the shims are about to be given a lease to wait for the next daemon.
type HandingOver struct{ Lease time.Duration }

// Expired says that a session has stayed in one phase for too long.
type Expired struct {
	Session string
	Epoch   uint64
	Error   string // for the record, if it never became ready
}

// Overdue says that a run or a task has passed its deadline.
type Overdue struct {
	Node     string
	CaughtUp bool // it comes back from a CatchUp
}

// Rang says that the time of a thread's retry has come.
type Rang struct{ Alarm string }

// Silent says that a subagent's time to Listen is up.
type Silent struct {
	Subagent string
	CaughtUp bool // it comes back from a CatchUp
}

// Recover is for a just loaded family, whose actors are gone. It adopts what can go on, and ends the rest.
type Recover struct {
	Cause record.Cause
	// Shims has the sessions whose shims are on this machine. It is nil if none was meant to outlast its daemon.
	Shims    map[string]bool
	Failures map[string]int
	Pause    bool // start nothing until the family's next command
	Restored bool // the store is a backup, so what waits in it may since have been done
}

// Proceed starts what a drain, now called off, has kept waiting.
type Proceed struct{}

// Reconsider says that there is a new rule, which may decide requests that are pending.
type Reconsider struct{}

// Shutdown ends a family's live work because the daemon is stopping.
type Shutdown struct{}

// Effect is mail for a node's actor, released after its commit. A session's
// is one of the types below, or a link.Command or link.Ack to pass on.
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
	// These three are a session's.
	Provider, Worker string
	HasShim          bool

	Deadline time.Time // a run's or a task's, if it has one
	IsAlarm  bool      // it stands for no record, and proposes Rang at its Deadline
}

// Retire tells an actor that its node is over. It is the last mail for that node.
type Retire struct{}

// Survey tells a session to look at what its provider would read if it started now.
type Survey struct {
	Cwd, Conversation string
	Env               []string
	Worktree          record.Worktree // that the directory is in, if any
}

// Launch tells a session to start a shim, and its provider.
type Launch struct {
	Open       provider.Open
	Generation uint64
}

// Attach tells a session to make a new link to its shim.
type Attach struct {
	Generation, Cursor uint64
	Outbox             []link.Command
}

// Away tells a session that its worker cannot be reached. It keeps no deadline until Back, but that for WorkerLost.
type Away struct {
	Absence uint64
	Lease   time.Duration // the longest that its shim may have
}

// Back tells a session that its worker can be reached again. An Entered follows.
type Back struct{}

// Adopted tells a session that it has outlasted a daemon.
type Adopted struct{}

// CatchUp has a session make a proposal once all that its provider has written is stored.
type CatchUp struct {
	At   Place
	Then Proposal
}

// AnswerMoot tells a session that its provider had withdrawn a request before the answer came.
type AnswerMoot struct{ Request string }

// Entered tells a session which deadline to keep.
type Entered struct {
	Phase   journal.Phase
	Epoch   uint64
	Elapsed time.Duration // in that phase, under an earlier daemon
}

// Listen tells a subagent when to propose Silent.
type Listen struct{ For time.Duration }
