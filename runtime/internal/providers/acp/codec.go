// Package acp is the codec for the Agent Client Protocol, version 1.
//
// It holds the quirks of the agents that speak it, and knows nothing of how they are launched.
// In this package a session is ACP's: the conversation is one, and each subagent has another.
package acp

import (
	"encoding/json"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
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

	agent        string // its own name for itself, which decides what quirks to expect
	offeredTools bool

	items     int // how many have been given a ref
	root      *voice
	subagents subagents
}

// The agents that have quirks.
const (
	openCode = "OpenCode"
	gemini   = "gemini-cli"
)

// New returns a codec for one process.
func New() provider.Codec {
	return &codec{peer: jsonrpc.Peer{Version: "2.0"}, root: newVoice(latest)}
}

func (c *codec) Encode(command provider.Command) (step provider.Step) {
	switch command := command.(type) {
	case provider.Open:
		c.initialize(&step, command)
	case provider.Prompt:
		c.prompt(&step, command.Text)
	case provider.Interrupt:
		if c.root.working {
			c.peer.Notify(&step, "session/cancel", object{"sessionId": c.session})
		}
	case provider.Answer:
		c.reply(&step, command.Ref, command.Verdict)
	case provider.Cancel:
		c.reply(&step, command.Ref, record.Verdict{})
	case provider.StopSubagent:
		c.stopSubagent(&step, command.Ref)
	}
	return step
}

func (c *codec) Decode(line []byte) (provider.Step, error) { return c.peer.Decode(line, c) }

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
		// Before it is ready, an agent is replaying history that the timeline already has.
		if c.ready {
			return c.update(step, notification.Params)
		}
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
