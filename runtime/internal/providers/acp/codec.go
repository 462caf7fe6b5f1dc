// Package acp is the codec for the Agent Client Protocol, version 1.
//
// It holds the quirks of the agents that speak it, and knows nothing of how they are launched.
package acp

import (
	"encoding/json"
	"fmt"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
)

type object = jsonrpc.Object

// ACP names no turn, so every event is the latest turn's.
var latest provider.Speaker

type codec struct {
	peer     jsonrpc.Peer
	requests jsonrpc.Requests[[]permissionOption]
	session  string
	ready    bool
	inTurn   bool

	items  int // how many have been given a ref
	speech speech
	tools  map[string]*tool // the open ones, by the agent's id
}

// New returns a codec for one process.
func New() provider.Codec {
	return &codec{peer: jsonrpc.Peer{Version: "2.0"}, tools: map[string]*tool{}}
}

func (c *codec) Encode(command provider.Command) (step provider.Step) {
	switch command := command.(type) {
	case provider.Open:
		c.initialize(&step, command)
	case provider.Prompt:
		c.prompt(&step, command.Text)
	case provider.Interrupt:
		if c.inTurn {
			c.peer.Notify(&step, "session/cancel", object{"sessionId": c.session})
		}
	case provider.Answer:
		c.reply(&step, command.Ref, command.Decision)
	case provider.Cancel:
		c.reply(&step, command.Ref, "")
	}
	return step
}

func (c *codec) Decode(line []byte) (provider.Step, error) { return c.peer.Decode(line, c) }

func (c *codec) Request(step *provider.Step, request jsonrpc.Message) error {
	// Reeve offers no file system or terminal. OpenCode asks to write a file
	// even so, and then writes it itself.
	if request.Method != "session/request_permission" {
		return jsonrpc.Unknown(request.Method)
	}
	return c.permission(step, request)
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
			c.reply(step, ref, "") // in ACP, even a withdrawn request is owed a response
			step.Emit(latest, provider.Withdrew{Ref: ref})
		}
	}
	return nil
}

type promptResult struct {
	StopReason string `json:"stopReason"`
	Usage      *struct {
		InputTokens      int64 `json:"inputTokens"`
		CachedReadTokens int64 `json:"cachedReadTokens"`
		OutputTokens     int64 `json:"outputTokens"`
	} `json:"usage"`
}

func (c *codec) prompt(step *provider.Step, text string) {
	c.endSpeech(step)
	c.inTurn = true
	params := object{"sessionId": c.session, "prompt": []object{{"type": "text", "text": text}}}
	jsonrpc.Call(&c.peer, step, "session/prompt", params, func(step *provider.Step, result promptResult, err error) {
		c.inTurn, c.speech = false, speech{}
		clear(c.tools)
		if u := result.Usage; u != nil {
			step.Emit(latest, provider.Used{Usage: record.Usage{
				InputTokens: u.InputTokens, CachedInputTokens: u.CachedReadTokens, OutputTokens: u.OutputTokens,
			}})
		}
		step.Emit(latest, turnEnded(result.StopReason, err))
	})
}

func turnEnded(stopReason string, err error) provider.TurnEnded {
	switch {
	case err != nil:
		return provider.TurnEnded{Status: record.Failed, Error: err.Error()}
	case stopReason == "cancelled":
		return provider.TurnEnded{Status: record.Interrupted}
	case stopReason == "refusal", stopReason == "max_tokens", stopReason == "max_turn_requests":
		return provider.TurnEnded{Status: record.Failed, Error: fmt.Sprintf("the agent stopped before it was done: %s", stopReason)}
	}
	return provider.TurnEnded{Status: record.Completed}
}
