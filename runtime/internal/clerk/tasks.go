package clerk

import (
	"cmp"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/fleet"
	"github.com/reeve-runtime/reeve/runtime/internal/worktree"
)

// maxTaskWait is below the shortest time that a provider gives a tool.
const maxTaskWait = 45 * time.Second

// TaskWait returns how long a wait_seconds really waits.
func TaskWait(seconds int) time.Duration {
	return time.Duration(min(max(seconds, 0), int(maxTaskWait.Seconds()))) * time.Second
}

// Delegate opens a task for a new child, or finds the task that already has its key. cmd is the rest of the command.
func (c *Clerk) Delegate(parent record.Thread, delegate record.Delegate, cmd command.Command) (command.Reply, error) {
	if delegate.Key != "" {
		defer c.taskKeyLocks.Lock(parent.ID + " " + delegate.Key)()
		if id, err := c.Store.TaskWithKey(parent.ID, delegate.Key); id != "" || err != nil {
			return command.Reply{ID: id}, err
		}
	}
	isolated, err := isIsolated(delegate.Isolation, delegate.Branching)
	if err != nil {
		return command.Reply{}, err
	}
	delegate.Provider = cmp.Or(delegate.Provider, parent.Provider)
	worker, err := c.Fleet.Place(delegate.Placement, parent.Worker, command.Needs{Provider: delegate.Provider, Mode: delegate.Mode, FreeSlot: true})
	if err != nil {
		return command.Reply{}, err
	}
	// The ledger would refuse it only once the worker's objects and files had been put there.
	if err := cmd.Caller.MayGiveWork(parent.Worker, worker); err != nil {
		return command.Reply{}, err
	}
	from := fleet.Site{Worker: worker, Dir: cmp.Or(delegate.Cwd, parent.Cwd)}
	if isolated {
		from.Worker = parent.Worker
	}
	if from != (fleet.Site{Worker: parent.Worker, Dir: parent.Cwd}) {
		from.Dir, err = c.Fleet.FindDirectory(from.Worker, from.Dir)
	}
	if err == nil {
		delegate, err = c.likeParent(parent, delegate, worker)
	}
	if err := cmp.Or(err, c.Fleet.CheckConfinable(worker, delegate.Mode, from.DirOn(worker))); err != nil {
		return command.Reply{}, err
	}
	delegate.Cwd = from.Dir
	delegate.Placement = record.Placement{Worker: cmp.Or(worker, record.LocalWorker)}
	cmd.Intent = delegate
	if !isolated {
		return c.Submit(parent, cmd)
	}
	order := worktree.Order{Dir: from.Dir, Title: cmp.Or(delegate.Title, delegate.Task), Branching: delegate.Branching}
	return c.Chores.SubmitChild(parent, order, worker, cmd)
}

// likeParent fills in a child's model and effort.
func (c *Clerk) likeParent(parent record.Thread, delegate record.Delegate, worker string) (record.Delegate, error) {
	provider, err := c.Fleet.Provider(worker, delegate.Provider)
	if err != nil {
		return delegate, err
	}
	if provider.Name == parent.Provider {
		provider.Model = parent.Model
	}
	top, err := c.Thread(parent.FamilyID())
	err = cmp.Or(err, provider.CheckEffort(delegate.Effort), provider.CheckBudget(top.Budget))
	delegate.Model = cmp.Or(delegate.Model, provider.Model)
	if delegate.Provider == parent.Provider && delegate.Model == parent.Model {
		delegate.Effort = cmp.Or(delegate.Effort, parent.Effort)
	}
	return delegate, err
}
