package client

import (
	"cmp"
	"maps"
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
)

// viewHistory is how many records of each kind a View keeps once they are over.
const viewHistory = 1000

// View is what a client knows: the stream's events, applied. Nothing else adds
// or removes a record, so there is no order to get wrong. The zero value is empty.
//
// It has all that is live, all that the latest event brought, and the last 1,000 of each kind to have closed or been archived.
type View struct {
	records map[string]record.Record
	history map[record.Kind][]string // oldest first
	lastID  string
	live    bool
}

// Apply takes the next event.
func (v *View) Apply(event record.Event) {
	if event.Type == record.EventSnapshot || v.records == nil {
		v.records = map[string]record.Record{}
		v.history = map[record.Kind][]string{}
	}
	v.forgetOldest()
	if event.Type != record.EventChange {
		v.live = event.Type == record.EventLive
	}
	v.lastID = cmp.Or(event.ID, v.lastID)
	for r := range event.Change.All() {
		id := r.Head().ID
		if before := v.records[id]; isOver(r) && (before == nil || !isOver(before)) {
			v.history[record.KindOf(id)] = append(v.history[record.KindOf(id)], id)
		}
		v.records[id] = r
	}
	for _, piece := range event.Change.Text {
		// An item that came with this change already has the piece.
		if item, known := v.records[piece.Item].(record.Item); known && piece.Offset == item.Size {
			item.Append(piece.Text)
			v.records[item.ID] = item
		}
	}
	for _, thread := range event.Change.Deleted {
		maps.DeleteFunc(v.records, func(_ string, r record.Record) bool { return r.Head().ThreadID() == thread })
	}
}

func isOver(r record.Record) bool {
	if thread, isThread := r.(record.Thread); isThread {
		return thread.Archived
	}
	return !r.Live()
}

func (v *View) forgetOldest() {
	for kind, ids := range v.history {
		excess := max(len(ids)-viewHistory, 0)
		for _, id := range ids[:excess] {
			if r := v.records[id]; r != nil && isOver(r) { // a thread can come back
				delete(v.records, id)
			}
		}
		v.history[kind] = ids[excess:]
	}
}

// Disconnected notes that the link is lost. The records stay, but may be out of date until the next live event.
func (v *View) Disconnected() { v.live = false }

// Live reports whether the view is up to date.
func (v *View) Live() bool { return v.live }

// LastID is the id to resume the stream from.
func (v *View) LastID() string { return v.lastID }

// Get returns the record that has this id, or nil.
func (v *View) Get(id string) record.Record { return v.records[id] }

// State returns every record.
func (v *View) State() (state record.State) {
	for _, r := range slices.SortedFunc(maps.Values(v.records), func(a, b record.Record) int {
		return cmp.Or(a.Head().CreatedAt.Compare(b.Head().CreatedAt), cmp.Compare(a.Head().ID, b.Head().ID))
	}) {
		state.Add(r)
	}
	return state
}
