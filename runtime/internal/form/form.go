// Package form checks what a person has filled in against the JSON Schema of an agent's form.
package form

import (
	"encoding/json"
	"maps"
	"net/mail"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/reeve-runtime/reeve/actors/record"
)

// formats are those that MCP allows in a form. The validator takes any format for a mere remark.
var formats = map[string]func(string) bool{
	"email": func(text string) bool {
		address, err := mail.ParseAddress(text)
		return err == nil && address.Address == text
	},
	"uri": func(text string) bool {
		address, err := url.Parse(text)
		return err == nil && address.IsAbs()
	},
	"date":      isTime(time.DateOnly),
	"date-time": isTime(time.RFC3339),
}

func isTime(layout string) func(string) bool {
	return func(text string) bool {
		_, err := time.Parse(layout, text)
		return err == nil
	}
}

// Check refuses what a form's schema does. A part of the schema that cannot be read
// refuses nothing, or a person could not answer at all.
func Check(schema, content json.RawMessage) error {
	var form map[string]any
	values := map[string]any{}
	if json.Unmarshal(schema, &form) != nil || len(content) > 0 && json.Unmarshal(content, &values) != nil {
		return nil //nolint:nilerr // the ledger refuses content that is no object
	}
	dropUncheckable(form)
	required, _ := form["required"].([]any)
	for _, entry := range required {
		name, isName := entry.(string)
		if _, given := values[name]; isName && !given {
			return record.Invalid.Errorf("the field %.100q needs a value", name)
		}
	}
	fields, _ := form["properties"].(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		field, _ := fields[name].(map[string]any)
		format, _ := field["format"].(string)
		text, isText := values[name].(string)
		if fits := formats[format]; fits != nil && isText && !fits(text) {
			return record.Invalid.Errorf("the field %.100q must have the format %s, which %.100q has not", name, format, text)
		}
		if fault := faultIn(values[name], field); fault != "" {
			return record.Invalid.Errorf("the field %.100q does not fit the form: %.300s", name, fault)
		}
	}
	if fault := faultIn(values, form); fault != "" {
		return record.Invalid.Errorf("the content does not fit the form: %.300s", fault)
	}
	return nil
}

// faultIn says why a value does not fit a schema, or gives "".
func faultIn(value any, schema map[string]any) string {
	var parsed jsonschema.Schema
	encoded, err := json.Marshal(schema)
	if schema == nil || err != nil || json.Unmarshal(encoded, &parsed) != nil {
		return ""
	}
	resolved, err := parsed.Resolve(nil)
	if err != nil {
		return ""
	}
	if err := resolved.Validate(value); err != nil {
		return strings.TrimPrefix(err.Error(), "validating root: ")
	}
	return ""
}

// dropUncheckable removes references, since a loop of them would overflow the stack; the name
// of a draft, which the validator may not know; and patterns that Go cannot compile.
func dropUncheckable(node any) {
	switch node := node.(type) {
	case []any:
		for _, member := range node {
			dropUncheckable(member)
		}
	case map[string]any:
		for name, member := range node {
			text, isText := member.(string)
			switch {
			case !isText:
				dropUncheckable(member)
			case strings.HasPrefix(name, "$"), name == "pattern" && !compiles(text):
				delete(node, name)
			}
		}
	}
}

func compiles(pattern string) bool {
	_, err := regexp.Compile(pattern)
	return err == nil
}
