package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"strconv"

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
	c.calls[c.tell(step, request)] = func(step *provider.Step, reply response) {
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
	}
}

// tell sends a control request whose outcome shows in later messages, or not at all.
func (c *codec) tell(step *provider.Step, request object) (id string) {
	c.lastCall++
	id = strconv.Itoa(c.lastCall)
	write(step, object{"type": "control_request", "request_id": id, "request": request})
	return id
}

type controlResponse struct {
	Response response `json:"response"`
}

func (c *codec) responded(step *provider.Step, m controlResponse) {
	if onReply := c.calls[m.Response.ID]; onReply != nil {
		delete(c.calls, m.Response.ID)
		onReply(step, m.Response)
	}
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
