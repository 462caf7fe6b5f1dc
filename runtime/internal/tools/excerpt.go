package tools

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/clerk"
)

// maxBookmarks is how many long results can be paged through at once, before one has to be read from its start again.
const maxBookmarks = 1000

// excerpt is a stretch of a task's result, which begins start bytes into it.
type excerpt struct {
	start int
	text  string
}

// readResult returns enough of a task's result for any page at an offset in it.
func (c *call) readResult(task record.Task, offset int) (excerpt, error) {
	if !task.Truncated {
		return excerpt{text: task.Result}, nil
	}
	item, err := clerk.Find[record.Item](c.Clerk, record.KindItem, task.ResultItem)
	if err != nil {
		return excerpt{}, err
	}
	return c.bookmarks.read(item, offset, c.Store.Text)
}

// bookmarks remember where the last excerpt of each item began. The store gives text only from the
// start of one of its parts, so without them each page would have to read all the pages before it.
type bookmarks struct {
	mu     sync.Mutex
	byItem map[string]int
}

// read returns an excerpt from before the character at offset, to the item's end or else to beyond any page there.
func (b *bookmarks) read(item record.Item, offset int, partAt func(record.Item, int) (string, error)) (excerpt, error) {
	firstNeeded := min(offset, item.Size) - utf8.UTFMax
	start := b.get(item.ID)
	if start > firstNeeded {
		start = 0
	}
	var text strings.Builder
	for end := start; end < item.Size && end-maxResult <= offset; {
		part, err := partAt(item, end)
		if err != nil {
			return excerpt{}, err
		}
		if part == "" {
			return excerpt{}, record.Unavailable.Errorf("the rest of the result is missing from the store")
		}
		end += len(part)
		if end <= firstNeeded {
			start = end
		} else {
			text.WriteString(part)
		}
	}
	b.set(item.ID, start)
	return excerpt{start, text.String()}, nil
}

func (b *bookmarks) get(item string) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.byItem[item]
}

func (b *bookmarks) set(item string, start int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.byItem == nil || len(b.byItem) >= maxBookmarks {
		b.byItem = map[string]int{}
	}
	b.byItem[item] = start
}
