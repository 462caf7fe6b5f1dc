package card

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

func TestDialog(t *testing.T) {
	approval := record.Ask{Kind: record.RequestCommand, Decisions: []record.Decision{record.Allow, record.Deny}}
	questions := record.Ask{Kind: record.RequestQuestion, Questions: []record.Question{
		{ID: "size", Options: []string{"2", "1", "large"}},
		{ID: "extras", Options: []string{"cheese", "ham", "egg"}, Multiple: true},
	}}
	form := record.Ask{Kind: record.RequestElicitation, Schema: json.RawMessage(`{"required":["count"],"properties":{
		"count":{"type":"integer"},"note":{"type":"string"},"sure":{"type":"boolean"}}}`)}
	sizes := record.Ask{Kind: record.RequestElicitation, Schema: json.RawMessage(`{"properties":{"size":{"type":"integer","enum":[10,20]}}}`)}

	for _, c := range []struct {
		name    string
		ask     record.Ask
		typed   string
		refused int
		want    string
	}{
		{"only a deliberate word approves", approval, "|yy|y not|s|Y", 4, `{"decision":"allow"}`},
		{"a denial takes a note", approval, "no use staging", 0, `{"decision":"deny","message":"use staging"}`},
		{"an approval takes a note after a colon", approval, "y then test|y: then test", 1, `{"decision":"allow","message":"then test"}`},
		{"options by number", questions, "3|1, 3", 0, `{"decision":"allow","answers":{"extras":["cheese","egg"],"size":["large"]}}`},
		{"an option that is a number is itself", questions, "|1|rye, please", 1, `{"decision":"allow","answers":{"extras":["rye, please"],"size":["1"]}}`},
		{"a question can be declined", questions, "1|/deny", 0, `{"decision":"deny"}`},
		{"a form is typed by its schema", form, "3||2", 0, `{"decision":"allow","content":{"count":3,"sure":false}}`},
		{"a form's options may be numbers", sizes, "2", 0, `{"decision":"allow","content":{"size":20}}`},
		{"a bad value is refused at its field, and the others are kept", form, "many|4|kept|maybe|1", 2, `{"decision":"allow","content":{"count":4,"note":"kept","sure":true}}`},
		{"two options are refused where one is wanted", questions, "1, 3|3|1", 1, `{"decision":"allow","answers":{"extras":["cheese"],"size":["large"]}}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			d, refused := NewDialog(record.Request{Ask: c.ask}), 0
			var verdict *record.Verdict
			for line := range strings.SplitSeq(c.typed, "|") {
				if verdict != nil {
					t.Fatalf("decided before %q", line)
				}
				var err error
				verdict, err = d.Hear(line)
				if err != nil {
					refused++
				}
			}
			if got, _ := json.Marshal(verdict); string(got) != c.want || refused != c.refused {
				t.Errorf("got %s after %d refusals, want %s after %d", got, refused, c.want, c.refused)
			}
		})
	}
}
