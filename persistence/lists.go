package persistence

import (
	"strconv"

	"github.com/reeve-runtime/reeve/actors/record"
)

// Range selects a page of a list, which is in order of creation.
type Range struct {
	After      uint64 // a page's Next, as a number; zero for the first page
	Limit      int    // zero for no limit
	Descending bool
}

// Threads lists the threads that keep accepts.
func (s *Store) Threads(keep func(record.Thread) bool, r Range) (record.Page[record.Thread], error) {
	return list(s, r, keep, func(b buckets) keys { return indexed(b.order, record.KindThread, "", r) })
}

// Runs lists a thread's runs.
func (s *Store) Runs(thread string, r Range) (record.Page[record.Run], error) {
	return list[record.Run](s, r, nil, func(b buckets) keys { return b.owned(thread, record.KindRun, r) })
}

// Items lists a thread's timeline.
func (s *Store) Items(thread string, r Range) (record.Page[record.Item], error) {
	return list[record.Item](s, r, nil, func(b buckets) keys { return b.owned(thread, record.KindItem, r) })
}

// Requests lists the requests of one thread and one status; "" means any.
// Listing the pending ones costs the same however long the history is.
func (s *Store) Requests(thread string, status record.Status, r Range) (record.Page[record.Request], error) {
	keep := func(request record.Request) bool { return status == "" || request.Status == status }
	return list(s, r, keep, func(b buckets) keys {
		switch {
		case status == record.Pending:
			return indexed(b.live, record.KindRequest, thread, r)
		case thread != "":
			return b.owned(thread, record.KindRequest, r)
		}
		return indexed(b.order, record.KindRequest, "", r)
	})
}

func list[R record.Record](s *Store, r Range, keep func(R) bool, source func(buckets) keys) (record.Page[R], error) {
	return read(s, func(b buckets) (record.Page[R], error) {
		page := record.Page[R]{Items: []R{}}
		var last uint64
		for key, err := range source(b) {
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
			page.Items, last = append(page.Items, found.(R)), numberIn(key)
		}
		return page, nil
	})
}
