package persistence

import (
	"maps"
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
)

// This file finds threads at a cost that the old ones do not add to.

// LiveThreads returns those that are live or have a live record, oldest first. Every other is idle.
func (s *Store) LiveThreads() ([]record.Thread, error) {
	return read(s, func(b buckets) ([]record.Thread, error) {
		found := map[string][]byte{}
		for key, err := range indexed(b.live(), "", everything, Range{}) {
			if err == nil && found[threadIn(key)] == nil {
				found[threadIn(key)], err = b.keyOf(threadIn(key))
			}
			if err != nil {
				return nil, err
			}
		}
		var live record.State
		err := b.collect(&live, inOrder(slices.Collect(maps.Values(found)), Range{}))
		return live.Threads, err
	})
}

// ThreadsAfter visits those that were made after a place in their list, or all for zero. It returns the place to go on from.
// The visitor must not use the store.
func (s *Store) ThreadsAfter(after uint64, visit func(record.Thread)) (uint64, error) {
	return read(s, func(b buckets) (uint64, error) {
		for key, err := range indexed(b.order(), record.KindThread, everything, Range{After: after}) {
			if err != nil {
				return after, err
			}
			thread, err := b.preview(key)
			if err != nil {
				return after, err
			}
			visit(thread.(record.Thread))
			after = numberIn(key)
		}
		return after, nil
	})
}
