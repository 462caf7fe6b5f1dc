// Package journal holds what the ledger gives the store, and what it loads from it.
//
// It is plain data, for the daemon's own use.
package journal

import (
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
)

// Commit is one transaction, to be stored whole or not at all.
type Commit struct {
	record.Change
	Family string // the top-level thread that all of it is beneath
	At     time.Time
	// Bulk is tool output beyond its preview, which is stored but not streamed.
	Bulk []record.Text
	// Attached has the contents of new runs' attachments.
	Attached []Attached
	// Spent outlasts its thread. Renamed keeps the index of names.
	Spent   []Spent
	Renamed []Renamed
	// Trust has the decisions that answers to requests of that kind have made.
	Trust []record.Trust
	// Rules has those that are added for all threads, and RemovedRule the id of one that is removed. A commit of these alone has no Family.
	Rules       []record.Rule
	RemovedRule string
	// Receipt is set if the command had an idempotency key.
	Receipt *command.Receipt
	// Notes has what has changed in those of each session that is still open. A session's notes go when it closes.
	Notes []Notes
}

// Attached is the content of each attachment of a run.
type Attached struct {
	Thread, Run string
	Contents    [][]byte
}

// Spent is what one thread's agent has just spent.
type Spent struct {
	Thread, Provider string
	record.Usage
}

// Renamed is a change of a thread's name. Either may be empty.
type Renamed struct{ Thread, From, To string }

// Family is what the ledger needs of one family.
type Family struct {
	// State has its threads and their live records, uncut but for the prompts of queued runs. It also has
	// the latest message of each running run, and the closed ones among Notes.Records.
	record.State
	Notes []Notes
}
