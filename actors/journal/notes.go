package journal

import (
	"maps"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// Notes are what a ledger needs, beside the records, to carry on with an open session. No client sees them.
type Notes struct {
	Thread, Session string
	Progress        *Progress // in a commit, nil if it is as it was

	Refs   Table[string, Ref]             // by the id of an open subagent, request or item
	Fences Table[provider.Speaker, Fence] // of those who have been stopped
	Folded Table[string, string]          // for a turn that the provider began by itself, the run that absorbed it
	Grants Table[string, bool]            // the scopes that a person has allowed for the session
	Outbox Table[uint64, Outgoing]        // by number, the commands that are not known to have been written
	// Carried has the tasks whose results are in the session's turn, until the provider has read that.
	Carried Table[string, bool]
}

// Records lists those that the notes are about though they may have closed: the turn, and the requests whose answers are in the outbox.
func (n Notes) Records() (ids []string) {
	if n.Progress.Turn != "" {
		ids = append(ids, n.Progress.Turn)
	}
	for _, number := range slices.Sorted(maps.Keys(n.Outbox)) {
		if request := n.Outbox[number].Request; request != "" {
			ids = append(ids, request)
		}
	}
	return ids
}

// Entries counts those of all its tables.
func (n Notes) Entries() int {
	return len(n.Refs) + len(n.Fences) + len(n.Folded) + len(n.Grants) + len(n.Outbox) + len(n.Carried)
}

// Table is a map of notes. In a commit it has only the entries that have changed, and nil for one that is removed.
type Table[K comparable, V any] map[K]*V

// Put works on a nil table too.
func (t *Table[K, V]) Put(key K, value *V) {
	if *t == nil {
		*t = Table[K, V]{}
	}
	(*t)[key] = value
}

// Progress is where a session stands.
type Progress struct {
	Launched   bool   // it has a shim
	Generation uint64 // of the latest attach
	Cursor     uint64 // the last batch that has been applied
	Starts     uint64 // of subagents, in those batches
	Commands   uint64 // the number of the last command

	Can           provider.Capabilities
	Model, Effort string
	Widest        record.Mode // what was allowed under this mode may still be in force
	Basis         Basis
	// Conversation becomes the thread's with the first turn: providers do not save one that has had none.
	Conversation string
	OwnTrust     record.Trust // what was decided for this session alone

	Turn      string    // the run that the provider is working on, or has yet to confirm the Stop of
	TurnEnded time.Time // when the last did, or else the handshake
	Output    int       // since the last prompt
	Stale     bool      // a new process would serve the next prompt better
	Prefaced  string    // what the turn's prompt has of the thread's Untold, until that is written
	Explained bool      // the timeline says why a prompt waits for another

	Phase      Phase
	PhaseSince time.Time
}

// Basis is what a process was launched on.
type Basis struct {
	Mode    record.Mode
	Inputs  string
	Project string // the digest of its programs
	Trusted bool

	Confinement record.Confinement
	Checkout    string
	LocalHosts  string // those of its Open, with a space between each
}

// Phase is what a session is waiting for.
type Phase string

// The phases.
const (
	PhaseStarting  Phase = "starting"  // the handshake
	PhaseSurveying Phase = "surveying" // a look at the disk, before its next prompt
	PhaseWorking   Phase = "working"   // nothing that has a deadline
	PhaseStopping  Phase = "stopping"  // the provider's confirmation of a Stop
	PhaseExpecting Phase = "expecting" // the work that the provider has said is coming
	PhaseIdle      Phase = "idle"      // a run
	PhaseClosed    Phase = "closed"    // the end of its processes
)

// Ref is the codec's name for a record, and whatever else the record does not say.
type Ref struct {
	Name string
	// These are a request's, as in provider.Asked.
	Scopes           []string
	ForPerson, Local bool
	Subject          provider.Subject
	// ReplyTakesNote has the decisions whose reply carries a note. Any other in NoteWith has it steered into the turn.
	ReplyTakesNote []record.Decision
	Steer          string // a steered item's whole message, in case it has to be queued
}

// Fence is all that is kept of a stopped run or subagent. What still arrives from it is born closed.
type Fence struct {
	Node        string
	Cause       record.Cause
	Unconfirmed bool // it is a subagent whose end the provider has yet to report
}

// Outgoing is a command in the outbox.
type Outgoing struct {
	link.Command
	Request string // that it answers, if it does
}
