package desk

import (
	"errors"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
)

// Find returns a record of one kind, whose id may lack its prefix. A thread's name stands for its id.
func Find[R record.Record](d *Desk, kind record.Kind, id string) (none R, _ error) {
	found, err := d.Store.Get(kind.ID(id))
	if errors.Is(err, record.NotFound) && kind == record.KindThread {
		found, err = d.findNamed(id)
	}
	switch {
	case errors.Is(err, record.NotFound):
		return none, Missing(kind, id)
	case err != nil:
		return none, err
	}
	return found.(R), nil
}

// Missing is the refusal of an id that names nothing.
func Missing(kind record.Kind, id string) error {
	return record.NotFound.Errorf("there is no %s %.100q", kind.Name(), id)
}

// Thread returns a thread, whose id may lack its prefix.
func (d *Desk) Thread(id string) (record.Thread, error) {
	return Find[record.Thread](d, record.KindThread, id)
}

// findNamed also takes a name to which a client has added the prefix of an id.
func (d *Desk) findNamed(name string) (record.Record, error) {
	id, err := d.Store.Named(strings.TrimPrefix(name, record.KindThread.ID("")))
	if err != nil {
		return nil, err
	}
	return d.Store.Get(id)
}

// searchPage is how many records are held at once while some are looked for.
const searchPage = 50

// Newest returns up to limit of the records in a thread's list that keep accepts, newest first.
func Newest[R any](list func(string, persistence.Range) (record.Page[R], error), thread string, limit int, keep func(R) bool) (kept []R, _ error) {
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
