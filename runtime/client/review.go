package client

import (
	"context"
	"io"
	"net/http"
	"net/url"

	"github.com/reeve-runtime/reeve/actors/record"
)

// threadOrRun takes an id without a prefix for a thread's.
func threadOrRun(id string) string {
	if record.KindOf(id) == record.KindRun {
		return pathOf(record.KindRun, id)
	}
	return pathOf(record.KindThread, id)
}

// Diff returns the changes of a thread or a run, as git apply takes them. With paths, it has only those. The caller closes it.
func (c *Client) Diff(ctx context.Context, id string, paths ...string) (io.ReadCloser, error) {
	return c.open(ctx, http.MethodGet, threadOrRun(id)+"/diff?"+url.Values{"path": paths}.Encode(), nil)
}

// Changes lists the files of that diff.
func (c *Client) Changes(ctx context.Context, id string) ([]record.FileChange, error) {
	return callForItems[record.FileChange](ctx, c, http.MethodGet, threadOrRun(id)+"/changes", nil)
}

// Undo reverses a run's changes, and returns the run that records that.
func (c *Client) Undo(ctx context.Context, run string, options ...Option) (record.Run, error) {
	return call[record.Run](ctx, c, http.MethodPost, pathOf(record.KindRun, run)+"/undo", nil, keyed(options)...)
}

// Merge lands the work in a thread's worktree.
func (c *Client) Merge(ctx context.Context, thread string, merge record.Merge) (record.Merged, error) {
	return call[record.Merged](ctx, c, http.MethodPost, pathOf(record.KindThread, thread)+"/merge", merge)
}

// Fork makes a thread, in a new worktree, from a thread as it is, or from the end of a run.
func (c *Client) Fork(ctx context.Context, id string, fork record.Fork, options ...Option) (record.Thread, error) {
	return call[record.Thread](ctx, c, http.MethodPost, threadOrRun(id)+"/fork", fork, keyed(options)...)
}

// Worktrees lists those that are on the disk.
func (c *Client) Worktrees(ctx context.Context) ([]record.WorktreeStatus, error) {
	return callForItems[record.WorktreeStatus](ctx, c, http.MethodGet, "/v1/worktrees", nil)
}

// PruneWorktrees removes those that hold no work, and archives their threads. It lists them all, with those marked as removed.
func (c *Client) PruneWorktrees(ctx context.Context) ([]record.WorktreeStatus, error) {
	return callForItems[record.WorktreeStatus](ctx, c, http.MethodPost, "/v1/worktrees/prune", nil)
}
