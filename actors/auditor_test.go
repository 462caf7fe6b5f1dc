package actors

import (
	"fmt"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

// round is one in which these requests are pending, and none of their owners answers.
func (a *auditorActor) round(requests ...string) (orphans []record.Request) {
	a.pending = nil
	for _, id := range requests {
		a.pending = append(a.pending, record.Request{Header: record.Header{ID: id, Thread: "thr_a"}, Owner: "run_a"})
	}
	return a.concludeRound()
}

func TestAnAuditEndsThoughEachRoundHasANewSuspect(t *testing.T) {
	a := &auditorActor{auditing: true}
	for rounds := 0; a.auditing; rounds++ {
		if rounds == orphanRounds {
			t.Fatal("it has not ended")
		}
		if orphans := a.round(fmt.Sprint("req_", rounds)); len(orphans) > 0 {
			t.Fatalf("one round made an orphan of %s", orphans[0].ID)
		}
	}
}

func TestOneAuditFindsAnOrphanAmongPassingSuspects(t *testing.T) {
	a := &auditorActor{auditing: true}
	var orphans []record.Request
	for i := 0; i < orphanRounds && a.auditing; i++ {
		orphans = a.round("req_orphan", fmt.Sprint("req_", i))
	}
	if len(orphans) != 1 || orphans[0].ID != "req_orphan" || a.auditing {
		t.Errorf("the orphans are %v, and auditing is %v", orphans, a.auditing)
	}
}
