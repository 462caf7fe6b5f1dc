package ledger

import (
	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/provider"
)

// notes are all that is known of a session beside the records. They are stored with each
// commit that changes them, so that the next daemon can carry on from any.
type notes struct {
	journal.Progress
	stored journal.Progress

	refs    table[string, journal.Ref]
	fences  table[provider.Speaker, journal.Fence]
	folded  table[string, string]
	grants  table[string, bool]
	outbox  table[uint64, journal.Outgoing]
	carried table[string, bool]
}

func (n *notes) load(stored journal.Notes) {
	n.Progress = *stored.Progress
	n.stored = *stored.Progress
	n.refs.entries = stored.Refs
	n.fences.entries = stored.Fences
	n.folded.entries = stored.Folded
	n.grants.entries = stored.Grants
	n.outbox.entries = stored.Outbox
	n.carried.entries = stored.Carried
}

// commitNotes puts in the commit whatever has changed in the notes of the thread's open session.
func (tx *tx) commitNotes() {
	s := tx.thread.openSession()
	if s == nil {
		return
	}
	s.Turn = ""
	if s.turn != nil {
		s.Turn = s.turn.ID
	}
	changes := journal.Notes{
		Thread: s.Thread, Session: s.ID,
		Refs: s.refs.takeChanges(), Fences: s.fences.takeChanges(), Folded: s.folded.takeChanges(),
		Grants: s.grants.takeChanges(), Outbox: s.outbox.takeChanges(), Carried: s.carried.takeChanges(),
	}
	if s.Progress != s.stored {
		s.stored = s.Progress
		changes.Progress = new(s.Progress)
	}
	if changes.Progress != nil || changes.Entries() > 0 {
		tx.commit.Notes = append(tx.commit.Notes, changes)
	}
}

// table is a map that knows what has changed in it. Commits share its values, which are therefore never changed in place.
type table[K comparable, V any] struct{ entries, changes journal.Table[K, V] }

func (t *table[K, V]) get(key K) *V { return t.entries[key] }

func (t *table[K, V]) len() int { return len(t.entries) }

func (t *table[K, V]) put(key K, value V) {
	t.entries.Put(key, &value)
	t.changes.Put(key, &value)
}

func (t *table[K, V]) remove(key K) {
	if t.entries[key] != nil {
		delete(t.entries, key)
		t.changes.Put(key, nil)
	}
}

func (t *table[K, V]) clear() {
	for key := range t.entries {
		t.remove(key)
	}
}

func (t *table[K, V]) takeChanges() journal.Table[K, V] {
	changes := t.changes
	t.changes = nil
	return changes
}
