package acp

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
)

// maxIdleSubagents is how many subagents are remembered in case they are set to work again.
// One that was forgotten comes back without its title, and cannot be stopped by itself.
const maxIdleSubagents = 256

// subagent has an ACP session of its own, which never closes. Each stretch of
// work, up to its next idle, is a new subagent to Reeve.
type subagent struct {
	*voice
	title, description string
	cancellable        bool
}

type subagents struct {
	byID map[string]*subagent
	idle []string // oldest first
}

// subagentUpdate comes on the parent's session. It leaves out what has not changed.
type subagentUpdate struct {
	Session      string          `json:"sessionId"`
	Title        string          `json:"title"`
	Description  string          `json:"description"`
	Capabilities json.RawMessage `json:"capabilities"`
	State        struct {
		State      string          `json:"state"`
		StopReason json.RawMessage `json:"stopReason"` // one that is malformed counts as absent
		Error      *jsonrpc.Error  `json:"error"`
	} `json:"state"`
}

func (c *codec) subagentChanged(step *provider.Step, parent *voice, news subagentUpdate) {
	id := news.Session
	if v := c.voiceOf(id); v == c.root || v == parent {
		return
	}
	s, isNew := c.subagents.find(id)
	s.title = cmp.Or(news.Title, s.title)
	s.description = cmp.Or(news.Description, s.description)
	if news.Capabilities != nil {
		var can struct {
			Cancel *struct{} `json:"cancel"`
		}
		s.cancellable = json.Unmarshal(news.Capabilities, &can) == nil && can.Cancel != nil
	}
	switch state := news.State.State; {
	case state == "idle" && s.working:
		s.end()
		c.subagents.markIdle(id)
		step.Emit(s.from, news.ending())
	case state == "idle" && isNew:
		c.subagents.markIdle(id)
	case !s.working && (isNew || state == "running" || state == "requires_action"):
		c.subagents.idle = slices.DeleteFunc(c.subagents.idle, func(idle string) bool { return idle == id })
		s.begin(step)
		step.Emit(parent.from, provider.SubagentStarted{Ref: id, Title: cmp.Or(s.title, s.description)})
	}
}

func (news subagentUpdate) ending() provider.SubagentEnded {
	var (
		stopReason string
		failure    error
	)
	if json.Unmarshal(news.State.StopReason, &stopReason) == nil && stopReason == "error" && news.State.Error != nil {
		failure = news.State.Error
	}
	ending := turnEnded(cmp.Or(stopReason, "end_turn"), failure)
	return provider.SubagentEnded{Status: ending.Status, Error: ending.Error}
}

func (all *subagents) find(id string) (found *subagent, isNew bool) {
	if all.byID == nil {
		all.byID = map[string]*subagent{}
	}
	isNew = all.byID[id] == nil
	if isNew {
		all.byID[id] = &subagent{voice: newVoice(provider.Speaker{Subagent: id})}
	}
	return all.byID[id], isNew
}

func (all *subagents) markIdle(id string) {
	all.idle = append(all.idle, id)
	if len(all.idle) > maxIdleSubagents {
		delete(all.byID, all.idle[0])
		all.idle = slices.Delete(all.idle, 0, 1)
	}
}

// stopSubagent may cancel only a subagent for which the agent has offered that.
func (c *codec) stopSubagent(step *provider.Step, id string) {
	if s := c.subagents.byID[id]; s != nil && s.working && s.cancellable {
		c.peer.Notify(step, "session/cancel", object{"sessionId": id})
	}
}
