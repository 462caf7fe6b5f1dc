package persistence

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"
	"time"

	fastjson "github.com/segmentio/encoding/json"

	"github.com/reeve-runtime/reeve/actors/record"
)

const (
	// One call of Changes reads at most about this much, which is all that a slow client holds.
	changesBytes   = 256 << 10
	changesEntries = 1000

	pruneEvery = time.Minute
	// pruneEntries is how many one commit removes, so that pruning never holds up the writer for long.
	pruneEntries = 200
)

// ErrUnusable says that a cursor has been pruned from the log, or is from another history.
var ErrUnusable = errors.New("the cursor is not in the log")

// Cursor is a place in the log. The zero value is before its first change.
type Cursor struct {
	Epoch string
	Seq   uint64
}

// Logged is a change and its place in the log.
type Logged struct {
	Cursor Cursor
	Change record.Change
}

// entry is a change as the log holds it. Text is stored once, with its item, and referred to.
type entry struct {
	Epoch   string      `json:"epoch"` // first, for cursorAt
	At      time.Time   `json:"at"`
	State   loggedState `json:"state"`
	Pieces  []pieceRef  `json:"pieces,omitempty"`
	Deleted []string    `json:"deleted,omitempty"`
	Receipt string      `json:"receipt,omitempty"`
}

// stamp is the part of an entry that says where it stands, and is quicker to read.
type stamp struct {
	Epoch   string    `json:"epoch"`
	At      time.Time `json:"at"`
	Receipt string    `json:"receipt"`
}

type pieceRef struct {
	Thread string `json:"thread,omitempty"` // unless it is the top-level one
	Item   string `json:"item"`
	Offset int    `json:"offset"`
}

// loggedState has rows as they were stored, since encoding them is most of the cost of a large commit.
type loggedState struct {
	Threads   []json.RawMessage `json:"threads,omitempty"`
	Sessions  []json.RawMessage `json:"sessions,omitempty"`
	Runs      []json.RawMessage `json:"runs,omitempty"`
	Subagents []json.RawMessage `json:"subagents,omitempty"`
	Tasks     []json.RawMessage `json:"tasks,omitempty"`
	Requests  []json.RawMessage `json:"requests,omitempty"`
	Items     []json.RawMessage `json:"items,omitempty"`
}

func (s *loggedState) of(kind record.Kind) *[]json.RawMessage {
	switch kind {
	case record.KindThread:
		return &s.Threads
	case record.KindSession:
		return &s.Sessions
	case record.KindRun:
		return &s.Runs
	case record.KindSubagent:
		return &s.Subagents
	case record.KindTask:
		return &s.Tasks
	case record.KindRequest:
		return &s.Requests
	default:
		return &s.Items
	}
}

func (b buckets) appendToLog(family string, e entry) error {
	seq, err := b.log().NextSequence()
	if err != nil {
		return err
	}
	encoded, err := fastjson.Append(nil, e, fastjson.TrustRawMessage) // the standard library would parse each row again
	if err != nil {
		return err
	}
	return put(b.log(), append(appendNumber(nil, seq), family...), encoded)
}

// cursorAt reads no more of an entry, which may be large, than its first field.
func cursorAt(key, sealed []byte) (Cursor, error) {
	if key == nil {
		return Cursor{}, nil
	}
	encoded, err := unseal(sealed)
	tokens := fastjson.NewTokenizer(encoded)
	for tokens.Next() {
		if tokens.Delim == 0 && !tokens.IsKey {
			break
		}
	}
	return Cursor{Epoch: string(tokens.String()), Seq: binary.BigEndian.Uint64(key)}, err
}

func (b buckets) head() (Cursor, error) { return cursorAt(b.log().Cursor().Last()) }

// Changes returns the next changes after a cursor, and the cursor to go on from,
// which is the same one only at the end of the log. For one thread they are its own and
// those beneath it; for "" they are all threads', without items and text.
func (s *Store) Changes(thread string, after Cursor) (changes []Logged, next Cursor, err error) {
	changes, err = read(s, func(b buckets) (changes []Logged, _ error) {
		cursor := b.log().Cursor()
		key, sealed := cursor.Seek(appendNumber(nil, after.Seq))
		found, err := cursorAt(key, sealed)
		switch {
		case err != nil:
			return nil, err
		case after.Seq > 0 && found != after, after.Seq == 0 && found.Seq > 1:
			return nil, ErrUnusable
		case after.Seq > 0:
			key, sealed = cursor.Next()
		}
		next = after
		if key == nil {
			return nil, nil
		}
		of, err := b.scopeOf(thread)
		deleted := errors.Is(err, record.NotFound) // its family is then unknown, and all that is left of it is that news
		if err != nil && !deleted {
			return nil, err
		}
		var lastKey, lastSealed []byte
		for size, n := 0, 0; key != nil && size < changesBytes && n < changesEntries; n++ {
			if of == everything || deleted || string(key[numberSize:]) == of.top.FamilyID() {
				logged, err := b.logged(key, sealed, of)
				if err != nil {
					return nil, err
				}
				if !logged.Change.Empty() {
					changes = append(changes, logged)
				}
				size += len(sealed)
				for _, piece := range logged.Change.Text {
					size += len(piece.Text)
				}
			}
			lastKey = key
			lastSealed = sealed
			key, sealed = cursor.Next()
		}
		next, err = cursorAt(lastKey, lastSealed)
		return changes, err
	})
	return changes, next, err
}

// logged returns as much of an entry as is in a scope.
func (b buckets) logged(key, sealed []byte, of *scope) (Logged, error) {
	encoded, err := unseal(sealed)
	if err != nil {
		return Logged{}, err
	}
	var e entry
	if _, err := fastjson.Parse(encoded, &e, fastjson.DontCopyRawMessage); err != nil {
		return Logged{}, err
	}
	logged := Logged{Cursor: Cursor{Epoch: e.Epoch, Seq: binary.BigEndian.Uint64(key)}}
	change := &logged.Change
	if of == everything {
		e.State.Items = nil
		e.Pieces = nil
	}
	if of == everything || slices.ContainsFunc(e.Deleted, func(thread string) bool { return of.known[thread] }) {
		change.Deleted = e.Deleted
	}
	if err := e.State.addTo(&change.State, of); err != nil {
		return logged, err
	}
	for _, ref := range e.Pieces {
		thread := cmp.Or(ref.Thread, string(key[numberSize:]))
		if within, err := of.has(thread); err != nil {
			return logged, err
		} else if !within {
			continue
		}
		text, err := unseal(b.texts().Get(textKey(thread, ref.Item, ref.Offset)))
		if err != nil {
			return logged, err
		}
		change.Text = append(change.Text, record.Text{Item: ref.Item, Offset: ref.Offset, Text: string(text)})
	}
	return logged, nil
}

func (s *loggedState) addTo(state *record.State, of *scope) error {
	for _, kind := range record.Kinds() {
		for _, row := range *s.of(kind) {
			r, err := decodeRecord(kind, row)
			if err != nil {
				return err
			}
			within, err := of.has(r.Head().ThreadID())
			if err != nil {
				return err
			}
			if within {
				state.Add(r)
			}
		}
	}
	return nil
}

// forgetInLog empties a family's entries, and drops their idempotency keys. The entries stay, since cursors point at them.
func (b buckets) forgetInLog(family string) error {
	var keys [][]byte
	for key := range scan(b.log(), nil, Range{}) {
		if string(key[numberSize:]) == family {
			keys = append(keys, key)
		}
	}
	for _, key := range keys {
		var e stamp
		if err := unsealJSON(b.log().Get(key), &e); err != nil {
			return err
		}
		if err := errors.Join(b.receipts().Delete([]byte(e.Receipt)), putJSON(b.log(), key, entry{Epoch: e.Epoch, At: e.At})); err != nil {
			return err
		}
	}
	return nil
}

// prune removes expired changes, and their idempotency keys. It spares the
// last of them: after a long quiet, that is where every client's cursor is.
func (s *Store) prune(b buckets, now time.Time) error {
	if now.Before(s.nextPruning) {
		return nil
	}
	type doomed struct{ key, receipt []byte }
	var expired []doomed
	for key, sealed := range scan(b.log(), nil, Range{}) {
		var e stamp
		if err := unsealJSON(sealed, &e); err != nil {
			return err
		}
		if now.Sub(e.At) <= s.retention {
			s.nextPruning = now.Add(pruneEvery)
			break
		}
		expired = append(expired, doomed{key, []byte(e.Receipt)})
		if len(expired) > pruneEntries {
			break
		}
	}
	for _, d := range expired[:max(len(expired)-1, 0)] {
		if err := errors.Join(b.log().Delete(d.key), b.receipts().Delete(d.receipt)); err != nil {
			return err
		}
	}
	return nil
}
