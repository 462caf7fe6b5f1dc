package record

import (
	"cmp"
	"encoding/json"
	"iter"
	"strings"
	"unicode/utf8"
)

// How much text a record carries. The rest is fetched on demand.
const (
	textPreview = 16 << 10
	toolPreview = 1 << 10
)

// MaxItemTitle is the size of an item's title, in bytes.
const MaxItemTitle = 1 << 10

// Cut returns the longest start of text that has at most limit bytes and splits no character.
func Cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}

// Pieces yields a text in order, at most limit bytes at a time, and splits no character. It yields an empty text too.
func Pieces(text string, limit int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for len(text) > limit {
			piece := cmp.Or(Cut(text, limit), text[:limit]) // what is not UTF-8 may have no start of a character
			if !yield(piece) {
				return
			}
			text = text[len(piece):]
		}
		yield(text)
	}
}

// Append adds text to the end of the item, and returns the part of it that fits in the record.
func (i *Item) Append(text string) (shown string) {
	i.Size += len(text)
	if i.Truncated {
		return ""
	}
	limit := textPreview
	if i.Kind == ItemTool {
		limit = toolPreview
	}
	shown = Cut(text, limit-len(i.Text))
	i.Text += shown
	i.Truncated = len(shown) < len(text)
	return shown
}

// Preview returns the run as lists and the stream show it.
func (r Run) Preview() Run {
	if len(r.Prompt) > textPreview {
		r.Prompt = Cut(r.Prompt, textPreview)
		r.PromptTruncated = true
	}
	return r
}

// Preview returns the request as lists and the stream show it.
func (r Request) Preview() Request {
	for _, text := range []*string{&r.Title, &r.Command, &r.Cwd, &r.Diff, &r.Plan, &r.Tool, &r.Covers} {
		if len(*text) > textPreview {
			*text = Cut(*text, textPreview)
			r.Truncated = true
		}
	}
	for _, value := range []*json.RawMessage{&r.Input, &r.Schema} {
		if len(*value) > textPreview {
			*value = nil
			r.Truncated = true // a part of a JSON value is not JSON
		}
	}
	r.Truncated = dropIfLong(&r.Questions, Question.Size) || r.Truncated
	r.Truncated = dropIfLong(&r.Locations, func(path string) int { return len(path) }) || r.Truncated
	r.Truncated = dropIfLong(&r.Options, func(o Option) int { return len(o.Name) }) || r.Truncated
	r.Truncated = dropIfLong(&r.Programs, func(p Program) int { return len(p.File) + len(p.Text) }) || r.Truncated
	return r
}

// Size is that of all its text, in bytes.
func (q Question) Size() int {
	return len(q.ID) + len(q.Text) + len(strings.Join(q.Options, ",")) + len(strings.Join(q.Descriptions, ""))
}

// dropIfLong leaves a list out whole, since a part of one would pass for all of it.
func dropIfLong[T any](list *[]T, size func(T) int) (dropped bool) {
	total := 0
	for _, member := range *list {
		total += size(member)
	}
	if total > textPreview {
		*list = nil
	}
	return total > textPreview
}
