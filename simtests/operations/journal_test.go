//go:build live && linux

package operations

import (
	"fmt"
	"maps"
	"sync"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// journal holds all that a daemon has told its clients, and fails the test if the daemon goes back on it.
type journal struct {
	t     testing.TB
	mu    sync.Mutex
	facts map[fact]string
	shown map[string]int // how many bytes of each item
}

// fact names a part of a record that never changes once it is there.
type fact struct{ id, part string }

func newJournal(tb testing.TB) *journal {
	return &journal{t: tb, facts: map[fact]string{}, shown: map[string]int{}}
}

func factsOf(r record.Record) map[fact]string {
	h := r.Head()
	facts := map[fact]string{{h.ID, "creation"}: h.CreatedAt.String()}
	if !h.IsClosed() {
		return facts
	}
	facts[fact{h.ID, "outcome"}] = fmt.Sprint(h.Status, " ", h.Cause, " ", h.ClosedAt)
	switch r := r.(type) {
	case record.Run:
		facts[fact{h.ID, "result"}] = r.Result
	case record.Request:
		facts[fact{h.ID, "decision"}] = string(r.Decision)
	case record.Task:
		facts[fact{h.ID, "result"}] = r.Result
		if r.Delivery != record.Owed {
			facts[fact{h.ID, "delivery"}] = string(r.Delivery) + " " + r.DeliveredTo
		}
	}
	return facts
}

func (j *journal) note(r record.Record) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for f, is := range factsOf(r) {
		if was, known := j.facts[f]; known && was != is {
			j.t.Errorf("the %s of %s was %q, and now is %q", f.part, f.id, was, is)
		}
		j.facts[f] = is
	}
}

func (j *journal) noteText(change record.Change) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, item := range change.Items {
		j.shown[item.ID] = max(j.shown[item.ID], item.Size)
	}
	for _, piece := range change.Text {
		j.shown[piece.Item] = max(j.shown[piece.Item], piece.Offset+len(piece.Text))
	}
}

// expectKept reads every record again, and returns how many there are. Nothing else may be using the journal.
func (j *journal) expectKept(d *rig.Daemon) (records int) {
	kept := map[fact]string{}
	for f := range j.facts {
		if f.part != "creation" {
			continue
		}
		r, err := d.Get(d.Context(), f.id)
		records++
		if err != nil {
			j.t.Fatalf("%s was acknowledged, and now: %v", f.id, err)
		}
		if item, _ := r.(record.Item); item.Size < j.shown[f.id] {
			j.t.Errorf("%d bytes were shown of %+v", j.shown[f.id], item)
		}
		maps.Copy(kept, factsOf(r))
	}
	for f, was := range j.facts {
		if is, there := kept[f]; !there || is != was {
			j.t.Errorf("the %s of %s was acknowledged as %q, and is stored as %q", f.part, f.id, was, is)
		}
	}
	return records
}
