package tools

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/abridge"
	"github.com/reeve-runtime/reeve/runtime/internal/clerk"
)

// How a report shares maxResult, in bytes of JSON. What is left is for the task's error and result.
const (
	maxNote     = 500  // its title, and each error other than its own
	maxRequest  = 1000 // one pending request
	maxPaths    = 1000 // the files that it has changed
	maxRequests = maxResult / 2
	// roomForDelivery is for the fields that change once the page has been cut.
	roomForDelivery = 100
)

// taskReport is a task with what its parent needs to act on it.
type taskReport struct {
	record.Task
	NextOffset      int               `json:"next_offset,omitempty"`
	Worktree        record.Worktree   `json:"worktree,omitzero"`
	PendingRequests []json.RawMessage `json:"pending_requests,omitempty"`
	MoreRequests    bool              `json:"more_pending_requests,omitempty"`
}

// report has as many of the pending requests as fit, and the page that starts at offset.
func (c *call) report(task record.Task, pending []record.Request, offset int) (taskReport, error) {
	child, err := c.Thread(task.ChildThread)
	if err != nil {
		return taskReport{}, err
	}
	w := child.Worktree
	report := taskReport{Task: task, Worktree: record.Worktree{Path: w.Path, Branch: w.Branch, Repository: w.Repository}}
	paths := task.Changes.Paths
	report.Changes.Paths = paths[:abridge.Most(len(paths), maxPaths, func(count int) any { return paths[:count] })]
	report.Title = abridge.Text(task.Title, maxNote)
	report.SoFar.Error = note(task.SoFar.Error, maxNote)
	report.WakeError = note(task.WakeError, maxNote)

	requests := abridgeAll(pending, maxRequest)
	report.PendingRequests = requests[:abridge.Most(len(requests), maxRequests, func(count int) any { return requests[:count] })]
	report.MoreRequests = len(report.PendingRequests) < len(pending)

	result, err := c.readResult(task, offset)
	if err != nil {
		return taskReport{}, err
	}
	return report.page(result, offset)
}

// note marks the cut in a text that has no field to say so.
func note(text string, limit int) string {
	cut := abridge.Text(text, limit)
	if cut == text {
		return text
	}
	return cut + "…"
}

// readResult returns the result from its start, to its end or else to beyond any page at offset.
func (c *call) readResult(task record.Task, offset int) (string, error) {
	if !task.Truncated {
		return task.Result, nil
	}
	item, err := clerk.Find[record.Item](c.Clerk, record.KindItem, task.ResultItem)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for text.Len() < item.Size && text.Len()-maxResult <= offset {
		piece, err := c.Store.Text(item, text.Len())
		if err != nil {
			return "", err
		}
		if piece == "" {
			return "", record.Unavailable.Errorf("the rest of the result is missing from the store")
		}
		text.WriteString(piece)
	}
	return text.String(), nil
}

// page fills the report's room. Offsets count through the error and then the result, since either can be long.
func (r taskReport) page(result string, offset int) (taskReport, error) {
	whole := r.Error + result
	if offset < 0 || offset > len(whole) {
		return r, record.Invalid.Errorf("offset %d is outside the result: use the next_offset of the call before", offset)
	}
	for offset > 0 && offset < len(whole) && !utf8.RuneStart(whole[offset]) {
		offset--
	}
	build := func(size int) taskReport {
		text := record.Cut(whole[offset:], size)
		inError := min(max(len(r.Error)-offset, 0), len(text))
		page := r
		page.Error = text[:inError]
		page.Result = text[inError:]
		page.Truncated = offset+len(text) < len(whole)
		if page.Truncated {
			page.NextOffset = offset + len(text)
		}
		return page
	}
	size := abridge.Most(min(len(whole)-offset, maxResult), maxResult-roomForDelivery, func(size int) any { return build(size) })
	return build(max(size, utf8.UTFMax)), nil // reading on must always get further
}
