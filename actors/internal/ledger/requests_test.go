package ledger

import (
	"testing"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

func TestOnlyTheNoteOfADeliveryIsUnhurried(t *testing.T) {
	f, _ := newFixture("go")
	f.hear(provider.Ready{})
	asked := f.hear(provider.Asked{Ref: "1", Ask: record.Ask{Kind: record.RequestCommand, Decisions: []record.Decision{record.Allow}}})
	id := asked.Requests[0].ID
	answered := f.Do(now, command.Command{Thread: "thr_a", Family: "thr_a", Intent: command.Answer{Request: id, Verdict: record.Verdict{Decision: record.Allow}}}).Commit
	noted := f.hear(provider.Wrote{Command: 2})
	if asked.Unhurried || answered.Unhurried || !noted.Unhurried || !*noted.Requests[0].Delivered {
		t.Errorf("unhurried: the request %t, the answer %t, the note %t", asked.Unhurried, answered.Unhurried, noted.Unhurried)
	}
}
