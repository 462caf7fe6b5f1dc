package acp

import (
	"encoding/json"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
)

// dialect is where one agent departs from the protocol, or says more than it. Each process has its own.
type dialect interface {
	// isID reports whether the agent would take this for the id of one conversation.
	isID(conversation string) bool
	// lack says what a person should know is missing, once the handshake is over.
	lack() string
	// isCommand reports whether the agent might act on this prompt itself.
	isCommand(text string) bool
	// dropsPaths says that the agent does nothing with a prompt that begins with a path.
	dropsPaths() bool

	// begin is told of each new turn, and updated of each update in the thread's own session.
	begin(*turn)
	updated(step *provider.Step, t *turn, kind string, params json.RawMessage)
	// overhear is shown every line, for what the agent says outside the protocol.
	overhear(step *provider.Step, c *codec, line []byte)
	// complete adds what the agent says of an approval in ways of its own.
	complete(*approval)
}

// dialectOf goes by an agent's own name for itself.
func dialectOf(agent string) dialect {
	switch agent {
	case "OpenCode":
		return &openCode{}
	case "gemini-cli":
		return &gemini{}
	}
	return plain{}
}

// plain is the protocol as it is written.
type plain struct{}

func (plain) isID(string) bool           { return true }
func (plain) lack() string               { return "" }
func (plain) isCommand(text string) bool { return strings.HasPrefix(trimmed(text), "/") }
func (plain) dropsPaths() bool           { return false }

func (plain) begin(*turn)                                            {}
func (plain) updated(*provider.Step, *turn, string, json.RawMessage) {}
func (plain) overhear(*provider.Step, *codec, []byte)                {}
func (plain) complete(*approval)                                     {}
