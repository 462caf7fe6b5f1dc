package codex

import (
	"cmp"
	"encoding/json"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// request is one that waits for its reply.
type request struct {
	source
	result func(record.Verdict) object
}

// source is what every request says of where it comes from.
type source struct {
	origin
	Item string `json:"itemId"`
}

// requestContext is what a request leaves unsaid.
type requestContext struct {
	item *item // that it is about, if that is known
	cwd  string
	home string // Codex's
}

// asker is the parameters of one method.
type asker interface {
	// ask says what is asked.
	ask(requestContext) (provider.Asked, error)
	result(record.Verdict) object
}

// askers leaves out what only a client that offers it is sent: dynamic tools,
// attestation, the refreshing of its own tokens, and the approvals of the protocol's first version.
var askers = map[string]func() asker{
	"item/commandExecution/requestApproval": func() asker { return &commandApproval{} },
	"item/fileChange/requestApproval":       func() asker { return &fileApproval{} },
	"item/permissions/requestApproval":      func() asker { return &permissionsApproval{} },
	"item/tool/requestUserInput":            func() asker { return &userInput{} },
	"mcpServer/elicitation/request":         func() asker { return &elicitation{} },
}

func (c *codec) Request(step *provider.Step, message jsonrpc.Message) error {
	newAsker := askers[message.Method]
	if newAsker == nil {
		return jsonrpc.Unknown(message.Method)
	}
	params := newAsker()
	var s source
	if err := cmp.Or(json.Unmarshal(message.Params, &s), json.Unmarshal(message.Params, params)); err != nil {
		return err
	}

	in := requestContext{cwd: c.cwd, home: c.home}
	o := c.itemAskedAbout(s, params)
	if o != nil {
		in.item = &o.item
	}
	asked, err := params.ask(in)
	if err != nil {
		c.notice(step, s.origin, "Refused a request from Codex: %v.", err)
		return err
	}
	if o != nil {
		asked.Item = o.name()
	}
	if asked.ForPerson {
		asked.Scopes = nil
	}
	asked.Decisions = wire.Decisions(len(asked.Scopes) > 0)
	asked.Ref = c.requests.Add(message.ID, request{source: s, result: params.result})
	step.Emit(c.speaker(s.origin), asked)
	return nil
}

// itemAskedAbout returns nil if that is not known. An elicitation names only its server.
func (c *codec) itemAskedAbout(s source, params asker) *openItem {
	e, elicits := params.(*elicitation)
	if !elicits {
		return c.items[itemKey{s.Thread, s.Item}]
	}
	var about *openItem
	for _, o := range c.itemsOf(s.Thread) {
		if o.Type == "mcpToolCall" && o.Server == e.Server {
			if about != nil {
				return nil
			}
			about = o
		}
	}
	return about
}

func (c *codec) reply(step *provider.Step, ref string, verdict record.Verdict) {
	id, r, open := c.requests.Take(ref)
	if !open {
		return
	}
	c.peer.Reply(step, id, r.result(verdict))
	about := c.items[itemKey{r.Thread, r.Item}]
	if about != nil {
		about.refused = verdict.Decision != record.Allow
	}
}

type resolvedParams struct {
	Request json.RawMessage `json:"requestId"`
}

// resolved also follows each of our own replies, when the request is no longer open.
func (c *codec) resolved(step *provider.Step, params resolvedParams) {
	c.withdraw(step, c.requests.Ref(params.Request))
}

func (c *codec) withdraw(step *provider.Step, ref string) {
	_, r, open := c.requests.Take(ref)
	if open {
		step.Emit(c.speaker(r.origin), provider.Withdrew{Ref: ref})
	}
}

// withdrawAll is for a turn's end. Codex then drops all of its thread's requests, even those that name an earlier turn.
func (c *codec) withdrawAll(step *provider.Step, thread string) {
	for _, ref := range c.requests.Refs(func(r request) bool { return r.Thread == thread }) {
		c.withdraw(step, ref)
	}
}
