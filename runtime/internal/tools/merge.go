package tools

import (
	"context"
	"math"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/clerk"
)

type mergeReport struct {
	Status  string         `json:"status"`
	Request string         `json:"request"`
	Changes record.Changes `json:"changes,omitzero"`
	Detail  string         `json:"detail,omitempty"`
}

func (c *call) merge(in taskInput) (any, error) {
	task, err := c.task(in.TaskID)
	if err != nil {
		return nil, err
	}
	if task.Thread != c.thread.ID {
		return nil, record.Invalid.Errorf("task %s is a child's: only the thread that delegated it can merge it", task.ID)
	}
	child, err := c.Thread(task.ChildThread)
	if err != nil {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(c.ctx, clerk.TaskWait(math.MaxInt))
	defer cancel()
	merged, err := c.Chores.MergeChild(waiting, c.thread, child, command.Command{Caller: c.caller})
	switch r := merged.Request; {
	case err != nil:
		return nil, err
	case !r.IsClosed():
		return mergeReport{Status: "waiting", Request: r.ID, Detail: "A person has yet to allow it. Call merge_task again to go on waiting; ending your turn withdraws it."}, nil
	case r.Decision != record.Allow:
		return nil, record.Forbidden.Errorf("nothing was merged, since that was not allowed. %s", r.Message)
	}
	return mergeReport{Status: "merged", Request: merged.Request.ID, Changes: merged.Changes}, nil
}
