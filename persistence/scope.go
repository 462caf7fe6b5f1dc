package persistence

import (
	"bytes"
	"errors"
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
)

// scope is a thread and all those beneath it, within one transaction.
type scope struct {
	buckets
	top   record.Thread
	known map[string]bool
}

// everything is the scope of all threads.
var everything *scope

// scopeOf returns a thread's scope, or everything for "". If there is no such thread, the error is record.NotFound.
func (b buckets) scopeOf(thread string) (*scope, error) {
	if thread == "" {
		return everything, nil
	}
	top, err := b.thread(thread)
	return &scope{buckets: b, top: top, known: map[string]bool{thread: true, "": false}}, err
}

// unlessMissing is for a read of a thread that has just been deleted, which finds nothing.
func unlessMissing(err error) error {
	if errors.Is(err, record.NotFound) {
		return nil
	}
	return err
}

func (b buckets) thread(id string) (record.Thread, error) {
	key, err := b.keyOf(id)
	if err != nil {
		return record.Thread{}, err
	}
	r, err := b.preview(key)
	t, _ := r.(record.Thread)
	return t, err
}

func (s *scope) has(thread string) (bool, error) {
	if s == everything {
		return true, nil
	}
	if within, known := s.known[thread]; known {
		return within, nil
	}
	t, err := s.thread(thread)
	if err == nil {
		s.known[thread], err = s.has(t.Parent)
	}
	return s.known[thread], err
}

// all yields the records of one kind in every thread of the scope, in the order of a Range.
func (s *scope) all(kind record.Kind, r Range) keys {
	return func(yield func([]byte, error) bool) {
		threads := []string{s.top.ID}
		for key, err := range indexed(s.order(), kinPrefix(s.top.FamilyID()), s, Range{}) {
			if err != nil {
				yield(nil, err)
				return
			}
			threads = append(threads, threadIn(key))
		}
		var found [][]byte
		for _, thread := range slices.Compact(threads) {
			for key := range scan(s.records(), kindPrefix(thread, kind), r) {
				found = append(found, key)
			}
		}
		inOrder(found, r)(yield)
	}
}

// liveIn yields the live records of one kind, or of any for "", in the order of a Range.
// Within a family, it costs the same however many others there are.
func (b buckets) liveIn(of *scope, kind record.Kind, r Range) keys {
	if of != everything {
		return indexed(b.live(), kindPrefix(of.top.FamilyID(), kind), of, r)
	}
	return func(yield func([]byte, error) bool) {
		var found [][]byte
		for key, err := range indexed(b.live(), "", everything, Range{}) {
			if err != nil {
				yield(nil, err)
				return
			}
			if kind == "" || kindIn(key) == kind {
				found = append(found, key)
			}
		}
		inOrder(found, r)(yield)
	}
}

// inOrder yields those of some keys that a Range takes.
func inOrder(found [][]byte, r Range) keys {
	slices.SortFunc(found, byCreation)
	if r.Descending {
		slices.Reverse(found)
	}
	return func(yield func([]byte, error) bool) {
		for _, key := range found {
			taken := r.After == 0 || r.Descending && numberIn(key) < r.After || !r.Descending && numberIn(key) > r.After
			if taken && !yield(key, nil) {
				return
			}
		}
	}
}

func byCreation(a, b []byte) int { return bytes.Compare(indexKey(a), indexKey(b)) }

// Within reports whether a thread is another, or is beneath it.
func (s *Store) Within(thread, above string) (bool, error) {
	return read(s, func(b buckets) (bool, error) {
		of, err := b.scopeOf(above)
		if err != nil {
			return false, err
		}
		return of.has(thread)
	})
}

// ThreadsWithin returns the ids of a thread and those beneath it, or none for "".
func (s *Store) ThreadsWithin(above string) (map[string]bool, error) {
	return read(s, func(b buckets) (map[string]bool, error) {
		of, err := b.scopeOf(above)
		if err != nil || of == everything {
			return nil, err
		}
		within := map[string]bool{}
		for key, err := range of.all(record.KindThread, Range{}) {
			if err != nil {
				return nil, err
			}
			within[threadIn(key)] = true
		}
		return within, nil
	})
}
