package tools

import (
	"encoding/json"
	"unicode/utf8"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/abridge"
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
	report.SoFar.Error = cutWithMark(task.SoFar.Error, maxNote)
	report.WakeError = cutWithMark(task.WakeError, maxNote)

	requests := abridgeAll(pending, maxRequest)
	report.PendingRequests = requests[:abridge.Most(len(requests), maxRequests, func(count int) any { return requests[:count] })]
	report.MoreRequests = len(report.PendingRequests) < len(pending)

	result, err := c.readResult(task, max(offset, 0)-len(task.Error))
	if err != nil {
		return taskReport{}, err
	}
	return report.page(result, offset)
}

// cutWithMark is for a text that has no field to say that it is cut.
func cutWithMark(text string, limit int) string {
	cut := abridge.Text(text, limit)
	if cut == text {
		return text
	}
	return cut + "…"
}

// page fills the report's room. Offsets count through the error and then the result, since either can be long.
func (r taskReport) page(result excerpt, offset int) (taskReport, error) {
	whole := r.Error + result.text
	if offset < result.start || offset > result.start+len(whole) {
		return r, record.Invalid.Errorf("offset %d is outside the result: use the next_offset of the call before", offset)
	}
	from := offset - result.start // in whole, which lacks what is before the excerpt
	for from > 0 && from < len(whole) && !utf8.RuneStart(whole[from]) {
		from--
	}
	build := func(size int) taskReport {
		text := record.Cut(whole[from:], size)
		inError := min(max(len(r.Error)-from, 0), len(text))
		page := r
		page.Error = text[:inError]
		page.Result = text[inError:]
		page.Truncated = from+len(text) < len(whole)
		if page.Truncated {
			page.NextOffset = result.start + from + len(text)
		}
		return page
	}
	size := abridge.Most(min(len(whole)-from, maxResult), maxResult-roomForDelivery, func(size int) any { return build(size) })
	return build(max(size, utf8.UTFMax)), nil // reading on must always get further
}
