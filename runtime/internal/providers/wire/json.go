package wire

import (
	"bytes"
	"encoding/json"

	quick "github.com/segmentio/encoding/json"

	"github.com/reeve-runtime/reeve/actors/provider"
)

// maxDepth is how deeply encoding/json lets a value nest. The quick decoder has no
// such limit, and would overflow the stack, so it gets only what is within it.
const maxDepth = 10_000

// Unmarshal is json.Unmarshal, some three times as fast on a short line, which is most of the cost of streaming.
// Of a long text with escapes it makes one copy, and not two.
func Unmarshal(data []byte, into any) error {
	if isShallow(data) && quick.Unmarshal(data, into) == nil {
		return nil
	}
	return json.Unmarshal(data, into) // which also goes on past a field of the wrong type, as codecs need
}

// isShallow reports whether nothing nests deeper than maxDepth, in a fraction of the time that json.Valid would take.
func isShallow(data []byte) bool {
	if len(data) <= maxDepth {
		return true
	}
	depth := 0
	inString := false
	for i := 0; i < len(data) && depth <= maxDepth; i++ {
		switch c := data[i]; {
		case c == '"':
			inString = !inString
		case c == '\\':
			i++
		case inString:
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		}
	}
	return depth <= maxDepth
}

// minBorrowed is the size from which a copy of a part of a line is worth avoiding, in bytes.
const minBorrowed = 1 << 20

// Borrowed is a json.RawMessage that is only decoded further, and not kept. A long one is still a part of its line.
type Borrowed json.RawMessage

// UnmarshalJSON is for Unmarshal, which passes on a part of what it was given.
func (b *Borrowed) UnmarshalJSON(data []byte) error {
	if len(data) < minBorrowed {
		data = bytes.Clone(data)
	}
	*b = data
	return nil
}

// UnmarshalInput decodes a tool's input, which a model wrote, from a line that has been decoded. Unlike Unmarshal
// it matches names exactly, as the tool will: or "Command" could show a person one thing while "command" ran.
func UnmarshalInput(input []byte, into any) error {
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
