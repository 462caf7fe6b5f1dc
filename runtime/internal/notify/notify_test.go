package notify

import (
	"log/slog"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
)

func TestAnIdleThreadIsRememberedOnlyWhileATargetHasYetToBeTold(t *testing.T) {
	for _, on := range []string{Request, ThreadIdle} {
		n := &notifier{
			Config: Config{Dir: datadir.Dir(t.TempDir()), Targets: []Target{{On: []string{on}}}, Logger: slog.New(slog.DiscardHandler)},
			busy:   map[string]bool{}, idledAt: map[string]time.Time{},
		}
		n.load()
		for _, status := range []record.Status{record.Working, record.Idle} {
			threads := []record.Thread{{Header: record.Header{ID: "thr_a", Status: status}}}
			n.take([]record.Event{{Type: record.EventChange, Change: record.Change{State: record.State{Threads: threads}}}}, time.Now())
		}
		if isRemembered := len(n.idledAt) > 0; isRemembered != (on == ThreadIdle) {
			t.Errorf("for a target of %s, it remembers %v", on, n.idledAt)
		}
		if on == ThreadIdle {
			n.dequeue(n.Targets[0])
		}
		if len(n.idledAt)+len(n.busy) > 0 {
			t.Errorf("for a target of %s, it is left with %v and %v", on, n.idledAt, n.busy)
		}
	}
}
