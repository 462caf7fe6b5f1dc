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
	if err := checkConfinable(create.Mode, create.Cwd); err != nil {
		return command.Reply{}, err
	}
	thread := record.Thread{Header: record.Header{ID: c.NewID(record.KindThread)}, Cwd: create.Cwd}
	cmd.Intent = create
	return c.submitIsolated(thread, create.Isolation, worktree.Order{Title: create.Title, Branching: create.Branching}, cmd)
}

// UpdateThread returns the thread as it is afterwards. cmd is the rest of the command.
func (c *Clerk) UpdateThread(id string, update record.UpdateThread, cmd command.Command) (record.Thread, error) {
	thread, err := c.Thread(id)
	if err == nil && update.Mode != nil && *update.Mode != thread.Mode {
		err = checkConfinable(*update.Mode, thread.Cwd)
	}
	if err != nil {
		return thread, err
	}
	cmd.Intent = update
	return applyTo(c, thread, cmd)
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
	if err := checkConfinable(delegate.Mode, parent.Cwd); err != nil {
		return command.Reply{}, err
	}
	delegate.Provider = provider.Name
	delegate.Model = cmp.Or(delegate.Model, provider.Model)
	cmd.Intent = delegate
	return c.submitIsolated(parent, delegate.Isolation, worktree.Order{Title: cmp.Or(delegate.Title, delegate.Task), Branching: delegate.Branching}, cmd)
}
