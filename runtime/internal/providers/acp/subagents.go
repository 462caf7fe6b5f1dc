package acp

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
)

// maxIdleChildren is how many children are remembered in case they are set to work again.
// One that was forgotten comes back without its title, and cannot be stopped by itself.
const maxIdleChildren = 256

// child is a session that the agent has opened for a subagent. It never closes:
// each stretch of work, up to its next idle, is one subagent to Reeve.
type child struct {
	*voice
	title, description string
	cancellable        bool
}

type children struct {
	byID map[string]*child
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
	child, isNew := c.children.find(id)
	child.title, child.description = cmp.Or(news.Title, child.title), cmp.Or(news.Description, child.description)
	if news.Capabilities != nil {
		var can struct {
			Cancel *struct{} `json:"cancel"`
		}
		child.cancellable = json.Unmarshal(news.Capabilities, &can) == nil && can.Cancel != nil
	}
	switch state := news.State.State; {
	case state == "idle" && child.working:
		child.end()
		c.children.rest(id)
		step.Emit(child.from, news.ending())
	case state == "idle" && isNew:
		c.children.rest(id)
	case !child.working && (isNew || state == "running" || state == "requires_action"):
		c.children.idle = slices.DeleteFunc(c.children.idle, func(idle string) bool { return idle == id })
		child.begin(step)
		step.Emit(parent.from, provider.SubagentStarted{Ref: id, Title: cmp.Or(child.title, child.description)})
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
	return provider.SubagentEnded(turnEnded(stopReason, failure))
}

func (all *children) find(id string) (found *child, isNew bool) {
	if all.byID == nil {
		all.byID = map[string]*child{}
	}
	if isNew = all.byID[id] == nil; isNew {
		all.byID[id] = &child{voice: newVoice(provider.Speaker{Subagent: id})}
	}
	return all.byID[id], isNew
}

func (all *children) rest(id string) {
	if all.idle = append(all.idle, id); len(all.idle) > maxIdleChildren {
		delete(all.byID, all.idle[0])
		all.idle = slices.Delete(all.idle, 0, 1)
	}
}

// stopSubagent may cancel only a child for which the agent has offered that.
func (c *codec) stopSubagent(step *provider.Step, id string) {
	if child := c.children.byID[id]; child != nil && child.working && child.cancellable {
		c.peer.Notify(step, "session/cancel", object{"sessionId": id})
	}
}
