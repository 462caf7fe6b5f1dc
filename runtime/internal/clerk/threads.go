package clerk

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/worktree"
)

// maxTaskWait is below the shortest time that a provider gives a tool.
const maxTaskWait = 45 * time.Second

// TaskWait returns how long a wait_seconds really waits.
func TaskWait(seconds int) time.Duration {
	return time.Duration(min(max(seconds, 0), int(maxTaskWait.Seconds()))) * time.Second
}

// CreateThread makes a top-level thread. cmd is the rest of the command.
func (c *Clerk) CreateThread(create record.CreateThread, cmd command.Command) (command.Reply, error) {
	provider, err := c.Catalog.Find(create.Provider)
	if err != nil {
		return command.Reply{}, err
	}
	create.Cwd, err = findDirectory(create.Cwd)
	if err != nil {
		return command.Reply{}, err
	}
	create.Provider = provider.Name
	create.Model = cmp.Or(create.Model, provider.Model)
	create.Mode = cmp.Or(create.Mode, provider.Mode)
	for i, rule := range create.Rules {
		create.Rules[i], err = placeRule(rule)
		if err != nil {
			return command.Reply{}, err
		}
	}
	if err := cmp.Or(checkConfinable(create.Mode, create.Cwd), provider.CheckEffort(create.Effort), provider.CheckBudget(create.Budget)); err != nil {
		return command.Reply{}, err
	}
	release, err := c.reserveName(create.Name, "")
	if err != nil {
		return command.Reply{}, err
	}
	defer release()
	thread := record.Thread{Header: record.Header{ID: c.NewID(record.KindThread)}, Cwd: create.Cwd}
	cmd.Intent = create
	reply, err := c.submitIsolated(thread, create.Isolation, worktree.Order{Title: cmp.Or(create.Name, create.Title), Branching: create.Branching}, cmd)
	if err == nil && create.Outside {
		c.expectPresence(thread.ID)
	}
	return reply, err
}

// UpdateThread returns the thread as it is afterwards. cmd is the rest of the command.
func (c *Clerk) UpdateThread(id string, update record.UpdateThread, cmd command.Command) (record.Thread, error) {
	thread, err := c.Thread(id)
	if err == nil {
		err = c.checkUpdate(thread, update)
	}
	if err != nil {
		return thread, err
	}
	if update.Name != nil {
		release, err := c.reserveName(*update.Name, thread.ID)
		if err != nil {
			return thread, err
		}
		defer release()
	}
	cmd.Intent = update
	return applyTo(c, thread, cmd)
}

func (c *Clerk) checkUpdate(thread record.Thread, update record.UpdateThread) error {
	if update.Mode != nil && *update.Mode != thread.Mode {
		if err := checkConfinable(*update.Mode, thread.Cwd); err != nil {
			return err
		}
	}
	if update.Effort == nil && update.MaxTokens == nil && update.MaxCost == nil {
		return nil // so a thread whose provider has left the configuration can still be tidied
	}
	provider, err := c.Catalog.Find(thread.Provider)
	if err != nil {
		return err
	}
	budget := record.Budget{MaxTokens: *cmp.Or(update.MaxTokens, &thread.MaxTokens), MaxCost: *cmp.Or(update.MaxCost, &thread.MaxCost)}
	return cmp.Or(provider.CheckEffort(*cmp.Or(update.Effort, new(""))), provider.CheckBudget(budget))
}

func findDirectory(path string) (string, error) {
	path, err := expandHome(path)
	if err != nil {
		return "", err
	}
	return filepath.Clean(path), checkDirectory(path)
}

// expandHome takes a leading ~ for the daemon's home, since a page has no shell to expand it.
func expandHome(path string) (string, error) {
	if path != "~" && !strings.HasPrefix(filepath.ToSlash(path), "~/") {
		return path, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", record.Invalid.Errorf("the daemon does not know where ~ is: %v", err)
	}
	return filepath.Join(home, path[1:]), nil
}

func checkDirectory(path string) error {
	switch info, err := os.Stat(path); {
	case !filepath.IsAbs(path):
		return record.Invalid.Errorf("cwd is %q, and must be an absolute path, or begin with ~/", path)
	case os.IsNotExist(err):
		return record.Invalid.Errorf("the directory %q does not exist: create it, or name another", path)
	case err != nil:
		return record.Invalid.Errorf("the directory cannot be used: %v", err)
	case !info.IsDir():
		return record.Invalid.Errorf("%q is a file: name the directory that the agent is to work in", path)
	}
	return nil
}

// Delegate opens a task for a new child, or finds the task that already has its key. cmd is the rest of the command.
func (c *Clerk) Delegate(parent record.Thread, delegate record.Delegate, cmd command.Command) (command.Reply, error) {
	if delegate.Key != "" {
		_, unlock := c.taskKeyLocks.lock(parent.ID, delegate.Key)
		defer unlock()
		// A key lasts as long as its task does, and so is looked for among the tasks.
		tasks, err := c.Store.Tasks(parent.ID, persistence.Range{})
		if err != nil {
			return command.Reply{}, err
		}
		for _, task := range tasks.Items {
			if task.Key == delegate.Key {
				return command.Reply{ID: task.ID}, nil
			}
		}
	}
	provider, err := c.Catalog.Find(cmp.Or(delegate.Provider, parent.Provider))
	if err != nil {
		return command.Reply{}, err
	}
	if provider.Name == parent.Provider {
		provider.Model = parent.Model
	}
	top, err := c.Thread(parent.FamilyID())
	if err := cmp.Or(err, checkConfinable(delegate.Mode, parent.Cwd), provider.CheckEffort(delegate.Effort), provider.CheckBudget(top.Budget)); err != nil {
		return command.Reply{}, err
	}
	delegate.Provider = provider.Name
	delegate.Model = cmp.Or(delegate.Model, provider.Model)
	if delegate.Provider == parent.Provider && delegate.Model == parent.Model {
		delegate.Effort = cmp.Or(delegate.Effort, parent.Effort)
	}
	cmd.Intent = delegate
	return c.submitIsolated(parent, delegate.Isolation, worktree.Order{Title: cmp.Or(delegate.Title, delegate.Task), Branching: delegate.Branching}, cmd)
}
