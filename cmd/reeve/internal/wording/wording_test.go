package wording

import (
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

func TestAnEndingSaysWhoDecidedOrWhy(t *testing.T) {
	answered, command := record.Header{Status: record.Answered}, record.Ask{Kind: record.RequestCommand}
	for want, r := range map[string]record.Record{
		"denied":                                 record.Request{Header: answered, Ask: command, Verdict: record.Verdict{Decision: record.Deny}},
		"denied, but the note was not passed on": record.Request{Header: answered, Ask: command, Verdict: record.Verdict{Decision: record.Deny}, NoteUnsent: true},
		`allowed by the rule "go test *"`: record.Request{
			Header: answered, Ask: command, Verdict: record.Verdict{Decision: record.Allow}, AnsweredBy: record.ByRule, Rules: []record.Rule{{Command: "go test *"}},
		},
		"answered":                    record.Request{Header: answered, Ask: record.Ask{Kind: record.RequestQuestion}, Verdict: record.Verdict{Decision: record.Allow}},
		"interrupted: it was stopped": record.Run{Header: record.Header{Status: record.Interrupted, Cause: record.CauseStopped}},
		"failed: of_a_later_daemon":   record.Run{Header: record.Header{Status: record.Failed, Cause: "of_a_later_daemon"}},
	} {
		if got := Ending(r); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestACommandsSecondLineCannotPassForAComment(t *testing.T) {
	if got := Summary(record.Request{Ask: record.Ask{Command: "ls # only looks\nrm notes"}}); got != `ls # only looks\nrm notes` {
		t.Errorf("got %q", got)
	}
}
