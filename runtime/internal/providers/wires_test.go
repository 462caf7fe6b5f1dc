package providers

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// wire is all that the conformance suite knows of a protocol. It shares no code with the codec.
type wire struct {
	// request returns the id of a line from the provider that waits for a reply, and reply
	// that of a line from the codec that gives one. For any other line they return nil.
	request, reply func(message) any
	refuses        func(message) bool

	unknownMessages []string
	unknownRequest  string // with the id unknownID
	// repliesToWithdrawn says that a request is owed its one reply even so, as it is withdrawn.
	repliesToWithdrawn bool
}

const unknownID = "novel-request"

var wires = map[string]wire{
	"acp":   jsonRPC(true, `{"method":"session/update","params":{"update":{"sessionUpdate":"novelty","content":7}}}`),
	"codex": jsonRPC(false, `{"method":"item/novelty","params":{"threadId":"novelty","item":7}}`),
	"claude": {
		request:         func(m message) any { return m.of("control_request").at("request_id") },
		reply:           func(m message) any { return m.of("control_response").at("response.request_id") },
		refuses:         func(m message) bool { return m.at("response.subtype") == "error" },
		unknownMessages: []string{`{"type":"novelty","subtype":7,"message":7}`, `{"type":"system","subtype":"novelty","content":[]}`},
		unknownRequest:  `{"type":"control_request","request_id":"` + unknownID + `","request":{"subtype":"novelty"}}`,
	},
	"pi": {
		request: func(m message) any {
			if slices.Contains([]any{"notify", "setStatus", "setWidget", "setTitle", "set_editor_text"}, m.at("method")) {
				return nil
			}
			return m.of("extension_ui_request").at("id")
		},
		reply:              func(m message) any { return m.of("extension_ui_response").at("id") },
		refuses:            func(m message) bool { return m.at("cancelled") == true }, // it has no other way to say no
		unknownMessages:    []string{`{"type":"novelty","message":7,"assistantMessageEvent":7}`, `{"type":"message_update","assistantMessageEvent":{"type":"novelty"}}`},
		unknownRequest:     `{"type":"extension_ui_request","id":"` + unknownID + `","method":"novelty"}`,
		repliesToWithdrawn: true,
	},
}

func jsonRPC(repliesToWithdrawn bool, unknownMessage string) wire {
	id := func(hasMethod bool) func(message) any {
		return func(m message) any {
			if (m.at("method") != nil) != hasMethod {
				return nil
			}
			return m.at("id")
		}
	}
	return wire{
		request: id(true), reply: id(false),
		refuses:            func(m message) bool { return m.at("error.code") == -32601.0 },
		unknownMessages:    []string{`{"method":"novelty","params":7}`, `{"id":"never-asked","result":{}}`, unknownMessage},
		unknownRequest:     `{"id":"` + unknownID + `","method":"novelty","params":{}}`,
		repliesToWithdrawn: repliesToWithdrawn,
	}
}

// message is a line, parsed. It is nil if that is no JSON object.
type message map[string]any

func parse[Text string | []byte](line Text) (m message) {
	_ = json.Unmarshal([]byte(line), &m)
	return m
}

func (m message) String() string { return fmt.Sprint(map[string]any(m)) }

// of returns the message only if it has this type.
func (m message) of(kind string) message {
	if m["type"] != kind {
		return nil
	}
	return m
}

func (m message) at(path string) (value any) {
	value = map[string]any(m)
	for key := range strings.SplitSeq(path, ".") {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}
