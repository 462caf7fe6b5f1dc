package acp

import (
	"encoding/json"
	"fmt"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// elicitation asks a person to fill in a form, or to visit an address.
type elicitation struct {
	Session string          `json:"sessionId"`
	Call    string          `json:"toolCallId"`
	Mode    string          `json:"mode"`
	Message string          `json:"message"`
	Schema  json.RawMessage `json:"requestedSchema"`
	URL     string          `json:"url"`
}

func (c *codec) elicit(step *provider.Step, message jsonrpc.Message) error {
	var e elicitation
	if err := json.Unmarshal(message.Params, &e); err != nil {
		return err
	}
	ask := record.Ask{Kind: record.RequestElicitation, Title: e.Message, Decisions: wire.Decisions(false)}
	switch e.Mode {
	case "form":
		ask.Schema = wire.Present(e.Schema)
	case "url":
		ask.Title += " " + e.URL
	default:
		return fmt.Errorf("an elicitation's mode must be form or url, not %q", e.Mode)
	}
	v := c.askerOf(e.Session)
	asked := provider.Asked{Ref: c.requests.Add(message.ID, request{asker: v, call: e.Call, result: e.result}), Ask: ask}
	if t := v.tools[e.Call]; t != nil {
		asked.Item = t.ref
	}
	step.Emit(v.from, asked)
	return nil
}

func (e elicitation) result(verdict record.Verdict) object {
	if e.Mode == "url" && verdict.Decision == record.Allow {
		return object{"action": "accept"}
	}
	return wire.Elicited(verdict)
}
