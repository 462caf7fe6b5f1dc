// Package provider holds the neutral language between Reeve and a coding
// agent: the commands that Reeve gives, the events that come back, and the
// Codec that translates both to one provider's wire.
//
// It is plain data, and names no provider.
package provider

// Codec translates for one provider process. It does no I/O and has no
// goroutines or timers, so a transcript replays through it and wire order
// cannot be lost. Its methods are never called concurrently.
type Codec interface {
	// Encode takes a command. The first is always Open. A command that has
	// come too late to mean anything gives an empty Step.
	Encode(Command) Step
	// Decode takes one line of the provider's output, without its line ending,
	// and must not keep the slice. An error means that the line is garbage; the
	// Step still holds. Unknown messages and fields are not errors, but an unknown
	// request gets an error reply, so that the provider is not left waiting.
	Decode(line []byte) (Step, error)
}

// Step is what one command or line gave.
type Step struct {
	Events []Event
	Lines  [][]byte // to write to the provider, each without a line ending
}

// Emit adds an event.
func (s *Step) Emit(from Speaker, fact Fact) {
	s.Events = append(s.Events, Event{From: from, Fact: fact})
}

// Capabilities says which optional things a provider can do.
type Capabilities struct {
	Resume       bool // a later process can go on with this conversation
	Steer        bool
	StopSubagent bool
	Probe        bool
	Forked       bool // it has begun with Open's Fork
}
