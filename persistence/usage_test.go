package persistence

import (
	"fmt"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
)

func totalSpent(s *Store, from, before time.Time) (total record.Usage) {
	must(0, s.Spending(from, before, func(spent Spending) { total = total.Plus(spent.Usage) }))
	return total
}

func TestSpendingIsAddedUpOnceHoweverManyReadsItTakes(t *testing.T) {
	s, _ := open(t)
	const threads = usageRows + 5
	for _, at := range []time.Time{epoch.Add(-time.Second), epoch, epoch.Add(time.Minute)} {
		c := journal.Commit{At: at}
		for i := range threads {
			c.Spent = append(c.Spent, journal.Spent{Thread: fmt.Sprintf("thr_%06d", i), Usage: record.Usage{InputTokens: 1, CostUSD: 0.1}})
		}
		must(0, commit(s, c))
	}
	if got := totalSpent(s, epoch, epoch.Add(time.Hour)); got != (record.Usage{InputTokens: 2 * threads, CostUSD: 2001}) {
		t.Errorf("from midnight, %+v", got)
	}
	if got := totalSpent(s, time.Time{}, epoch); got.InputTokens != threads {
		t.Errorf("until midnight, %+v", got)
	}
}
