// Package shim is the logic of the process that stands between a provider and the daemon, and
// outlasts the daemon. It numbers the provider's events and keeps them until they are stored,
// applies each of the daemon's commands once, and ends the provider when its lease runs out.
//
// A Machine has no I/O, clock or goroutine: an Input goes in, and Actions come out. So the
// simulator runs the same code. It decides nothing about a record, and approves nothing.
package shim

import (
	"fmt"
	"time"

	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
)

// Config is what a Machine needs of its host.
type Config struct {
	Provider string        // its name, for messages
	Link     LinkID        // to the daemon that launched it
	NewRunID func() string // for a turn that the provider begins by itself
	Stderr   func() string // the end of the provider's
}

// Machine is one session's shim. It is not safe for concurrent use.
type Machine struct {
	config  Config
	actions []Action

	// The link that is obeyed, or none while it is detached.
	link       LinkID
	attached   bool // that link has said where its daemon stands
	generation uint64
	lease      time.Duration

	spool       spool
	applied     uint64 // the number of the last command
	calls       []*call
	lastCall    uint64
	sync        syncState
	network     network
	checkpoints checkpoints

	codec     provider.Codec // nil unless the provider can be spoken to
	run       string         // the latest turn that the provider was given or began
	inTurn    bool
	starts    uint64           // of subagents
	announced map[string]start // by ref, the latest of each, until that is stored
	garbage   int

	reading bool // the host owes a Read
	ending  bool
	gone    bool // the provider, with all its descendants
	exited  bool
}

// New returns a machine whose lease is zero until its first link says otherwise.
func New(config Config) *Machine {
	return &Machine{config: config, link: config.Link, announced: map[string]start{}}
}

// Step takes one input, and returns what the host must now do, in order.
func (m *Machine) Step(input Input) []Action {
	if m.exited {
		return nil
	}
	m.take(input)
	m.proceed()
	actions := m.actions
	m.actions = nil
	return actions
}

func (m *Machine) take(input Input) {
	switch input := input.(type) {
	case Received:
		m.receive(input.Link, input.Frame)
	case Broke:
		if input.Link == m.link {
			m.detach()
		}
	case LeaseOver:
		m.expire(input.Generation)
	case Unheard:
		m.expireIfUnheard(input.For)
	case Signalled:
		m.report(provider.Broken{Error: m.config.Provider + " was ended, since its shim was told to"})
		m.end()
	case Prepared:
		m.codec = input.Codec
		m.checkpoints.areTaken = input.Open.Checkout != ""
		m.encode(input.Open, Write{})
	case NotStarted:
		m.report(provider.Broken{Error: input.Reason})
		m.gone = true
	case Started:
		m.report(provider.Started(input))
	case Read:
		m.read(input.Lines)
	case Flushed:
		m.flushed()
	case Wrote:
		m.spool.pushLingering(provider.Event{From: provider.Speaker{Run: m.run}, Fact: provider.Wrote{Command: input.Command}})
		m.do(Linger{})
	case Lingered:
		m.spool.lingering = false
	case Exited:
		m.report(provider.Broken{Error: m.config.Provider + " " + input.Reason})
		m.codec = nil
	case Gone:
		m.gone = true
		m.checkpointEnd()
	case Checkpointed:
		m.checkpointed(input)
	case Reported:
		m.report(input.Fact)
	case Proposed:
		m.ask(&waitingHost{callers: []CallerID{input.Caller}}, input.Asked)
	case Called:
		m.call(input)
	case HungUp:
		m.hangUp(input.Caller)
		m.abandonDial(input.Caller)
	case Dialed:
		m.dial(input)
	case Exceeded:
		m.report(provider.Exceeded{Error: input.Reason})
	default:
		panic(fmt.Sprintf("shim: unknown input %T", input))
	}
}

func (m *Machine) receive(from LinkID, frame link.Down) {
	if attach, attaches := frame.(link.Attach); attaches {
		m.attach(from, attach)
		return
	}
	if from != m.link {
		return
	}
	switch frame := frame.(type) {
	case link.Command:
		m.apply(frame)
	case link.Ack:
		m.acknowledge(frame.Cursor)
	case link.Sync:
		m.beginSync()
	case link.Result:
		m.answerCall(frame)
	case link.HandOver:
		m.lease = frame.Lease
		m.detach()
	case link.End:
		m.end()
	}
}

// proceed does whatever has become possible.
func (m *Machine) proceed() {
	if m.attached {
		// An ending shim is sent no more Acks, and its last word is what it has written.
		for batch := range m.spool.sendable(m.ending) {
			m.send(batch)
		}
		m.sendCalls()
		m.finishSync()
	}
	if m.codec != nil && !m.reading && !m.ending && m.spool.hasRoom(m.attached) {
		m.reading = true
		m.do(ReadMore{})
	}
	// One whose provider has exited stays for its daemon to hear of that, and all that came before.
	if m.ending && m.gone && m.checkpoints.pending == 0 {
		m.exited = true
		m.do(Exit{})
	}
}

func (m *Machine) end() {
	if !m.ending {
		m.ending = true
		m.do(Kill{})
	}
}

func (m *Machine) do(action Action) { m.actions = append(m.actions, action) }

func (m *Machine) send(frame link.Up) { m.do(Send{Link: m.link, Frame: frame}) }
