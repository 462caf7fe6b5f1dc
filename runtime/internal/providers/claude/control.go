package claude

import (
	"cmp"
	"encoding/json"
	"errors"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// response is Claude's reply to a control request.
type response struct {
	Subtype string          `json:"subtype"`
	ID      string          `json:"request_id"`
	Result  json.RawMessage `json:"response"`
	Error   string          `json:"error"`
}

// call sends a control request. onReply gets its result, or else why there is none.
func call[Result any](c *codec, step *provider.Step, request object, onReply func(*provider.Step, Result, error)) {
	id := c.calls.Add(func(step *provider.Step, reply response) {
		var (
			result Result
			err    error
		)
		if reply.Subtype != "success" {
			err = errors.New(cmp.Or(reply.Error, "no reason was given"))
		} else if reply.Result != nil {
			err = json.Unmarshal(reply.Result, &result)
		}
		onReply(step, result, err)
	})
	writeRequest(step, id, request)
}

// tell sends a control request whose outcome shows in later messages, or not at all.
func (c *codec) tell(step *provider.Step, request object) {
	writeRequest(step, c.calls.Add(nil), request)
}

func writeRequest(step *provider.Step, id string, request object) {
	write(step, object{"type": "control_request", "request_id": id, "request": request})
}

type controlResponse struct {
	Response response `json:"response"`
}

func (c *codec) responded(step *provider.Step, m controlResponse) {
	c.calls.Resolve(step, m.Response.ID, m.Response)
}

func respond(step *provider.Step, id json.RawMessage, result object) {
	write(step, object{"type": "control_response", "response": object{"subtype": "success", "request_id": id, "response": result}})
}

func refuse(step *provider.Step, id json.RawMessage, err error) {
	write(step, object{"type": "control_response", "response": object{"subtype": "error", "request_id": id, "error": err.Error()}})
}

func write(step *provider.Step, message object) {
	step.Lines = append(step.Lines, wire.Marshal(message))
}
