// Package acp is the codec for the Agent Client Protocol, version 1.
//
// What sets one agent apart is in its dialect. It reads no file, and launches nothing.
// In this package a session is ACP's: the conversation is one, and each subagent has another.
package acp

import (
	"encoding/json"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

type object = jsonrpc.Object

// ACP names no turn, so every event is the latest turn's.
var latest provider.Speaker

type codec struct {
	peer     jsonrpc.Peer
	requests wire.Requests[request]
	session  string
	ready    bool

	setup        Setup
	dialect      dialect
	open         provider.Open
	settings     settings
	accepts      promptCapabilities
	sessions     sessionCapabilities
	bill         bill
	offeredTools bool
	commands     []command // those that the agent offers
	hasOffered   bool      // it has said which those are
	turn         *turn

	items     int // how many have been given a ref
	root      *voice
	subagents subagents
}

// Setup is what a codec must know of how its process was launched.
type Setup struct {
	// Notice is for the timeline, once the agent is ready.
	Notice string
	// Instructions are the project's, which the agent will not load. They go with the first prompt for its model.
	Instructions string
	// NeedsPlugin refuses an OpenCode that has not loaded Reeve's plugin.
	NeedsPlugin bool
}

// New returns a codec for one process.
func New() provider.Codec { return NewWith(Setup{}) }

// NewWith returns a codec for a process that was launched in a particular way.
func NewWith(setup Setup) provider.Codec {
	return &codec{peer: jsonrpc.Peer{Version: "2.0"}, setup: setup, dialect: plain{}, root: newVoice(latest), turn: &turn{}}
}

func (c *codec) Encode(command provider.Command) (step provider.Step) {
	switch command := command.(type) {
	case provider.Open:
		c.initialize(&step, command)
	case provider.Prompt:
		c.prompt(&step, command)
	case provider.Interrupt:
		c.interrupt(&step)
	case provider.Answer:
		c.reply(&step, command.Ref, command.Verdict)
	case provider.Cancel:
		c.reply(&step, command.Ref, wire.Unanswered)
	case provider.StopSubagent:
		c.stopSubagent(&step, command.Ref)
	}
	return step
}

func (c *codec) Decode(line []byte) (provider.Step, error) {
	step, err := c.peer.Decode(line, c)
	c.dialect.decodeExtra(&step, c, line)
	return step, err
}

func (c *codec) Request(step *provider.Step, message jsonrpc.Message) error {
	switch message.Method {
	case "session/request_permission":
		return c.permission(step, message)
	case "elicitation/create":
		return c.elicit(step, message)
	}
	// Reeve offers no file system or terminal. OpenCode asks to write a file
	// even so, and then writes it itself.
	return jsonrpc.Unknown(message.Method)
}

func (c *codec) Notification(step *provider.Step, notification jsonrpc.Message) error {
	switch notification.Method {
	case "session/update":
		return c.update(step, json.RawMessage(notification.Params))
	case "$/cancel_request":
		var params struct {
			RequestID json.RawMessage `json:"requestId"`
		}
		if err := json.Unmarshal(notification.Params, &params); err != nil {
			return err
		}
		if ref := c.requests.Ref(params.RequestID); ref != "" {
			c.withdraw(step, ref)
		}
	}
	return nil
}
