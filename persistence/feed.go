package persistence

import (
	"errors"
	"strconv"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
)

// Log is what a Feed reads. A Store is one.
type Log interface {
	Snapshot(thread string) (record.State, Cursor, error)
	Changes(thread string, after Cursor) ([]Logged, Cursor, error)
}

// Feed is one client's event stream: a snapshot or exactly the changes missed,
// then live, then every change. It is only a cursor, so a client that stalls
// costs nothing and loses nothing, and catching up is no different from keeping up.
type Feed struct {
	log    Log
	thread string
	cursor Cursor
	placed bool // the cursor is worth trying
	live   bool
}

// NewFeed returns the stream of one thread, or of all for "", that follows the
// event with lastID. If that is of no use, the stream starts with a snapshot.
func NewFeed(log Log, thread, lastID string) *Feed {
	epoch, number, _ := strings.Cut(lastID, "-")
	seq, err := strconv.ParseUint(number, 10, 64)
	return &Feed{log: log, thread: thread, cursor: Cursor{Epoch: epoch, Seq: seq}, placed: err == nil}
}

func (c Cursor) String() string { return c.Epoch + "-" + strconv.FormatUint(c.Seq, 10) }

// Next returns the next events, or none if the client has everything.
func (f *Feed) Next() ([]record.Event, error) {
	for f.placed {
		changes, next, err := f.log.Changes(f.thread, f.cursor)
		switch {
		case errors.Is(err, ErrUnusable):
			return f.snapshot()
		case err != nil:
			return nil, err
		case next == f.cursor && f.live:
			return nil, nil
		case next == f.cursor:
			f.live = true
			return []record.Event{{Type: record.EventLive}}, nil
		}
		f.cursor = next
		events := make([]record.Event, len(changes))
		for i, c := range changes {
			events[i] = record.Event{Type: record.EventChange, ID: c.Cursor.String(), Change: c.Change}
		}
		if len(events) > 0 {
			return events, nil
		}
	}
	return f.snapshot()
}

func (f *Feed) snapshot() ([]record.Event, error) {
	state, at, err := f.log.Snapshot(f.thread)
	if err != nil {
		return nil, err
	}
	f.cursor = at
	f.placed = true
	f.live = true
	return []record.Event{
		{Type: record.EventSnapshot, ID: at.String(), Change: record.Change{State: state}},
		{Type: record.EventLive},
	}, nil
}
