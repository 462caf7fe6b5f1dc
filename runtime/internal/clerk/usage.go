package clerk

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
)

// UsageQuery selects and groups what has been spent.
type UsageQuery struct {
	By           record.Grouping
	From, Before time.Time
	Zone         *time.Location // of days
	Thread       string         // with those beneath it; "" for all
	Limit        int
}

func (q UsageQuery) keyOf(s persistence.Spending) string {
	switch q.By {
	case record.ByProvider:
		return s.Provider
	case record.ByThread:
		return s.Thread
	case record.ByFamily:
		return s.Family
	default:
		return s.From.In(q.Zone).Format(time.DateOnly)
	}
}

// Usage reports what has been spent.
func (c *Clerk) Usage(q UsageQuery) (record.UsageReport, error) {
	type share struct{ key, thread string }
	shares, isPriced := map[share]record.Usage{}, map[string]bool{}
	err := c.Store.Spending(q.From, q.Before, func(s persistence.Spending) {
		at := share{q.keyOf(s), s.Thread}
		shares[at] = shares[at].Plus(s.Usage)
		isPriced[s.Thread] = isPriced[s.Thread] || s.CostUSD > 0
	})
	var threads []record.Thread
	if err == nil && q.Thread != "" {
		threads, err = c.Store.ThreadsWithin(q.Thread)
	}
	if err != nil {
		return record.UsageReport{}, err
	}
	within := map[string]bool{}
	for _, t := range threads {
		within[t.ID] = true
	}
	report, rows := record.UsageReport{Items: []record.UsageRow{}}, map[string]record.UsageRow{}
	for at, usage := range shares {
		if q.Thread != "" && !within[at.thread] {
			continue
		}
		row := rows[at.key]
		row.Key = at.key
		row.Usage = row.Plus(usage)
		if !isPriced[at.thread] {
			row.UnpricedTokens += usage.Tokens()
		}
		rows[at.key] = row
		report.Total = report.Total.Plus(usage)
	}
	report.Items = slices.AppendSeq(report.Items, maps.Values(rows))
	slices.SortFunc(report.Items, func(a, b record.UsageRow) int {
		if q.By == record.ByDay {
			return cmp.Compare(b.Key, a.Key)
		}
		return cmp.Or(cmp.Compare(b.Tokens(), a.Tokens()), cmp.Compare(a.Key, b.Key))
	})
	report.More = max(len(rows)-q.Limit, 0)
	report.Items = report.Items[:len(rows)-report.More]
	if q.By == record.ByThread || q.By == record.ByFamily {
		err = c.nameRows(report.Items)
	}
	return report, err
}

func (c *Clerk) nameRows(rows []record.UsageRow) error {
	for i := range rows {
		thread, err := c.Thread(rows[i].Key)
		rows[i].Deleted = errors.Is(err, record.NotFound)
		if err != nil && !rows[i].Deleted {
			return err
		}
		rows[i].Name = thread.Name
		rows[i].Title = thread.Title
	}
	return nil
}
