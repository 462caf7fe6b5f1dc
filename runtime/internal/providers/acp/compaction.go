package acp

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
)

// ACP has no method for compaction. An agent that can be told to offers a command, and any other would give that to its model as a task.

const compactCommand = "compact"

func (c *codec) compact(step *provider.Step, instructions string) {
	if _, err := c.dialect.compacts(c.commands); err == nil || c.hasOffered {
		c.compactNow(step, instructions)
		return
	}
	// Its offer may be just behind the end of the handshake. Any reply, even a refusal, comes after that.
	waiting := &turn{isUnsent: true}
	c.turn = waiting
	jsonrpc.Call(&c.peer, step, "_reeve/ping", object{}, func(step *provider.Step, _ json.RawMessage, _ error) {
		if waiting.isUnsent { // or it has been stopped
			waiting.isUnsent = false
			c.compactNow(step, instructions)
		}
	})
}

func (c *codec) compactNow(step *provider.Step, instructions string) {
	takesInstructions, err := c.dialect.compacts(c.commands)
	if err != nil {
		refuse(step, err)
		return
	}
	if instructions != "" && !takesInstructions {
		step.Emit(latest, provider.Notice{Text: "The agent takes no instructions for a compaction, so yours are not used."})
		instructions = ""
	}
	c.send(step, strings.TrimSpace("/"+compactCommand+" "+instructions), nil)
}

func (plain) compacts(offered []command) (takesInstructions bool, _ error) {
	i := slices.IndexFunc(offered, func(c command) bool { return c.Name == compactCommand })
	if i < 0 {
		return false, errors.New("the agent offers no /compact, so it cannot be told to compact the conversation")
	}
	return offered[i].Input != nil, nil
}

type compactionUpdate struct {
	ID     string `json:"compactionId"`
	Status string `json:"status"`
	Error  string `json:"error"`
}

func (c *codec) compacted(step *provider.Step, v *voice, u compactionUpdate) {
	if u.ID != "" && u.ID == v.compacted { // it may add a summary after the end
		return
	}
	switch u.Status {
	case "completed":
		v.notice(step, "The agent has compacted the conversation.")
	case "failed":
		text := "could not compact the conversation: " + cmp.Or(u.Error, "it gave no reason")
		v.notice(step, "The agent "+text)
		if v == c.root && c.turn.command == compactCommand {
			c.turn.unfinished = "the agent " + text
		}
	default:
		return
	}
	v.compacted = u.ID
}
