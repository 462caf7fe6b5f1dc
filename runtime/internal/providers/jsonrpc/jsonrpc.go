// Package jsonrpc is the bookkeeping of JSON-RPC, one message to a line, for
// codecs. Like them it does no I/O: what it sends is added to a provider.Step.
// It knows no provider's methods.
package jsonrpc

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// The error codes that Reeve replies with.
const (
	MethodNotFound = -32601
	invalidParams  = -32602
)

// Message is a request, a notification or a response from the provider.
type Message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params wire.Borrowed   `json:"params"`
	Result wire.Borrowed   `json:"result"`
	Error  *Error          `json:"error"`
}

// Error is a response's error.
type Error struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`
}

// UnmarshalJSON takes an error of any shape, since the call that it answers gets no other reply.
func (e *Error) UnmarshalJSON(data []byte) error {
	type plain Error
	if json.Unmarshal(data, (*plain)(e)) != nil {
		*e = Error{Message: string(data)}
	}
	return nil
}

func (e *Error) Error() string {
	if len(e.Data) == 0 || string(e.Data) == "null" || string(e.Data) == "{}" {
		return e.Message
	}
	return fmt.Sprintf("%s: %s", e.Message, e.Data)
}

// Handler takes what the provider sends unasked.
type Handler interface {
	// Request must see to it that the request gets a reply, unless it returns an
	// error: an *Error is then the reply, and any other makes it invalidParams.
	Request(step *provider.Step, request Message) error
	// Notification returns an error if the message is garbage.
	Notification(step *provider.Step, notification Message) error
}

// Peer is our side of one connection. The zero value sends no version field.
type Peer struct {
	Version string // the value of "jsonrpc"
	calls   wire.Calls[Message]
}

var errNotRPC = errors.New("neither a method nor an id")

// Decode gives a line to the handler, or to the call that it answers.
func (p *Peer) Decode(line []byte, handler Handler) (provider.Step, error) {
	var (
		step provider.Step
		m    Message
	)
	if err := wire.Unmarshal(line, &m); err != nil {
		return step, err
	}
	hasID := m.ID != nil && string(m.ID) != "null"
	switch {
	case m.Method != "" && hasID:
		if err := handler.Request(&step, m); err != nil {
			refusal := &Error{Code: invalidParams, Message: err.Error()}
			errors.As(err, &refusal)
			p.send(&step, outgoing{ID: m.ID, Error: refusal})
		}
	case m.Method != "":
		err := handler.Notification(&step, m)
		return step, err
	case !hasID:
		return step, errNotRPC
	default:
		p.calls.Resolve(&step, string(m.ID), m)
	}
	return step, nil
}

// Unknown is the error for a request that the codec does not know.
func Unknown(method string) error {
	return &Error{Code: MethodNotFound, Message: "Reeve does not implement " + method}
}

// Call sends a request. onReply gets its result, or else why there is none.
func Call[Result any](p *Peer, step *provider.Step, method string, params any, onReply func(*provider.Step, Result, error)) {
	id := p.calls.Add(func(step *provider.Step, reply Message) {
		var (
			result Result
			err    error
		)
		if reply.Error != nil {
			err = reply.Error
		} else if reply.Result != nil {
			err = json.Unmarshal(reply.Result, &result)
		}
		onReply(step, result, err)
	})
	p.send(step, outgoing{ID: json.RawMessage(id), Method: method, Params: params})
}

// Notify sends a notification.
func (p *Peer) Notify(step *provider.Step, method string, params any) {
	p.send(step, outgoing{Method: method, Params: params})
}

// Reply answers a request.
func (p *Peer) Reply(step *provider.Step, id json.RawMessage, result any) {
	p.send(step, outgoing{ID: id, Result: result})
}

// Object is a JSON object to send.
type Object = map[string]any

type outgoing struct {
	Version string          `json:"jsonrpc,omitempty"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  any             `json:"params,omitempty"`
	Result  any             `json:"result,omitempty"`
	Error   *Error          `json:"error,omitempty"`
}

func (p *Peer) send(step *provider.Step, m outgoing) {
	m.Version = p.Version
	step.Lines = append(step.Lines, wire.Marshal(m))
}
