package tools

import (
	"context"
	"maps"
	"slices"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/clerk"
	"github.com/reeve-runtime/reeve/runtime/internal/desk"
)

// listedResult is how much of each result and error a list of tasks has, in bytes.
const listedResult = 200

func (c *call) delegate(in delegateInput) (any, error) {
	reply, err := c.once(func(cmd command.Command) (command.Reply, error) {
		return c.Delegate(c.thread, record.Delegate{
			Task: in.Task, Provider: in.Provider, Model: in.Model, Effort: in.Effort, Mode: in.Mode, Title: in.Title, Isolation: in.Isolation,
			TimeoutSeconds: in.TimeoutSeconds, Key: in.Key, Branching: record.Branching{Base: in.Base, Branch: in.Branch, WithChanges: in.WithChanges},
			Placement: record.Placement{Worker: in.Worker, Labels: in.Labels},
		}, cmd)
	})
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
	var pending []record.Request
	waiting, cancel := context.WithTimeout(c.ctx, clerk.TaskWait(in.WaitSeconds))
	defer cancel()
	err = c.Await(waiting, func() (news bool, err error) {
		task, pending, news, err = c.refresh(task.ID)
		return news, err
	})
	if err != nil {
		return nil, err
	}
	report, err := c.report(task, pending, in.Offset)
	if err != nil {
		return nil, err
	}
	// What nobody is listening for is not taken as told, and so the wake still comes.
	if err := c.ctx.Err(); err != nil {
		return nil, record.Unavailable.Errorf("the call was cancelled, and the task is not affected")
	}
	// Nor is a result of which more is to come. The shim says whether this one arrives, and it is written for if it does.
	if report.Delivery == record.Owed && task.Thread == c.thread.ID && !report.Truncated {
		c.completes = task.ID
		if run, _ := desk.Find[record.Run](c.Desk, record.KindRun, c.caller.Run); run.Status == record.Running {
			report.Delivery = record.Delivered
			report.DeliveredTo = run.ID
			report.WakeError = ""
			report.Actions = nil
		}
	}
	c.markReported(pending[:len(report.PendingRequests)])
	return report, nil
}

// refresh reads a task again, and reports whether there is news that ends a wait.
// The requests that are news come first, so that each is shown in the end however few fit.
func (c *call) refresh(id string) (task record.Task, pending []record.Request, news bool, err error) {
	task, err = desk.Find[record.Task](c.Desk, record.KindTask, id)
	if err != nil || task.IsClosed() {
		return task, nil, true, err
	}
	newest, err := c.Store.Requests(task.ChildThread, record.Pending, persistence.Range{Limit: pageSize, Descending: true})
	c.mu.Lock()
	defer c.mu.Unlock()
	var fresh, known []record.Request
	for _, r := range newest.Items {
		if c.reported[reading{r.ID, c.thread.ID}] {
			known = append(known, r)
		} else {
			fresh = append(fresh, r)
		}
	}
	return task, slices.Concat(fresh, known), len(fresh) > 0, err
}

// markReported keeps requests from ending this thread's waits again.
func (c *call) markReported(requests []record.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range requests {
		c.reported[reading{r.ID, c.thread.ID}] = true
	}
	// Those that have closed are forgotten each time that there are twice as many.
	if len(c.reported) > 2*c.keptReported {
		maps.DeleteFunc(c.reported, func(r reading, _ bool) bool {
			head, err := c.Store.Head(r.request)
			return err != nil || head.IsClosed()
		})
		c.keptReported = len(c.reported)
	}
}

// reading is a request that a thread has been shown.
type reading struct{ request, thread string }

func (c *call) cancelTask(in taskInput) (any, error) {
	task, err := c.task(in.TaskID)
	if err != nil {
		return nil, err
	}
	parent, err := c.Thread(task.Thread)
	if err != nil {
		return nil, err
	}
	if _, err := c.submit(parent, command.Stop{ID: task.ID}); err != nil {
		return nil, err
	}
	task, err = c.task(task.ID)
	if err != nil {
		return nil, err
	}
	return c.report(task, nil, 0)
}

func (c *call) listTasks(in pageInput) (any, error) {
	r, err := pageAfter(in.Cursor, true)
	if err != nil {
		return nil, err
	}
	page, err := c.Store.Tasks(c.thread.ID, r)
	if err != nil {
		return nil, err
	}
	for i := range page.Items {
		task := &page.Items[i]
		task.Truncated = task.Truncated || len(task.Result) > listedResult || len(task.Error) > listedResult
		task.Result = record.Cut(task.Result, listedResult)
		task.Error = record.Cut(task.Error, listedResult)
		task.SoFar.Error = cutWithMark(task.SoFar.Error, listedResult)
		task.WakeError = cutWithMark(task.WakeError, listedResult)
		task.Changes.Paths = nil
	}
	return fitPage(c.Store, page)
}
