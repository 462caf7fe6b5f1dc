package shim

import (
	"encoding/json"
	"time"

	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
)

// LinkID is the host's name for one link. Zero is none.
type LinkID uint64

// CallerID is the host's name for one call of a tool, or one connection, that waits.
type CallerID uint64

// Input is something that has happened: one of the types in this group.
type Input any

// The inputs. Those about the provider come in this order.
type (
	// Prepared brings the codec, once the provider can be written to.
	Prepared struct {
		Codec provider.Codec
		Open  provider.Open
	}
	// NotStarted stands for all the rest, if it cannot be.
	NotStarted struct{ Reason string }
	// Started gives the provider's process id.
	Started struct{ PID int }
	// Read answers ReadMore with whole lines.
	Read struct{ Lines [][]byte }
	// Flushed answers Flush.
	Flushed struct{}
	// Wrote answers a Write that has a Command, unless that fails.
	Wrote struct{ Command uint64 }
	// Lingered answers Linger.
	Lingered struct{}
	// Exited follows the last line, and says why there are no more.
	Exited struct{ Reason string }
	// Gone says that every descendant is dead too.
	Gone struct{}

	// Called is the provider's call of one of Reeve's tools. Reply answers it, unless HungUp comes first.
	Called struct {
		Caller    CallerID
		Tool      string
		Arguments json.RawMessage
	}
	// Dialed is a connection out of the sandbox. Admit answers it, unless HungUp comes first.
	Dialed struct {
		Caller  CallerID
		Subject provider.Subject // with its Host
	}
	// Proposed is a request of the host's own. It is answered as Dialed is.
	Proposed struct {
		Caller CallerID
		Asked  provider.Asked
	}
	// Reported is a fact of the host's own, about the setup that comes before the provider.
	Reported struct{ Fact provider.Fact }
	// Checkpointed answers Checkpoint.
	Checkpointed struct {
		Run string
		provider.Checkpointed
	}
	// Exceeded says which limit the provider's processes have passed. The host is killing them.
	Exceeded struct{ Reason string }
	// HungUp says that a caller has stopped waiting.
	HungUp struct{ Caller CallerID }

	// Received is a frame from a daemon.
	Received struct {
		Link  LinkID
		Frame link.Down
	}
	// Broke follows a link's last frame.
	Broke struct{ Link LinkID }
	// LeaseOver answers StartLease.
	LeaseOver struct{ Generation uint64 }
	// Unheard says how long it is since the daemon can last have heard from this machine, if that is a worker. It comes every UnheardEvery.
	Unheard struct{ For time.Duration }
	// Signalled says that the system has asked the shim to end.
	Signalled struct{}
)

// Action is something for the host to do, without waiting: one of the types in this group.
type Action any

// The actions.
type (
	// Write queues lines for the provider's input.
	Write struct {
		Lines     [][]byte
		Command   uint64 // zero if no Wrote is wanted
		UntilRead bool   // as in link.Command
	}
	// ReadMore allows one more Read.
	ReadMore struct{}
	// Flush asks to be told once all whole lines that the provider has written so far have been Read.
	Flush struct{}
	// Linger asks for Lingered in a moment, in place of any that is still owed.
	Linger struct{}
	// Reply answers a call of a tool.
	Reply struct {
		Caller  CallerID
		Content json.RawMessage
		Failed  bool
	}
	// Checkpoint asks for one, at the start or the end of a turn. They are answered in order.
	Checkpoint struct {
		Run  string
		Ends bool
	}
	// Admit answers a Dialed or a Proposed.
	Admit struct {
		Caller  CallerID
		Allowed bool
	}
	// Kill ends the provider and all its descendants. No daemon can attach after it.
	Kill struct{}

	// Send queues a frame.
	Send struct {
		Link  LinkID
		Frame link.Up
	}
	// Close closes a link, after the frames that are queued for it.
	Close struct{ Link LinkID }
	// StartLease sets the one timer, in place of any earlier.
	StartLease struct {
		Generation uint64
		After      time.Duration
	}
	// NoteExpiry leaves word for the next daemon that a lease has run out.
	NoteExpiry struct{}
	// Exit is the last action. It closes every link, as Close does.
	Exit struct{}
)
