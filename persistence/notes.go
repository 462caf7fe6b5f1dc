package persistence

import (
	"errors"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
)

// A session's tables are stored as a series of changes, with one value for each commit: a large Stop changes thousands of entries, and
// they are only ever read all together. Each is keyed by its offset in the series, so the last key tells how large that has grown.

// A series is merged into one value once it has this many bytes, and is this many times its first value.
// So merging costs in proportion to what is written.
const (
	minMerged   = 32 << 10
	mergeGrowth = 4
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
	if n.Entries() > 0 {
		err = errors.Join(err, b.putChange(tablesPrefix(n.Thread, n.Session), tablesRowOf(n)))
	}
	return err
}

func (b buckets) putChange(prefix []byte, change tablesRow) error {
	end := 0
	if key, last := firstUnder(b.notes(), prefix, Range{Descending: true}); key != nil {
		end = int(numberIn(key)) + len(last)
	}
	if end >= minMerged {
		if _, first := firstUnder(b.notes(), prefix, Range{}); end >= mergeGrowth*len(first) {
			return b.mergeChanges(prefix, change)
		}
	}
	return putJSON(b.notes(), appendNumber(prefix, uint64(end)), change)
}

// mergeChanges takes in the latest too, since that often removes the large entry that has made the merge due.
func (b buckets) mergeChanges(prefix []byte, latest tablesRow) error {
	var all journal.Notes
	if err := b.readTables(prefix, &all); err != nil {
		return err
	}
	if err := latest.applyTo(&all); err != nil {
		return err
	}
	deleteUnder(b.notes(), prefix)
	return putJSON(b.notes(), appendNumber(prefix, 0), tablesRowOf(all))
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
