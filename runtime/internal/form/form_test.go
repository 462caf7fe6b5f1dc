package form

import (
	"fmt"
	"strings"
	"testing"
)

func TestContentIsCheckedAgainstItsSchema(t *testing.T) {
	const schema = `{"$schema": "urn:some-draft", "$ref": "#", "type": "object", "required": ["size"], "additionalProperties": false, "properties": {
		"size": {"type": "integer", "maximum": 8},
		"region": {"oneOf": [{"const": "eu"}, {"const": "us"}]},
		"tags": {"type": "array", "items": {"enum": ["canary"]}},
		"contact": {"type": "string", "format": "email"},
		"day": {"type": "string", "format": "date"},
		"code": {"type": "string", "pattern": "^[a-z]+$"},
		"secret": {"type": "string", "pattern": "(?=a)", "minLength": 2},
		"pattern": {"$ref": "#/properties/pattern", "type": "boolean"}}}`
	for content, refusal := range map[string]string{
		`{"size": 8, "region": "eu", "tags": ["canary"], "contact": "a@example.com", "day": "2000-02-29", "secret": "bb", "pattern": true}`: "",

		``:                                  `"size" needs a value`,
		`{"size": 9}`:                       `"size" does not fit the form: maximum`,
		`{"size": "8"}`:                     `"size" does not fit`,
		`{"size": 1.5}`:                     `"size" does not fit`,
		`{"size": 1, "region": "asia"}`:     `"region" does not fit`,
		`{"size": 1, "tags": ["nightly"]}`:  `"tags" does not fit`,
		`{"size": 1, "contact": "someone"}`: `"contact" must have the format email`,
		`{"size": 1, "day": "2001-02-29"}`:  `"day" must have the format date`,
		`{"size": 1, "code": "A"}`:          `"code" does not fit`,
		`{"size": 1, "secret": "b"}`:        `"secret" does not fit`,
		`{"size": 1, "pattern": 1}`:         `"pattern" does not fit`,
		`{"size": 1, "sise": 2}`:            "sise",
	} {
		err := Check([]byte(schema), []byte(content))
		if (err == nil) != (refusal == "") || !strings.Contains(fmt.Sprint(err), refusal) {
			t.Errorf("%s gives %v", content, err)
		}
	}
}

func TestAFieldThatCannotBeReadLeavesTheOthersChecked(t *testing.T) {
	const schema = `{"properties": {"odd": {"minimum": "low"}, "size": {"type": "integer"}}}`
	if err := Check([]byte(schema), []byte(`{"odd": 1, "size": 1}`)); err != nil {
		t.Error(err)
	}
	if Check([]byte(schema), []byte(`{"odd": 1, "size": "big"}`)) == nil {
		t.Error("a text passed for an integer")
	}
}
