package acp

import (
	"cmp"
	"slices"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// The kinds of option that Reeve picks. It leaves reject_always alone: a denial is for one request.
const (
	allowOnce   = "allow_once"
	allowAlways = "allow_always"
	rejectOnce  = "reject_once"
)

type option struct {
	ID   string `json:"optionId"`
	Name string `json:"name"`
	Kind string `json:"kind"`
}

// options are the answers that a permission request offers.
type options []option

func (all options) first(kind string) int {
	return slices.IndexFunc(all, func(o option) bool { return o.Kind == kind })
}

func (all options) has(kind string) bool { return all.first(kind) >= 0 }

// pick returns the index of the option for a decision, or -1. Reeve holds a grant for
// the session itself, so the agent is told "always" only if it has no "once".
func (all options) pick(decision record.Decision) int {
	switch {
	case decision == record.Deny:
		return all.first(rejectOnce)
	case decision == record.AllowSession && !all.has(allowOnce):
		return all.first(allowAlways)
	case decision == record.AllowSession, decision == record.Allow:
		return all.first(allowOnce)
	}
	return -1
}

// outcome is the reply for a decision. With no option for it, as for a cancel, that is "cancelled".
func (all options) outcome(decision record.Decision) object {
	if i := all.pick(decision); i >= 0 {
		return object{"outcome": object{"outcome": "selected", "optionId": all[i].ID}}
	}
	return object{"outcome": object{"outcome": "cancelled"}}
}

func (all options) decisions(hasScopes bool) (offered []record.Decision) {
	if all.has(allowOnce) {
		offered = append(offered, record.Allow)
	}
	if hasScopes || all.has(allowAlways) && !all.has(allowOnce) {
		offered = append(offered, record.AllowSession)
	}
	return append(offered, record.Deny)
}

// shown lists every option, each with the first of these decisions that picks it.
func (all options) shown(decisions []record.Decision) (shown []record.Option) {
	for _, o := range all {
		shown = append(shown, record.Option{Name: cmp.Or(o.Name, o.ID)})
	}
	for _, decision := range slices.Backward(decisions) {
		if i := all.pick(decision); i >= 0 {
			shown[i].Decision = decision
		}
	}
	return shown
}

func (c *codec) permission(step *provider.Step, message jsonrpc.Message) error {
	var params struct {
		Session  string   `json:"sessionId"`
		ToolCall toolCall `json:"toolCall"`
		Options  options  `json:"options"`
	}
	if err := wire.Unmarshal(message.Params, &params); err != nil {
		return err
	}
	v := c.askerOf(params.Session)
	offered := params.Options
	a := newApproval(v, params.ToolCall)
	c.dialect.addToApproval(&a)
	switch {
	case a.isObsolete:
		c.peer.Reply(step, message.ID, offered.outcome(""))
		return nil
	case c.offeredTools && a.server == provider.ToolServer:
		c.peer.Reply(step, message.ID, offered.outcome(record.Allow))
		return nil
	}
	asked := provider.Asked{Ask: a.describe(), ForPerson: a.forPerson, Partial: a.doesMore(), Local: a.local, NamesTool: a.namesTool()}
	asked.Ref = c.requests.Add(message.ID, request{asker: v, call: a.asked.ID, result: func(verdict record.Verdict) object {
		return offered.outcome(verdict.Decision)
	}})
	if a.open != nil {
		asked.Item = a.open.ref
	}
	// An agent that offers no "always" wants to be asked each time.
	if offered.has(allowOnce) && offered.has(allowAlways) && !a.forPerson {
		asked.Scopes = a.scopes(asked.Ask)
	}
	asked.Decisions = offered.decisions(len(asked.Scopes) > 0)
	asked.Options = offered.shown(asked.Decisions)
	step.Emit(v.from, asked)
	return nil
}
