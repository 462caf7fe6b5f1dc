// Package abridge fits records into a size, as encoded, for a reader that cuts or refuses anything larger.
// It knows no kind of record.
package abridge

import (
	"bytes"
	"encoding/json"
	"sort"

	"github.com/reeve-runtime/reeve/actors/record"
)

// minField is the size up to which a field is never cut, in bytes. Ids, times and statuses are shorter.
const minField = 80

// Encode is json.Marshal without the escapes for HTML, since records are full of code.
// It is for records and JSON that has been parsed, with which it cannot fail.
func Encode(value any) json.RawMessage {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSpace(text.Bytes())
}

// Most returns the largest amount, up to most, of which build makes something that fits in limit bytes; or else zero.
// More must never make it shorter, but for the whole, which needs no mark that it is cut.
func Most(most, limit int, build func(amount int) any) int {
	fits := func(amount int) bool { return len(Encode(build(amount))) <= limit }
	if fits(most) {
		return most
	}
	return sort.Search(most, func(amount int) bool { return !fits(amount + 1) })
}

// Text returns the longest start of text that takes at most limit bytes as a JSON string.
func Text(text string, limit int) string {
	return record.Cut(text, Most(min(len(text), limit), limit, func(size int) any { return record.Cut(text, size) }))
}

// Record encodes a struct in at most limit bytes, by shortening its longest fields and setting "truncated".
// A text is cut. A list or an object is left out, since a part of one would pass for the whole.
func Record(value any, limit int) json.RawMessage {
	whole := Encode(value)
	var fields map[string]json.RawMessage
	if len(whole) <= limit || json.Unmarshal(whole, &fields) != nil {
		return whole
	}
	build := func(extra int) any { return shorten(fields, minField+extra) }
	return Encode(build(Most(limit, limit, build)))
}

func shorten(fields map[string]json.RawMessage, limit int) map[string]any {
	short := map[string]any{}
	for name, field := range fields {
		var text string
		if len(field) <= limit {
			short[name] = field
		} else if json.Unmarshal(field, &text) == nil {
			short[name] = Text(text, limit)
		}
	}
	short["truncated"] = true
	return short
}
