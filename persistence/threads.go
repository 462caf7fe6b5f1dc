package persistence

import (
	"maps"
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
)

// This file finds threads at a cost that the old ones do not add to.

// LiveWork returns the threads that are live or have a live record, oldest first, and their live runs. Every other thread is idle.
func (s *Store) LiveWork() (record.State, error) {
	return read(s, func(b buckets) (live record.State, _ error) {
		threads := map[string][]byte{}
		var runs [][]byte
		for key, err := range indexed(b.live(), "", everything, Range{}) {
			if err == nil && threads[threadIn(key)] == nil {
				threads[threadIn(key)], err = b.keyOf(threadIn(key))
			}
			if err == nil && kindIn(key) == record.KindRun {
				runs = append(runs, key)
			}
			if err != nil {
				return live, err
			}
		}
		err := b.collect(&live, inOrder(slices.AppendSeq(runs, maps.Values(threads)), Range{}))
		return live, err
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
