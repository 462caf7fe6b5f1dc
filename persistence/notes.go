package persistence

import (
	"crypto/sha256"
	"errors"
	"slices"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence/internal/kv"
)

// hashed is for a provider's text, which may be longer than a key can be.
func hashed(text string) string {
	sum := sha256.Sum256([]byte(text))
	return string(sum[:16])
}

// noteWriter stores the changes to one session's notes.
type noteWriter struct {
	notes  *kv.Table
	prefix []byte
	err    error
}

// putChanges names each row within its session, and removes one that is nil.
func putChanges[K comparable, V any](w *noteWriter, table journal.Table[K, V], nameOf func(K) string, rowOf func(K, V) noteRow) {
	for key, value := range table {
		if value == nil {
			w.notes.Delete(w.keyOf(nameOf(key)))
		} else {
			w.put(nameOf(key), rowOf(key, *value))
		}
	}
}

// keyOf returns what lasts only until the next call.
func (w *noteWriter) keyOf(name string) []byte { return append(w.prefix, name...) }

func (w *noteWriter) put(name string, row noteRow) {
	w.err = errors.Join(w.err, putJSON(w.notes, w.keyOf(name), &row))
}

func (b buckets) putNotes(n journal.Notes) error {
	const longestName = 64
	w := &noteWriter{notes: b.notes(), prefix: slices.Grow(notesPrefix(n.Thread, n.Session), longestName)}
	if n.Progress != nil {
		w.put("progress", noteRow{Progress: progressRowOf(*n.Progress)})
	}
	putChanges(w, n.Refs, func(id string) string { return "ref/" + id }, func(id string, ref journal.Ref) noteRow {
		return noteRow{Ref: refRowOf(id, ref)}
	})
	putChanges(w, n.Fences, func(of provider.Speaker) string { return "fence/" + of.Run + "/" + hashed(of.Subagent) },
		func(of provider.Speaker, f journal.Fence) noteRow {
			return noteRow{Fence: &fenceRow{Run: of.Run, Subagent: of.Subagent, Node: f.Node, Cause: f.Cause, Unconfirmed: f.Unconfirmed}}
		})
	putChanges(w, n.Folded, func(turn string) string { return "folded/" + turn }, func(turn, into string) noteRow {
		return noteRow{Folded: &foldedRow{Turn: turn, Into: into}}
	})
	putChanges(w, n.Grants, func(scope string) string { return "grant/" + hashed(scope) }, func(scope string, _ bool) noteRow {
		return noteRow{Grant: &scope}
	})
	putChanges(w, n.Outbox, func(number uint64) string { return string(appendNumber([]byte("command/"), number)) },
		func(_ uint64, out journal.Outgoing) noteRow { return noteRow{Command: commandRowOf(out)} })
	putChanges(w, n.Carried, func(task string) string { return "carried/" + task }, func(task string, _ bool) noteRow {
		return noteRow{Carried: &task}
	})
	return w.err
}

// notesOf gives no Progress for a session that format 1 left open.
func (b buckets) notesOf(session record.Session) (journal.Notes, error) {
	n := journal.Notes{Thread: session.Thread, Session: session.ID}
	for _, sealed := range scan(b.notes(), notesPrefix(session.Thread, session.ID), Range{}) {
		var row noteRow
		if err := unsealJSON(sealed, &row); err != nil {
			return n, err
		}
		if err := row.addTo(&n); err != nil {
			return n, err
		}
	}
	return n, nil
}

func (r noteRow) addTo(n *journal.Notes) error {
	switch {
	case r.Progress != nil:
		n.Progress = r.Progress.progress()
	case r.Ref != nil:
		n.Refs.Put(r.Ref.ID, r.Ref.ref())
	case r.Fence != nil:
		f := r.Fence
		n.Fences.Put(provider.Speaker{Run: f.Run, Subagent: f.Subagent}, &journal.Fence{Node: f.Node, Cause: f.Cause, Unconfirmed: f.Unconfirmed})
	case r.Folded != nil:
		n.Folded.Put(r.Folded.Turn, &r.Folded.Into)
	case r.Grant != nil:
		n.Grants.Put(*r.Grant, new(true))
	case r.Carried != nil:
		n.Carried.Put(*r.Carried, new(true))
	case r.Command != nil:
		out, err := r.Command.outgoing()
		n.Outbox.Put(r.Command.Number, out)
		return err
	}
	return nil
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
