package persistence

import (
	"bytes"
	"errors"
	"iter"
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence/internal/kv"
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

// keys are keys in the records bucket.
type keys = iter.Seq2[[]byte, error]

// indexed yields what an index has under a prefix, such as a kind, of the threads in a scope.
func indexed[Prefix ~string | []byte](index *kv.Table, prefix Prefix, of *scope, r Range) keys {
	return func(yield func([]byte, error) bool) {
		for _, sealed := range scan(index, []byte(prefix), r) {
			key, err := unseal(sealed)
			wanted := true
			if err == nil {
				wanted, err = of.has(threadIn(key))
			}
			if (wanted || err != nil) && !yield(key, err) {
				return
			}
		}
	}
}

// owned yields a thread's records of one kind.
func (b buckets) owned(thread string, kind record.Kind, r Range) keys {
	return func(yield func([]byte, error) bool) {
		if b.awaitsPurge(thread) {
			return
		}
		for key := range scan(b.records(), kindPrefix(thread, kind), r) {
			if !yield(key, nil) {
				return
			}
		}
	}
}

// threadsIn yields those of a scope, oldest first.
func (b buckets) threadsIn(of *scope) keys {
	if of == everything {
		return indexed(b.order(), record.KindThread, everything, Range{})
	}
	return func(yield func([]byte, error) bool) {
		if of.top.Family == "" && !yield(b.keyOf(of.top.ID)) {
			return
		}
		indexed(b.order(), kinPrefix(of.top.FamilyID()), of, Range{})(yield)
	}
}

// allIn yields the records of one kind in every thread of a scope, in the order of a Range. It costs a seek in each thread.
func (b buckets) allIn(of *scope, kind record.Kind, r Range) keys {
	return func(yield func([]byte, error) bool) {
		var heads [][]byte // the next key of each thread, with the next of all last
		sooner := func(x, y []byte) int {
			if r.Descending {
				return byCreation(x, y)
			}
			return byCreation(y, x)
		}
		for thread, err := range b.threadsIn(of) {
			if err != nil {
				yield(nil, err)
				return
			}
			if key := b.firstOwned(threadIn(thread), kind, r); key != nil {
				heads = append(heads, key)
			}
		}
		slices.SortFunc(heads, sooner)
		for len(heads) > 0 && yield(heads[len(heads)-1], nil) {
			last := heads[len(heads)-1]
			heads = heads[:len(heads)-1]
			if key := b.firstOwned(threadIn(last), kind, Range{After: numberIn(last), Descending: r.Descending}); key != nil {
				place, _ := slices.BinarySearchFunc(heads, key, sooner)
				heads = slices.Insert(heads, place, key)
			}
		}
	}
}

func (b buckets) firstOwned(thread string, kind record.Kind, r Range) []byte {
	key, _ := firstUnder(b.records(), kindPrefix(thread, kind), r)
	return key
}

// liveIn yields the live records of one kind, or of any for "", in the order of a Range.
// Within a family, and for requests, each costs the same however many others there are.
func (b buckets) liveIn(of *scope, kind record.Kind, r Range) keys {
	if of != everything {
		return indexed(b.live(), kindPrefix(of.top.FamilyID(), kind), of, r)
	}
	if kind == record.KindRequest {
		return indexed(b.current(), kind, everything, r)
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

// ThreadsWithin returns a thread and those beneath it, oldest first. It costs the same however many others there are.
func (s *Store) ThreadsWithin(above string) ([]record.Thread, error) {
	return read(s, func(b buckets) ([]record.Thread, error) {
		of, err := b.scopeOf(above)
		if err != nil {
			return nil, err
		}
		var within record.State
		err = b.collect(&within, b.threadsIn(of))
		return within.Threads, err
	})
}
