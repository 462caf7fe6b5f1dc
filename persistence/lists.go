package persistence

import (
	"errors"
	"strconv"

	"github.com/reeve-runtime/reeve/actors/record"
)

// Range selects a page of a list, which is in order of creation.
type Range struct {
	After      uint64 // a page's Next, as a number; zero for the first page
	Limit      int    // zero for no limit
	Descending bool
}

// ParseCursor reads a page's Next, or "" for the first page.
func ParseCursor(cursor string) (after uint64, _ error) {
	after, err := strconv.ParseUint(cursor, 10, 63)
	if err != nil && cursor != "" {
		return 0, record.Invalid.Errorf("%.100q is not a cursor: use the next of the page before", cursor)
	}
	return after, nil
}

// CursorOf returns the place of a record in any list that has it, to go on from.
func (s *Store) CursorOf(id string) (after uint64, _ error) {
	return read(s, func(b buckets) (uint64, error) {
		key, err := b.keyOf(id)
		if errors.Is(err, record.NotFound) {
			return 0, record.Invalid.Errorf("the cursor %.100q names no record", id)
		} else if err != nil {
			return 0, err
		}
		return numberIn(key), nil
	})
}

// Threads lists the threads that keep accepts.
func (s *Store) Threads(keep func(record.Thread) bool, r Range) (record.Page[record.Thread], error) {
	return list(s, "", r, keep, func(b buckets, _ *scope) keys { return indexed(b.order(), record.KindThread, everything, r) })
}

// Unarchived lists the threads that keep accepts and that are not archived, at a cost that the archived do not add to.
func (s *Store) Unarchived(keep func(record.Thread) bool, r Range) (record.Page[record.Thread], error) {
	return list(s, "", r, keep, func(b buckets, _ *scope) keys { return indexed(b.current(), record.KindThread, everything, r) })
}

// Runs lists a thread's runs.
func (s *Store) Runs(thread string, r Range) (record.Page[record.Run], error) {
	return listOwned[record.Run](s, thread, record.KindRun, r)
}

// Tasks lists the tasks that a thread has delegated.
func (s *Store) Tasks(thread string, r Range) (record.Page[record.Task], error) {
	return listOwned[record.Task](s, thread, record.KindTask, r)
}

// Items lists a thread's timeline.
func (s *Store) Items(thread string, r Range) (record.Page[record.Item], error) {
	return listOwned[record.Item](s, thread, record.KindItem, r)
}

// Requests lists the requests of one status, in one thread and those beneath it; "" means any.
// Listing the pending ones costs the same however long the history is.
func (s *Store) Requests(thread string, status record.Status, r Range) (record.Page[record.Request], error) {
	keep := func(request record.Request) bool { return status == "" || request.Status == status }
	return list(s, thread, r, keep, func(b buckets, of *scope) keys {
		switch {
		case status == record.Pending:
			return b.liveIn(of, record.KindRequest, r)
		case of == everything:
			return b.undeleted(indexed(b.order(), record.KindRequest, of, r))
		}
		return b.allIn(of, record.KindRequest, r)
	})
}

func listOwned[R record.Record](s *Store, thread string, kind record.Kind, r Range) (record.Page[R], error) {
	return list[R](s, "", r, nil, func(b buckets, _ *scope) keys { return b.owned(thread, kind, r) })
}

func list[R record.Record](s *Store, within string, r Range, keep func(R) bool, source func(buckets, *scope) keys) (record.Page[R], error) {
	return read(s, func(b buckets) (record.Page[R], error) {
		page := record.Page[R]{Items: []R{}}
		of, err := b.scopeOf(within)
		if err != nil {
			return page, unlessMissing(err)
		}
		var last uint64
		for key, err := range source(b, of) {
			if err != nil {
				return page, err
			}
			found, err := b.preview(key)
			if err != nil {
				return page, err
			}
			if keep != nil && !keep(found.(R)) {
				continue
			}
			if r.Limit > 0 && len(page.Items) == r.Limit {
				page.Next = strconv.FormatUint(last, 10)
				break
			}
			page.Items = append(page.Items, found.(R))
			last = numberIn(key)
		}
		return page, nil
	})
}
