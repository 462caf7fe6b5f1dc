package lookup

import (
	"cmp"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// ThreadIn returns a state's thread, or one that has only the id.
func ThreadIn(state record.State, id string) record.Thread {
	if i := slices.IndexFunc(state.Threads, func(t record.Thread) bool { return t.ID == id }); i >= 0 {
		return state.Threads[i]
	}
	return record.Thread{Header: record.Header{ID: id}}
}

// ViewOf returns a state's records by their ids.
func ViewOf(state record.State) *client.View {
	view := new(client.View)
	view.Apply(record.Event{Type: record.EventSnapshot, Change: record.Change{State: state}})
	return view
}

// IsLive is for what a view gives, which is nil for a record that a snapshot has left out.
func IsLive(r record.Record) bool { return r != nil && r.Live() }

// Offers reports whether the daemon would take an action on a thread.
func Offers(t record.Thread, action record.Action) bool { return slices.Contains(t.Actions, action) }

// RunsByThread parts a state's runs, so that a look at each thread's need not go through all.
func RunsByThread(state record.State) map[string]record.State {
	parts := map[string]record.State{}
	for _, run := range state.Runs {
		parts[run.Thread] = record.State{Runs: append(parts[run.Thread].Runs, run)}
	}
	return parts
}

// LastUsed is when a thread's last run closed, or else when it was made.
func LastUsed(t record.Thread) time.Time { return cmp.Or(t.LastRun.ClosedAt, t.CreatedAt).UTC() }
