package mcp

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/clerk"
)

const (
	// resultPage is how much of a result one call returns, and listedResult how much of each a list has, in bytes.
	resultPage   = 16 << 10
	listedResult = 200
)

// taskReport is a task with what its parent needs to act on it.
type taskReport struct {
	record.Task
	NextOffset      int              `json:"next_offset,omitempty"`
	Worktree        record.Worktree  `json:"worktree,omitzero"`
	PendingRequests []record.Request `json:"pending_requests,omitempty"`
}

func (c *call) delegate(in delegateInput) (any, error) {
	reply, err := c.Delegate(c.thread, record.Delegate(in), record.Command{Caller: c.caller})
	if err != nil {
		return nil, err
	}
	return c.status(statusInput{taskInput: taskInput{reply.ID}, WaitSeconds: in.WaitSeconds})
}

func (c *call) status(in statusInput) (any, error) {
	task, err := c.task(in.TaskID)
	if err != nil {
		return nil, err
	}
	report := taskReport{Task: task}
	waiting, cancel := context.WithTimeout(c.ctx, clerk.TaskWait(in.WaitSeconds))
	defer cancel()
	if err := c.Await(waiting, func() (bool, error) { return c.refresh(&report) }); err != nil {
		return nil, err
	}
	child, err := c.Thread(task.ChildThread)
	if err != nil {
		return nil, err
	}
	report.Worktree = child.Worktree
	if err := c.readResult(&report, in.Offset); err != nil {
		return nil, err
	}
	// What nobody is listening for is not taken as told, and so the wake still comes.
	if err := c.ctx.Err(); err != nil {
		return nil, record.Unavailable.Errorf("the call was cancelled, and the task is not affected")
	}
	if report.Delivery == record.Owed && task.Thread == c.thread.ID {
		after, err := clerk.Apply[record.Task](c.Clerk, record.KindTask, task.ID, record.Command{Intent: record.Collect{Task: task.ID}, Caller: c.caller})
		report.Delivery, report.DeliveredTo, report.WakeError, report.Actions = after.Delivery, after.DeliveredTo, after.WakeError, after.Actions
		return report, err
	}
	return report, c.markReported(report.PendingRequests)
}

// refresh reads a task again, and reports whether there is news that ends a wait.
func (c *call) refresh(report *taskReport) (news bool, err error) {
	report.PendingRequests = nil
	if report.Task, err = clerk.Find[record.Task](c.Clerk, record.KindTask, report.ID); err != nil || report.IsClosed() {
		return true, err
	}
	pending, err := c.Store.Requests(report.ChildThread, record.Pending, persistence.Range{Limit: pageSize, Descending: true})
	report.PendingRequests = pending.Items
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(pending.Items, func(r record.Request) bool { return !c.reported[r.ID][c.thread.ID] }), err
}

// markReported keeps requests from ending this thread's waits again, and forgets those that have closed.
func (c *call) markReported(requests []record.Request) error {
	if len(requests) == 0 {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	pending, err := c.Store.Requests("", record.Pending, persistence.Range{})
	if err != nil {
		return err
	}
	kept := map[string]map[string]bool{}
	for _, r := range pending.Items {
		kept[r.ID] = map[string]bool{}
		maps.Copy(kept[r.ID], c.reported[r.ID])
	}
	for _, r := range requests {
		if threads := kept[r.ID]; threads != nil {
			threads[c.thread.ID] = true
		}
	}
	c.reported = kept
	return nil
}

// readResult replaces a report's result with the page of it that starts at offset.
func (c *call) readResult(report *taskReport, offset int) error {
	whole := report.Result
	if report.Truncated {
		item, err := clerk.Find[record.Item](c.Clerk, record.KindItem, report.ResultItem)
		if err != nil {
			return err
		}
		var text strings.Builder
		for text.Len() < item.Size && text.Len()-resultPage <= offset {
			piece, err := c.Store.Text(item, text.Len())
			if err != nil || piece == "" {
				return err
			}
			text.WriteString(piece)
		}
		whole = text.String()
	}
	if offset < 0 || offset > len(whole) {
		return record.Invalid.Errorf("offset %d is outside the result: use the next_offset of the call before", offset)
	}
	report.Result = record.Cut(whole[offset:], resultPage)
	if report.Truncated = offset+len(report.Result) < len(whole); report.Truncated {
		report.NextOffset = offset + len(report.Result)
	}
	return nil
}

func (c *call) cancelTask(in taskInput) (any, error) {
	task, err := c.task(in.TaskID)
	if err != nil {
		return nil, err
	}
	return clerk.Apply[record.Task](c.Clerk, record.KindTask, task.ID, record.Command{Intent: record.Stop{ID: task.ID}, Caller: c.caller})
}

func (c *call) listTasks(in pageInput) (any, error) {
	r, err := pageAfter(in.Cursor, true)
	if err != nil {
		return nil, err
	}
	page, err := c.Store.Tasks(c.thread.ID, r)
	for i := range page.Items {
		task := &page.Items[i]
		task.Truncated = task.Truncated || len(task.Result) > listedResult
		task.Result, task.Error = record.Cut(task.Result, listedResult), record.Cut(task.Error, listedResult)
	}
	return page, err
}
