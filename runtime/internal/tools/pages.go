package tools

import (
	"encoding/json"
	"strconv"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/abridge"
)

const (
	// maxResult is the size of the largest result of any tool, in bytes of JSON, which is one line. Providers cut the
	// middle out of a longer one: Codex, for a model that it does not know, at about 12,000 bytes, and Pi at 20 KiB.
	maxResult = 9000
	// maxListed is the size of one record of a list, in bytes of JSON.
	maxListed = maxResult / 3
	// pageSize is how many records a tool lists at once, if they fit.
	pageSize = 20
)

func pageAfter(cursor string, newestFirst bool) (persistence.Range, error) {
	after, err := persistence.ParseCursor(cursor)
	return persistence.Range{After: after, Limit: pageSize, Descending: newestFirst}, err
}

// fitPage leaves to the next page the records that do not fit in this one.
func fitPage[R record.Record](store *persistence.Store, page record.Page[R]) (any, error) {
	listed := abridgeAll(page.Items, maxListed)
	const roomForCursor = 64
	count := abridge.Most(len(listed), maxResult-roomForCursor, func(count int) any { return listed[:count] })
	if count < len(listed) {
		last, err := store.CursorOf(page.Items[count-1].Head().ID)
		if err != nil {
			return nil, err
		}
		page.Next = strconv.FormatUint(last, 10)
	}
	return record.Page[json.RawMessage]{Items: listed[:count], Next: page.Next}, nil
}

func abridgeAll[R record.Record](records []R, limit int) []json.RawMessage {
	listed := make([]json.RawMessage, len(records))
	for i, r := range records {
		listed[i] = abridge.Record(r, limit)
	}
	return listed
}
