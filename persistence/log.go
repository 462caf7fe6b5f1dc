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
	changesBytes   = 128 << 10
	changesEntries = 1000

	// damagedEpoch stands for that of an entry which cannot be read, so that a client can still go on from it.
	damagedEpoch = "damaged"
)

// ErrUnusable says that a cursor has been pruned from the log, is from another history, or leads to a change that is damaged.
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

func (s *loggedState) size() (size int) {
	for _, kind := range record.Kinds() {
		for _, row := range *s.of(kind) {
			size += len(row) + len(",")
		}
	}
	return size
}

// bareEntrySize is enough for most entries, without their rows.
const bareEntrySize = 256

func (b buckets) appendToLog(family string, e entry) error {
	sealed, err := sealLarge(e, e.State.size()+bareEntrySize, 0) // its rows are escaped already
	if err != nil {
		return err
	}
	seq := b.log().NextSequence()
	return b.log().Put(append(appendNumber(nil, seq), family...), sealed)
}

func familyIn(key []byte) string { return string(key[numberSize:]) }

// cursorAt decodes no more of an entry, which may be large, than its first field.
func cursorAt(key, sealed []byte) Cursor {
	at := Cursor{Epoch: damagedEpoch, Seq: binary.BigEndian.Uint64(key)}
	encoded, _ := unseal(sealed) // a damaged one has no tokens
	for tokens := fastjson.NewTokenizer(encoded); tokens.Next(); {
		if tokens.Delim == 0 && !tokens.IsKey {
			at.Epoch = string(tokens.String())
			break
		}
	}
	return at
}

func (b buckets) head() Cursor {
	if key, sealed := firstUnder(b.log(), nil, Range{Descending: true}); key != nil {
		return cursorAt(key, sealed)
	}
	return Cursor{}
}

// isInLog reports whether the log has all that follows a cursor.
func (b buckets) isInLog(at Cursor) bool {
	for key, sealed := range b.log().From(appendNumber(nil, at.Seq)) {
		found := cursorAt(key, sealed)
		return found == at || at.Seq == 0 && found.Seq == 1
	}
	return at.Seq == 0
}

// Changes returns the next changes after a cursor, and the cursor to go on from,
// which is the same one only at the end of the log. For one thread they are its own and
// those beneath it; for "" they are all threads', without items and text.
func (s *Store) Changes(thread string, after Cursor) (changes []Logged, next Cursor, err error) {
	changes, err = read(s, func(b buckets) (changes []Logged, err error) {
		changes, next, err = b.changes(thread, after)
		return changes, err
	})
	if errors.Is(err, ErrDamaged) {
		err = errors.Join(ErrUnusable, err) // a snapshot needs no log
	}
	return changes, next, err
}

func (b buckets) changes(thread string, after Cursor) (changes []Logged, next Cursor, _ error) {
	if !b.isInLog(after) {
		return nil, after, ErrUnusable
	}
	if b.log().Sequence() == after.Seq {
		return nil, after, nil
	}
	of, err := b.scopeOf(thread)
	deleted := errors.Is(err, record.NotFound) // its family is then unknown, and all that is left of it is that news
	if err != nil && !deleted {
		return nil, after, err
	}
	var lastKey, lastSealed []byte
	size := 0
	entries := 0
	for key, sealed := range b.log().From(appendNumber(nil, after.Seq+1)) {
		if size >= changesBytes || entries == changesEntries {
			break
		}
		entries++
		lastKey, lastSealed = key, sealed
		if of != everything && !deleted && familyIn(key) != of.top.FamilyID() {
			continue
		}
		logged, err := b.logged(key, sealed, of)
		if err != nil {
			return nil, after, err
		}
		if !logged.Change.Empty() {
			changes = append(changes, logged)
		}
		size += len(sealed)
		for _, piece := range logged.Change.Text {
			size += len(piece.Text)
		}
	}
	if lastKey == nil {
		return nil, after, nil
	}
	return changes, cursorAt(lastKey, lastSealed), nil
}

func decodeEntry(sealed []byte) (e entry, _ error) {
	encoded, err := unseal(sealed)
	if err != nil {
		return e, err
	}
	_, err = fastjson.Parse(encoded, &e, fastjson.DontCopyRawMessage)
	return e, err
}

// isOfDeletedFamily reports whether an entry is of a family that has been deleted.
func (b buckets) isOfDeletedFamily(key []byte) bool {
	return familyIn(key) != "" && b.isGone(familyIn(key))
}

// emptied is what is left of such an entry. It stays, since cursors point at it.
func (e entry) emptied() entry {
	return entry{Epoch: e.Epoch, At: e.At, Deleted: e.Deleted, Receipt: e.Receipt}
}

// entryToKeep returns an entry as a copy of the store is to have it.
func (b buckets) entryToKeep(key, sealed []byte) []byte {
	if !b.isOfDeletedFamily(key) {
		return sealed
	}
	e, _ := decodeEntry(sealed)       // of a damaged one, nothing is kept
	sealed, _ = sealJSON(e.emptied()) // it has only strings, and a time that was JSON
	return sealed
}

// logged returns as much of an entry as is in a scope.
func (b buckets) logged(key, sealed []byte, of *scope) (Logged, error) {
	e, err := decodeEntry(sealed)
	if err != nil {
		return Logged{}, err
	}
	if b.isOfDeletedFamily(key) {
		e = e.emptied()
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
		thread := cmp.Or(ref.Thread, familyIn(key))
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
