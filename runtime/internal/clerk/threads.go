package clerk

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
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
	return c.submitIsolated(thread, create.Isolation, cmd)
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
	return c.submitIsolated(parent, delegate.Isolation, cmd)
}

// submitIsolated submits a command that makes a thread, with a worktree of the given thread's directory if it is to have one.
func (c *Clerk) submitIsolated(thread record.Thread, isolation record.Isolation, cmd command.Command) (reply command.Reply, err error) {
	switch isolation {
	case "", record.IsolationShared:
		return c.Submit(thread, cmd)
	case record.IsolationWorktree:
	default:
		return reply, record.Invalid.Errorf("isolation is %.100q, and must be shared or worktree", isolation)
	}
	_, name, _ := strings.Cut(c.NewID(record.KindThread), "_")
	cmd.Checkout, err = worktree.Add(thread.Cwd, c.Worktrees, name)
	if err != nil {
		return reply, err
	}
	// A daemon that has stopped may have stored the thread all the same.
	reply, err = c.Submit(thread, cmd)
	if err != nil && err != ErrStopped { //nolint:errorlint // it is this very refusal that matters
		if err := worktree.Remove(cmd.Checkout.Worktree); err != nil {
			c.logKept(cmd.Checkout.Worktree, err)
		}
	}
	return reply, err
}

// DeleteThread removes a family, and those of its worktrees that hold no work.
func (c *Clerk) DeleteThread(thread record.Thread, caller command.Caller) (left record.Deletion, _ error) {
	isolated, err := c.Store.Threads(func(t record.Thread) bool { return t.FamilyID() == thread.ID && t.Worktree.Path != "" }, persistence.Range{})
	if err != nil {
		return left, err
	}
	if _, err := c.Submit(thread, command.Command{Intent: command.DeleteThread{}, Caller: caller}); err != nil {
		return left, err
	}
	// A child's comes first. Until it has gone, its branch makes its parent's commits look stored elsewhere.
	for _, t := range slices.Backward(isolated.Items) {
		if err := c.removeWorktree(t.Worktree); err != nil {
			c.logKept(t.Worktree, err)
			left.KeptWorktrees = append(left.KeptWorktrees, record.KeptWorktree{Worktree: t.Worktree, Reason: err.Error()})
		}
	}
	return left, nil
}

func (c *Clerk) removeWorktree(w record.Worktree) error {
	users, err := c.Store.Threads(func(t record.Thread) bool { return worktree.Contains(w, t.Cwd) }, persistence.Range{Limit: 1})
	if err != nil {
		return err
	}
	if len(users.Items) > 0 {
		return fmt.Errorf("thread %s works in it", users.Items[0].ID)
	}
	return worktree.RemoveUnused(w)
}

func (c *Clerk) logKept(w record.Worktree, reason error) {
	c.Logger.Info("a worktree is kept", "path", w.Path, "branch", w.Branch, "reason", reason)
}
