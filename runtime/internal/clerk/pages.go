package clerk

import (
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
)

// searchPage is how many records are held at once while some are looked for.
const searchPage = 50

// newest returns up to limit of the records in a thread's list that keep accepts, newest first.
func newest[R any](list func(string, persistence.Range) (record.Page[R], error), thread string, limit int, keep func(R) bool) (kept []R, _ error) {
	for r := (persistence.Range{Limit: searchPage, Descending: true}); ; {
		page, err := list(thread, r)
		for _, found := range page.Items {
			if len(kept) < limit && keep(found) {
				kept = append(kept, found)
			}
		}
		if err != nil || page.Next == "" || len(kept) == limit {
			return kept, err
		}
		r.After, _ = persistence.ParseCursor(page.Next) // it is the store's own
	}
}
