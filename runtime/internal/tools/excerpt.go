package tools

import (
	"strings"
	"unicode/utf8"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/desk"
)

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
	item, err := desk.Find[record.Item](c.Desk, record.KindItem, task.ResultItem)
	if err != nil {
		return excerpt{}, err
	}
	return excerptOf(c.Store, item, offset)
}

// texts is where an item's is read. A persistence.Store is one.
type texts interface {
	PieceAt(item record.Item, offset int) (start int, _ error)
	Text(item record.Item, offset int) (string, error)
}

// excerptOf reads from before the character at offset, to the item's end or else to beyond any page there.
func excerptOf(store texts, item record.Item, offset int) (excerpt, error) {
	start, err := store.PieceAt(item, max(min(offset, item.Size)-utf8.UTFMax, 0))
	if err != nil {
		return excerpt{}, err
	}
	var text strings.Builder
	for end := start; end < item.Size && end-maxResult <= offset; end = start + text.Len() {
		part, err := store.Text(item, end)
		if err != nil {
			return excerpt{}, err
		}
		if part == "" {
			return excerpt{}, record.Unavailable.Errorf("the rest of the result is missing from the store")
		}
		text.WriteString(part)
	}
	return excerpt{start, text.String()}, nil
}
