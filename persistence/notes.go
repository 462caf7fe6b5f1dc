package persistence

import (
	"errors"
	"slices"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
)

// A session's tables are stored as a run of changes, with one value for each commit: a large Stop changes thousands of entries, and
// they are only ever read all together. Once the run has grown enough, it is folded into one value.

// A run is folded once it has this many bytes, and is this many times its first value. So folding costs in proportion to what is written.
const (
	minFolded  = 32 << 10
	foldGrowth = 4
)

func progressKey(thread, session string) []byte {
	return append(notesPrefix(thread, session), "progress"...)
}

func tablesPrefix(thread, session string) []byte {
	return append(notesPrefix(thread, session), "tables/"...)
}

func (b buckets) putNotes(n journal.Notes) (err error) {
	if n.Progress != nil {
		err = putJSON(b.notes(), progressKey(n.Thread, n.Session), progressRowOf(*n.Progress))
	}
	if n.Entries() == 0 {
		return err
	}
	prefix := tablesPrefix(n.Thread, n.Session)
	end, foldErr := b.foldIfGrown(prefix)
	return errors.Join(err, foldErr, putJSON(b.notes(), appendNumber(prefix, uint64(end)), tablesRowOf(n)))
}

// foldIfGrown returns where the run then ends.
func (b buckets) foldIfGrown(prefix []byte) (end int, _ error) {
	key, last := firstUnder(b.notes(), prefix, Range{Descending: true})
	if key == nil {
		return 0, nil
	}
	end = int(numberIn(key)) + len(last)
	if end < minFolded {
		return end, nil
	}
	if _, first := firstUnder(b.notes(), prefix, Range{}); end < foldGrowth*len(first) {
		return end, nil
	}
	var all journal.Notes
	if err := b.readTables(prefix, &all); err != nil {
		return 0, err
	}
	deleteUnder(b.notes(), prefix)
	sealed, err := sealJSON(tablesRowOf(all))
	if err != nil {
		return 0, err
	}
	return len(sealed), b.notes().Put(appendNumber(slices.Clip(prefix), 0), sealed)
}

func (b buckets) readTables(prefix []byte, into *journal.Notes) error {
	for _, sealed := range scan(b.notes(), prefix, Range{}) {
		var row tablesRow
		if err := unsealJSON(sealed, &row); err != nil {
			return err
		}
		if err := row.applyTo(into); err != nil {
			return err
		}
	}
	return nil
}

// notesOf gives no Progress for a session that format 1 left open.
func (b buckets) notesOf(session record.Session) (journal.Notes, error) {
	n := journal.Notes{Thread: session.Thread, Session: session.ID}
	if sealed := b.notes().Get(progressKey(n.Thread, n.Session)); sealed != nil {
		var row progressRow
		if err := unsealJSON(sealed, &row); err != nil {
			return n, err
		}
		n.Progress = row.progress()
	}
	err := b.readTables(tablesPrefix(n.Thread, n.Session), &n)
	return n, err
}

// addNotes adds those of a family's sessions, and the closed records that they name.
func (b buckets) addNotes(family *journal.Family) error {
	for _, session := range family.Sessions {
		notes, err := b.notesOf(session)
		if err != nil {
			return err
		}
		if notes.Progress == nil {
			continue
		}
		family.Notes = append(family.Notes, notes)
		for _, id := range notes.Records() {
			r, err := b.get(id)
			if err != nil {
				return err
			}
			if !r.Live() {
				family.Add(r)
			}
		}
	}
	return nil
}
