package claude

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// request is one of Claude's that waits for its reply. A subagent's stays open past any result,
// since a background agent outlives the turn.
type request struct {
	from   provider.Speaker
	result func(record.Verdict) object
}

type controlRequest struct {
	ID      json.RawMessage `json:"request_id"`
	Request wire.Borrowed   `json:"request"`
}

func (c *codec) requested(step *provider.Step, m controlRequest) {
	if m.ID == nil {
		return
	}
	var head struct {
		Subtype string `json:"subtype"`
	}
	err := json.Unmarshal(m.Request, &head)
	switch head.Subtype {
	case "can_use_tool":
		err = c.askPermission(step, m)
	case "hook_callback":
		err = c.hookCalled(step, m)
	case "elicitation":
		err = c.elicit(step, m)
	default:
		err = cmp.Or(err, fmt.Errorf("the request %q is not one that Reeve implements", head.Subtype))
	}
	if err != nil {
		refuse(step, m.ID, err)
	}
}

func (c *codec) reply(step *provider.Step, ref string, verdict record.Verdict) {
	id, r, open := c.requests.Take(ref)
	if open {
		respond(step, id, r.result(verdict))
	}
}

func (c *codec) requestCancelled(step *provider.Step, m controlRequest) {
	c.withdraw(step, c.requests.Ref(m.ID))
}

func (c *codec) withdraw(step *provider.Step, ref string) {
	_, r, open := c.requests.Take(ref)
	if open {
		step.Emit(r.from, provider.Withdrew{Ref: ref})
	}
}
