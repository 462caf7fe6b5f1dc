package persistence

import (
	"bytes"
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
)

// recent is how many of its latest records of each kind a snapshot has, beside the live
// ones: for the thread that it is of, and for each one beneath that it shows.
var recent = map[record.Kind]struct{ own, beneath int }{
	record.KindThread:   {1, 1},
	record.KindSession:  {3, 1},
	record.KindRun:      {10, 3},
	record.KindSubagent: {20, 5},
	record.KindTask:     {20, 5},
	record.KindRequest:  {10, 3},
	record.KindItem:     {40, 0},
}

// Snapshot returns what a client starts from, and where the log then stood. For one
// thread that is all that is live in and beneath it, and recent history. For "" it
// is the threads that are not archived, and all that is live but items.
func (s *Store) Snapshot(thread string) (state record.State, at Cursor, err error) {
	state, err = read(s, func(b buckets) (state record.State, err error) {
		at = b.head()
		of, err := b.scopeOf(thread)
		if err != nil {
			return state, unlessMissing(err)
		}
		shown, err := b.shown(of)
		if err != nil {
			return state, err
		}
		slices.SortFunc(shown, byCreation)
		for _, key := range slices.CompactFunc(shown, bytes.Equal) {
			r, err := b.preview(key)
			if err != nil {
				return state, err
			}
			if t, _ := r.(record.Thread); !t.Archived || of != everything {
				state.Add(r)
			}
		}
		return state, nil
	})
	return state, at, err
}

// shown returns the keys of a snapshot's records, in any order and perhaps repeated.
func (b buckets) shown(of *scope) (shown [][]byte, _ error) {
	sources := []keys{b.liveIn(of, "", Range{})}
	if of == everything {
		sources = append(sources, indexed(b.current(), record.KindThread, of, Range{}))
	}
	for _, source := range sources {
		for key, err := range source {
			if err != nil {
				return nil, err
			}
			if of != everything || kindIn(key) != record.KindItem {
				shown = append(shown, key)
			}
		}
	}
	if of == everything {
		return shown, nil
	}

	// Every thread that a shown record names is shown too, so that the tree has no gaps.
	shown = append(shown, b.history(of.top.ID, true)...)
	added := map[string]bool{of.top.ID: true, of.top.Parent: true}
	for i := 0; i < len(shown); i++ {
		named, err := b.threadNamedBy(shown[i])
		if err != nil {
			return nil, err
		}
		for _, thread := range []string{threadIn(shown[i]), named} {
			if thread != "" && !added[thread] {
				shown = append(shown, b.history(thread, false)...)
				added[thread] = true
			}
		}
	}
	return shown, nil
}

// threadNamedBy returns a thread's parent, or a task's child.
func (b buckets) threadNamedBy(key []byte) (string, error) {
	if kind := kindIn(key); kind != record.KindThread && kind != record.KindTask {
		return "", nil
	}
	r, err := b.preview(key)
	thread, _ := r.(record.Thread)
	task, _ := r.(record.Task)
	return thread.Parent + task.ChildThread, err
}

func (b buckets) history(thread string, own bool) (keys [][]byte) {
	for kind, counts := range recent {
		left := counts.beneath
		if own {
			left = counts.own
		}
		for key := range scan(b.records(), kindPrefix(thread, kind), Range{Descending: true}) {
			left--
			if left < 0 {
				break
			}
			keys = append(keys, key)
		}
	}
	return keys
}
