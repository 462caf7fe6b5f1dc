package editor

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

// This file makes ACP's forms of questions and elicitations.

// otherSuffix names the field for a person's own words, since a question's options are only suggestions.
const otherSuffix = "_other"

// wordsOf is what a question or an elicitation asks, as plain text.
func wordsOf(r record.Request) string {
	if len(r.Questions) == 0 {
		return r.Title
	}
	var lines []string
	for _, q := range r.Questions {
		lines = append(lines, q.Text)
		for i, option := range q.Options {
			lines = append(lines, strings.TrimSuffix("- "+option+": "+descriptionOf(q, i), ": "))
		}
	}
	return strings.Join(lines, "\n")
}

func descriptionOf(q record.Question, option int) string {
	if option < len(q.Descriptions) {
		return q.Descriptions[option]
	}
	return ""
}

func (s *session) formMessage(r record.Request) string {
	text := r.Title
	if len(r.Questions) == 1 {
		text = r.Questions[0].Text
	} else if len(r.Questions) > 1 {
		text = r.Provider + " has some questions."
	}
	if asker := wording.Asker(r, &s.view); asker != "" {
		text = "From " + asker + ": " + text
	}
	return term.Prose(text)
}

// formOf returns a request's schema, unless that has more than ACP's forms can show.
func formOf(r record.Request) (schema any, fits bool) {
	if r.Kind == record.RequestElicitation && len(r.Schema) > 0 {
		return r.Schema, isFlat(r.Schema)
	}
	fields, required := object{}, []string{}
	for _, q := range r.Questions {
		if len(q.Options) == 0 {
			fields[q.ID] = object{"type": "string", "title": q.Text}
			required = append(required, q.ID)
			continue
		}
		var options []object
		for i, option := range q.Options {
			options = append(options, object{"const": option, "title": option})
			if description := descriptionOf(q, i); description != "" {
				options[i]["description"] = description
			}
		}
		fields[q.ID] = object{"type": "string", "title": q.Text, "oneOf": options}
		if q.Multiple {
			fields[q.ID] = object{"type": "array", "title": q.Text, "items": object{"anyOf": options}}
		}
		fields[q.ID+otherSuffix] = object{"type": "string", "title": "Or in your own words", "description": q.Text}
	}
	return object{"type": "object", "properties": fields, "required": required}, true
}

// isFlat reports whether each field is a plain value, or a choice among strings.
func isFlat(schema json.RawMessage) bool {
	type titled struct{ Const, Title *string }
	var form struct {
		Type       string
		Required   []string
		Properties map[string]struct {
			Type, Title, Description, Format string
			Enum                             []string
			OneOf                            []titled
			Items                            struct {
				Type  string
				Enum  []string
				AnyOf []titled
			}
		}
	}
	if json.Unmarshal(schema, &form) != nil || form.Type != "" && form.Type != "object" {
		return false
	}
	for _, f := range form.Properties {
		isPlain := slices.Contains([]string{"string", "number", "integer", "boolean"}, f.Type)
		isChoice := f.Type == "array" && (f.Items.Type == "string" && f.Items.Enum != nil || f.Items.AnyOf != nil)
		hasKnownFormat := slices.Contains([]string{"", "email", "uri", "date", "date-time"}, f.Format)
		hasUntitled := slices.ContainsFunc(slices.Concat(f.OneOf, f.Items.AnyOf), func(o titled) bool { return o.Const == nil || o.Title == nil })
		if !isPlain && !isChoice || !hasKnownFormat || hasUntitled {
			return false
		}
	}
	return true
}

// filledIn makes the verdict of a form that was accepted. The daemon checks it.
func filledIn(r record.Request, content json.RawMessage) record.Verdict {
	verdict := record.Verdict{Decision: record.Allow}
	if r.Kind == record.RequestElicitation {
		if string(content) != "null" {
			verdict.Content = content
		}
		return verdict
	}
	var values map[string]json.RawMessage
	_ = json.Unmarshal(content, &values) // the daemon then says which answer is missing
	verdict.Answers = map[string][]string{}
	for _, q := range r.Questions {
		answers := stringsIn(values[q.ID])
		if len(q.Options) > 0 {
			answers = append(answers, stringsIn(values[q.ID+otherSuffix])...)
		}
		if !q.Multiple && len(answers) > 1 {
			answers = []string{strings.Join(answers, ": ")} // a choice, and a remark on it
		}
		verdict.Answers[q.ID] = answers
	}
	return verdict
}

func stringsIn(value json.RawMessage) (all []string) {
	var one string
	if json.Unmarshal(value, &one) == nil {
		all = []string{one}
	} else {
		_ = json.Unmarshal(value, &all) // anything else is no answer
	}
	return slices.DeleteFunc(all, func(text string) bool { return strings.TrimSpace(text) == "" })
}
