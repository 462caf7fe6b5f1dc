package editor

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/reeve-runtime/reeve/actors/record"
)

// This file is JSON-RPC, one message to a line. The SDKs handle each message in a goroutine
// of its own, so that an answer could overtake the cancel that was sent before it.

// maxLine is the size of a message from the editor, in bytes. That is room for all that a prompt can have attached.
const maxLine = 64 << 20

// The codes of errors.
const (
	codeParse          = -32700
	codeInvalidRequest = -32600
	codeNoMethod       = -32601
	codeInvalidParams  = -32602
	codeInternal       = -32603
	codeNotFound       = -32002
)

type object = map[string]any

// message is a request or a notification from the editor, or its response to one of ours.
type message struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  *rpcError
}

func (m message) decode(params any) error {
	if len(m.Params) == 0 {
		return nil
	}
	if err := json.Unmarshal(m.Params, params); err != nil {
		return record.Invalid.Errorf("the params of %s cannot be read: %v", m.Method, err)
	}
	return nil
}

type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    any    `json:"data,omitempty"`
}

func (e *rpcError) Error() string { return e.Message }

func asRPCError(err error) *rpcError {
	if e, ok := errors.AsType[*rpcError](err); ok {
		return e
	}
	e := &rpcError{Code: codeInternal, Message: err.Error()}
	problem, isRefusal := errors.AsType[*record.Problem](err)
	if !isRefusal {
		return e
	}
	e.Data = object{"code": problem.Code}
	switch problem.Code {
	case record.NotFound:
		e.Code = codeNotFound
	case record.Invalid, record.Unsupported, record.TooLarge, record.UnknownProvider:
		e.Code = codeInvalidParams
	}
	return e
}

// peer is the editor. It is safe for concurrent use.
type peer struct {
	writing sync.Mutex
	out     *json.Encoder

	mu      sync.Mutex
	lastID  int
	awaited map[int]func(response message)
}

func newPeer(out io.Writer) *peer {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return &peer{out: encoder, awaited: map[int]func(message){}}
}

func (p *peer) write(m object) {
	m["jsonrpc"] = "2.0"
	p.writing.Lock()
	defer p.writing.Unlock()
	_ = p.out.Encode(m) // the editor has gone, which the end of its input says too
}

func (p *peer) notify(method string, params object) {
	p.write(object{"method": method, "params": params})
}

func (p *peer) reply(to message, result object) {
	if to.ID != nil {
		p.write(object{"id": to.ID, "result": result})
	}
}

func (p *peer) refuse(to message, err error) {
	if to.ID != nil {
		p.write(object{"id": to.ID, "error": asRPCError(err)})
	}
}

// call sends a request. Its response is heard in the order of the wire, unless it has been cancelled.
func (p *peer) call(method string, params object, hear func(response message)) (id int) {
	p.mu.Lock()
	p.lastID++
	id = p.lastID
	p.awaited[id] = hear
	p.mu.Unlock()
	p.write(object{"id": id, "method": method, "params": params})
	return id
}

// cancel takes back a call, unless it has had its response.
func (p *peer) cancel(id int) {
	if p.take(id) != nil {
		p.notify("$/cancel_request", object{"requestId": id})
	}
}

func (p *peer) take(id int) func(message) {
	p.mu.Lock()
	defer p.mu.Unlock()
	hear := p.awaited[id]
	delete(p.awaited, id)
	return hear
}

// read handles one message at a time, until the input ends.
func (p *peer) read(in io.Reader, handle func(message)) error {
	for lines := bufio.NewReader(in); ; {
		line, err := readLine(lines)
		if len(bytes.TrimSpace(line)) > 0 {
			p.receive(line, handle)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("reading from the editor: %w", err)
		}
	}
}

func (p *peer) receive(line []byte, handle func(message)) {
	var m message
	switch {
	case len(line) > maxLine:
		p.refuse(message{ID: idIn(line)}, record.TooLarge.Errorf("a message is limited to %d MiB", maxLine>>20))
	case !json.Valid(line):
		p.refuse(message{ID: idIn(line)}, &rpcError{Code: codeParse, Message: "the line is not JSON: send one JSON-RPC message on each"})
	case json.Unmarshal(line, &m) != nil, m.Method == "" && m.ID == nil:
		p.refuse(message{ID: json.RawMessage("null")}, &rpcError{Code: codeInvalidRequest, Message: "the line is not one JSON-RPC message"})
	case m.Method != "":
		handle(m)
	default:
		var id int
		_ = json.Unmarshal(m.ID, &id) // no call has the id zero
		if hear := p.take(id); hear != nil {
			hear(m)
		}
	}
}

// readLine drops the rest of a line once it has more than maxLine.
func readLine(lines *bufio.Reader) (line []byte, _ error) {
	for {
		part, err := lines.ReadSlice('\n')
		if len(line) <= maxLine {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// idIn finds the id in the readable start of a request, so that the editor does not wait for ever on one that is refused.
func idIn(start []byte) json.RawMessage {
	decoder := json.NewDecoder(bytes.NewReader(start))
	opening, _ := decoder.Token() // without one, there is no id
	for opening == json.Delim('{') {
		var value json.RawMessage
		key, err := decoder.Token()
		if err != nil || decoder.Decode(&value) != nil {
			break
		}
		if key == "id" {
			return value
		}
	}
	return json.RawMessage("null")
}
