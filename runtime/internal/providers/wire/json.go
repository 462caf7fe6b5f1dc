package wire

import (
	"encoding/json"

	quick "github.com/segmentio/encoding/json"

	"github.com/reeve-runtime/reeve/actors/provider"
)

// maxDepth is how deeply encoding/json lets a value nest. The quick decoder has no
// such limit, and would overflow the stack, so it gets only what is too short to pass it.
const maxDepth = 10_000

// Unmarshal is json.Unmarshal, some three times as fast on a short line, which is most of the cost of streaming.
func Unmarshal(data []byte, into any) error {
	if len(data) <= maxDepth && quick.Unmarshal(data, into) == nil {
		return nil
	}
	return json.Unmarshal(data, into) // which also goes on past a field of the wrong type, as codecs need
}

// UnmarshalInput decodes a tool's input, which a model wrote, from a line that has been decoded. Unlike Unmarshal
// it matches names exactly, as the tool will: or "Command" could show a person one thing while "command" ran.
func UnmarshalInput(input json.RawMessage, into any) error {
	_, err := quick.Parse(input, into, quick.DontMatchCaseInsensitiveStructFields)
	return err
}

// Handle gives a handler its message, unless that is unreadable.
func Handle[Message any](step *provider.Step, data []byte, handler func(*provider.Step, Message)) error {
	var message Message
	if err := Unmarshal(data, &message); err != nil {
		return err
	}
	handler(step, message)
	return nil
}

// Present returns nil for null, which is how some providers leave a field out.
func Present(raw json.RawMessage) json.RawMessage {
	if string(raw) == "null" {
		return nil
	}
	return raw
}

// Marshal is for a codec's own literals and JSON that has been parsed, with which it cannot fail.
func Marshal(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return text
}
