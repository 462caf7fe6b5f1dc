package persistence

import (
	"bytes"
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
)

// recent is how many of a thread's latest records of each kind its snapshot has, beside the live ones.
var recent = map[record.Kind]int{
	record.KindThread:   1,
	record.KindSession:  3,
	record.KindRun:      10,
	record.KindSubagent: 20,
	record.KindRequest:  10,
	record.KindItem:     40,
}

// Snapshot returns what a client starts from, and where the log then stood. For
// one thread that is all that is live in it, and its recent history. For "" it
// is the threads that are not archived, and all that is live but items.
func (s *Store) Snapshot(thread string) (state record.State, at Cursor, err error) {
	state, err = read(s, func(b buckets) (state record.State, err error) {
		if at, err = b.head(); err != nil {
			return state, err
		}
		for _, kind := range record.Kinds() {
			shown, err := b.shown(thread, kind)
			if err != nil {
				return state, err
			}
			for _, key := range shown {
				r, err := b.preview(key)
				if err != nil {
					return state, err
				}
				if t, isThread := r.(record.Thread); !isThread || !t.Archived || thread != "" {
					state.Add(r)
				}
			}
		}
		return state, nil
	})
	return state, at, err
}

// shown returns the keys of a snapshot's records of one kind, in order of creation.
func (b buckets) shown(thread string, kind record.Kind) (shown [][]byte, _ error) {
	index := b.live
	switch {
	case thread != "":
		for key := range scan(b.records, kindPrefix(thread, kind), Range{Descending: true}) {
			if shown = append(shown, key); len(shown) == recent[kind] {
				break
			}
		}
	case kind == record.KindItem:
		return nil, nil
	case kind == record.KindThread:
		index = b.order
	}
	for key, err := range indexed(index, kind, thread, Range{}) {
		if err != nil {
			return nil, err
		}
		shown = append(shown, key)
	}
	slices.SortFunc(shown, func(a, b []byte) int { return bytes.Compare(indexKey(a), indexKey(b)) })
	return slices.CompactFunc(shown, bytes.Equal), nil
}
