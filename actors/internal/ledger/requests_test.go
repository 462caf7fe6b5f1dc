package ledger

import (
	"testing"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

func TestOnlyTheNoteOfADeliveryIsUnhurried(t *testing.T) {
	f, _ := newFixture("go")
	f.hear(provider.Ready{})
	asked := f.hear(provider.Asked{Ref: "1", Ask: record.Ask{Kind: record.RequestCommand, Decisions: []record.Decision{record.Allow}}})
	id := asked.Requests[0].ID
	answered := f.Do(now, record.Command{Thread: "thr_a", Family: "thr_a", Intent: record.Answer{Request: id, Verdict: record.Verdict{Decision: record.Allow}}}).Commit
	noted := f.Consider(now, Place{"thr_a", "thr_a"}, Delivered{Request: id, Written: true}).Commit
	if asked.Unhurried || answered.Unhurried || !noted.Unhurried {
		t.Errorf("unhurried: the request %t, the answer %t, the note %t", asked.Unhurried, answered.Unhurried, noted.Unhurried)
	}
}
