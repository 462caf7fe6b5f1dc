package persistence

import (
	"crypto/sha256"
	"errors"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// noteChanges are rows by their names within a session. A nil one is to be removed.
type noteChanges map[string]*noteRow

func addChanges[K comparable, V any](to noteChanges, table journal.Table[K, V], nameOf func(K) string, rowOf func(K, V) noteRow) {
	for key, value := range table {
		var row *noteRow
		if value != nil {
			row = new(rowOf(key, *value))
		}
		to[nameOf(key)] = row
	}
}

// hashed is for a provider's text, which may be longer than a key can be.
func hashed(text string) string {
	sum := sha256.Sum256([]byte(text))
	return string(sum[:16])
}

func changesIn(n journal.Notes) noteChanges {
	changes := noteChanges{}
	if n.Progress != nil {
		changes["progress"] = &noteRow{Progress: progressRowOf(*n.Progress)}
	}
	addChanges(changes, n.Refs, func(id string) string { return "ref/" + id }, func(id string, ref journal.Ref) noteRow {
		return noteRow{Ref: refRowOf(id, ref)}
	})
	addChanges(changes, n.Fences, func(of provider.Speaker) string { return "fence/" + of.Run + "/" + hashed(of.Subagent) },
		func(of provider.Speaker, f journal.Fence) noteRow {
			return noteRow{Fence: &fenceRow{Run: of.Run, Subagent: of.Subagent, Node: f.Node, Cause: f.Cause, Unconfirmed: f.Unconfirmed}}
		})
	addChanges(changes, n.Folded, func(turn string) string { return "folded/" + turn }, func(turn, into string) noteRow {
		return noteRow{Folded: &foldedRow{Turn: turn, Into: into}}
	})
	addChanges(changes, n.Grants, func(scope string) string { return "grant/" + hashed(scope) }, func(scope string, _ bool) noteRow {
		return noteRow{Grant: &scope}
	})
	addChanges(changes, n.Outbox, func(number uint64) string { return string(appendNumber([]byte("command/"), number)) },
		func(_ uint64, out journal.Outgoing) noteRow { return noteRow{Command: commandRowOf(out)} })
	addChanges(changes, n.Carried, func(task string) string { return "carried/" + task }, func(task string, _ bool) noteRow {
		return noteRow{Carried: &task}
	})
	return changes
}

func (b buckets) putNotes(n journal.Notes) (err error) {
	for name, row := range changesIn(n) {
		key := append(notesPrefix(n.Thread, n.Session), name...)
		if row == nil {
			b.notes().Delete(key)
		} else {
			err = errors.Join(err, putJSON(b.notes(), key, row))
		}
	}
	return err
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
