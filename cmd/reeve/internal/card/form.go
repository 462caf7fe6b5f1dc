package card

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/reeve-runtime/reeve/actors/record"
)

// Field is one thing that a question or an elicitation asks for.
type Field struct {
	ID, text     string
	options      []string
	descriptions []string // of the options, if they have any
	multiple     bool
	required     bool
	jsonType     string
}

// Fields returns what a request asks to be filled in, which for an approval is nothing.
func Fields(request record.Request) (fields []Field) {
	for _, q := range request.Questions {
		fields = append(fields, Field{ID: q.ID, text: q.Text, options: q.Options, descriptions: q.Descriptions, multiple: q.Multiple, required: true})
	}
	var schema struct {
		Required   []string
		Properties map[string]struct {
			Type, Title, Description string
			Enum                     []json.RawMessage
			Items                    struct{ Enum []json.RawMessage }
		}
	}
	_ = json.Unmarshal(request.Schema, &schema) // what cannot be read is asked for as plain text
	for _, id := range slices.Sorted(maps.Keys(schema.Properties)) {
		p := schema.Properties[id]
		f := Field{
			ID: id, text: cmp.Or(p.Description, p.Title),
			multiple: p.Type == "array", required: slices.Contains(schema.Required, id), jsonType: p.Type,
		}
		for _, value := range slices.Concat(p.Enum, p.Items.Enum) {
			option := string(value)
			_ = json.Unmarshal(value, &option) // a number stays as it was written
			f.options = append(f.options, option)
		}
		if p.Type == "boolean" {
			f.options = []string{"true", "false"}
		}
		fields = append(fields, f)
	}
	return fields
}

// Fill makes the verdict that gives a request these values, by field id.
func Fill(request record.Request, values map[string][]string) (record.Verdict, error) {
	verdict := record.Verdict{Decision: record.Allow}
	if request.Kind != record.RequestElicitation {
		verdict.Answers = values // the daemon checks them
		return verdict, nil
	}
	content := map[string]any{}
	for _, f := range Fields(request) {
		if given := values[f.ID]; len(given) > 0 {
			value, err := f.convert(given)
			if err != nil {
				return verdict, err
			}
			content[f.ID] = value
		} else if f.required {
			return verdict, fmt.Errorf("%q needs a value", f.ID)
		}
	}
	for id := range values {
		if content[id] == nil {
			return verdict, fmt.Errorf("this request has no field %q: 'reeve show %s' lists them", id, request.ID)
		}
	}
	var err error
	verdict.Content, err = json.Marshal(content)
	return verdict, err
}

func (f Field) convert(given []string) (value any, err error) {
	switch {
	case f.multiple:
		return given, nil
	case len(given) > 1:
		return nil, fmt.Errorf("%q takes one value, not %d", f.ID, len(given))
	case f.jsonType == "boolean":
		value, err = strconv.ParseBool(given[0])
	case f.jsonType == "integer":
		value, err = strconv.ParseInt(given[0], 10, 64)
	case f.jsonType == "number":
		value, err = strconv.ParseFloat(given[0], 64)
	default:
		value = given[0]
	}
	if err != nil {
		return nil, fmt.Errorf("%q takes a value of the type %s, which %q is not", f.ID, f.jsonType, given[0])
	}
	return value, nil
}
