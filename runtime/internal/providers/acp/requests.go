package acp

import (
	"cmp"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// request is a permission or an elicitation that waits for its reply.
type request struct {
	asker  *voice
	call   string
	result func(record.Verdict) object // the zero verdict cancels
}

// askerOf takes a session that was never announced for a part of the turn, so that a Stop cancels what it asks.
func (c *codec) askerOf(session string) *voice { return cmp.Or(c.voiceOf(session), c.root) }

func (c *codec) reply(step *provider.Step, ref string, verdict record.Verdict) {
	id, r, open := c.requests.Take(ref)
	if open {
		c.peer.Reply(step, id, r.result(verdict))
	}
}

// withdraw replies too: in ACP even a withdrawn request is owed a response, and
// OpenCode holds back its later ones until it has had it.
func (c *codec) withdraw(step *provider.Step, ref string) {
	id, r, open := c.requests.Take(ref)
	if open {
		c.peer.Reply(step, id, r.result(wire.Unanswered))
		step.Emit(r.asker.from, provider.Withdrew{Ref: ref})
	}
}

// maxFailed is how many failed calls are remembered, for requests that come after the failure.
const maxFailed = 256

// callFailed withdraws the requests that an answer can no longer help.
func (c *codec) callFailed(step *provider.Step, v *voice, id string) {
	v.failed = wire.AppendLatest(v.failed, id, maxFailed)
	for _, ref := range c.requests.Refs(func(r request) bool { return r.asker == v && r.call == id }) {
		c.withdraw(step, ref)
	}
}
