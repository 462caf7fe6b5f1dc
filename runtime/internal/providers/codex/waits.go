package codex

import (
	"fmt"
	"slices"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
)

func (i *item) isWait() bool { return i.Type == "collabAgentToolCall" && i.Tool == "wait" }

// releaseWaits frees each thread that waits for a subagent that Reeve has stopped. Codex takes
// an interrupt for a pause and tells nobody, so the wait would run to its timeout, of up to an hour.
func (c *codec) releaseWaits(step *provider.Step) {
	for _, s := range c.subagents {
		if s.stopped && !s.working && !s.waitReleased {
			s.waitReleased = c.releaseWait(step, s)
		}
	}
}

func (c *codec) releaseWait(step *provider.Step, s *subagent) (released bool) {
	for _, o := range c.itemsOf(s.parent) {
		switch t := c.active[s.parent]; {
		case !o.isWait() || t == nil || t.interrupted:
		case slices.Contains(o.Receivers, s.thread):
			// The first version waits for named threads to end for good.
			c.shutDown(step, s.thread)
			return true
		case len(o.Receivers) == 0:
			// The second waits for any news.
			news := []object{{"type": "input_text", "text": fmt.Sprintf("The user stopped the subagent %q. It will give no result.", s.title)}}
			c.tell(step, "thread/inject_items", object{
				"threadId": s.parent, "items": []object{{"type": "message", "role": "developer", "content": news}},
			})
			return true
		}
	}
	return false
}

// shutDown closes a thread in the one way that a client can, by archiving it. That is
// then undone: the agent may resume the thread, and Codex would not archive it twice.
func (c *codec) shutDown(step *provider.Step, thread string) {
	params := object{"threadId": thread}
	jsonrpc.Call(&c.peer, step, "thread/archive", params, func(step *provider.Step, _ struct{}, err error) {
		if err == nil {
			c.tell(step, "thread/unarchive", params)
		}
	})
}
