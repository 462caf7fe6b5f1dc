package client

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

// longPoll is how long one request of Wait lasts.
const longPoll = 30 * time.Second

// CreateThread makes a thread.
func (c *Client) CreateThread(ctx context.Context, create record.CreateThread, options ...Option) (record.Thread, error) {
	return call[record.Thread](ctx, c, http.MethodPost, "/v1/threads", create, keyed(options)...)
}

// UpdateThread changes, settles, snoozes or archives a thread.
func (c *Client) UpdateThread(ctx context.Context, id string, update record.UpdateThread) (record.Thread, error) {
	return call[record.Thread](ctx, c, http.MethodPatch, pathOf(record.KindThread, id), update)
}

// DeleteThread removes an idle top-level thread, with its family's history.
func (c *Client) DeleteThread(ctx context.Context, id string) error {
	_, err := call[struct{}](ctx, c, http.MethodDelete, pathOf(record.KindThread, id), nil)
	return err
}

// DeleteThreadAndReport is DeleteThread, and says which worktrees were kept because they may hold work.
func (c *Client) DeleteThreadAndReport(ctx context.Context, id string) (record.Deletion, error) {
	return call[record.Deletion](ctx, c, http.MethodDelete, pathOf(record.KindThread, id)+query("report", "true"), nil)
}

// Resume starts a thread's held queue.
func (c *Client) Resume(ctx context.Context, thread string) (record.Thread, error) {
	return call[record.Thread](ctx, c, http.MethodPost, pathOf(record.KindThread, thread)+"/resume", nil)
}

// Send gives a thread a prompt. It returns the new run, or the running one if the prompt was steered into it.
func (c *Client) Send(ctx context.Context, thread string, send record.Send, options ...Option) (record.Run, error) {
	if err := record.CheckText("prompt", send.Prompt); err != nil {
		return record.Run{}, err // encoding would hide it from the daemon
	}
	return call[record.Run](ctx, c, http.MethodPost, pathOf(record.KindThread, thread)+"/runs", send, keyed(options)...)
}

// Compact queues a run that replaces a thread's conversation with a summary.
func (c *Client) Compact(ctx context.Context, thread string, compact record.Compact, options ...Option) (record.Run, error) {
	if err := record.CheckText("instructions", compact.Instructions); err != nil {
		return record.Run{}, err
	}
	return call[record.Run](ctx, c, http.MethodPost, pathOf(record.KindThread, thread)+"/compact", compact, keyed(options)...)
}

// MarkRead says that a person has seen a thread, as far as its last run was this one; or for "", as it is now.
func (c *Client) MarkRead(ctx context.Context, thread, lastRun string) (record.Thread, error) {
	return call[record.Thread](ctx, c, http.MethodPost, pathOf(record.KindThread, thread)+"/read", record.MarkRead{Run: lastRun})
}

// Delegate opens a task for a new child of a thread. The thread is woken with its result.
func (c *Client) Delegate(ctx context.Context, thread string, delegate record.Delegate, options ...Option) (record.Task, error) {
	if err := record.CheckText("task", delegate.Task); err != nil {
		return record.Task{}, err
	}
	return call[record.Task](ctx, c, http.MethodPost, pathOf(record.KindThread, thread)+"/tasks", delegate, keyed(options)...)
}

// Answer decides a pending request.
func (c *Client) Answer(ctx context.Context, request string, verdict record.Verdict) (record.Request, error) {
	if err := verdict.CheckText(); err != nil {
		return record.Request{}, err
	}
	return call[record.Request](ctx, c, http.MethodPost, pathOf(record.KindRequest, request)+"/answer", verdict)
}

// Stop ends a thread's work, a run, a subagent or a task, and returns its record. The id needs its prefix.
func (c *Client) Stop(ctx context.Context, id string) (record.Record, error) {
	return c.record(ctx, http.MethodPost, id, "/stop")
}

// Abandon stops a run, and holds the prompts that are queued behind it, as a failure would.
func (c *Client) Abandon(ctx context.Context, run string) (record.Run, error) {
	return call[record.Run](ctx, c, http.MethodPost, pathOf(record.KindRun, run)+"/stop"+query("hold", "true"), nil)
}

// StopAll stops a thread, and also what a person has begun on the threads beneath it.
func (c *Client) StopAll(ctx context.Context, thread string) (record.Thread, error) {
	return call[record.Thread](ctx, c, http.MethodPost, pathOf(record.KindThread, thread)+"/stop"+query("all", "true"), nil)
}

// Get returns the record that has this id, which needs its prefix. It is a
// value, such as a record.Run, with a prompt and what a request asks uncut.
func (c *Client) Get(ctx context.Context, id string) (record.Record, error) {
	return c.record(ctx, http.MethodGet, id, "")
}

// Wait is Get, once the record has closed. A thread never closes, and is refused.
func (c *Client) Wait(ctx context.Context, id string) (record.Record, error) {
	for {
		r, err := c.record(ctx, http.MethodGet, id, query("wait", longPoll.String()))
		if err != nil || r.Head().IsClosed() {
			return r, err
		}
	}
}

func (c *Client) record(ctx context.Context, method, id, suffix string) (record.Record, error) {
	kind := record.KindOf(id)
	if kind == "" {
		return nil, record.NotFound.Errorf("%q is not an id with a prefix, such as thr_ or run_", id)
	}
	reply, err := c.open(ctx, method, pathOf(kind, id)+suffix, nil)
	if err != nil {
		return nil, err
	}
	defer reply.Close()
	encoded, err := io.ReadAll(reply)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", id, err)
	}
	return kind.Decode(encoded)
}

// Tree returns all that is live in and beneath a thread, and recent history.
func (c *Client) Tree(ctx context.Context, thread string) (record.State, error) {
	return call[record.State](ctx, c, http.MethodGet, pathOf(record.KindThread, thread)+"/tree", nil)
}

// Content returns the whole text of an item. The caller closes it.
func (c *Client) Content(ctx context.Context, item string) (io.ReadCloser, error) {
	return c.open(ctx, http.MethodGet, pathOf(record.KindItem, item)+"/content", nil)
}

// Attachment returns the content of one of a run's, counted from zero. The caller closes it.
func (c *Client) Attachment(ctx context.Context, run string, index int) (io.ReadCloser, error) {
	return c.open(ctx, http.MethodGet, pathOf(record.KindRun, run)+"/attachments/"+strconv.Itoa(index), nil)
}

// Backup returns a consistent copy of the store. The caller closes it. A copy that is cut short ends in an error.
func (c *Client) Backup(ctx context.Context) (io.ReadCloser, error) {
	return c.open(ctx, http.MethodGet, "/v1/backup", nil)
}

// GC deletes the threads that are past history_retention, and compacts the store. No turn is cut.
func (c *Client) GC(ctx context.Context) (record.Collected, error) {
	return call[record.Collected](ctx, c, http.MethodPost, "/v1/gc", nil)
}

// IDs returns up to 100 ids with this start, which may lack its prefix. A kind of "" means any. A thread's name gives its id alone.
func (c *Client) IDs(ctx context.Context, kind record.Kind, start string) ([]string, error) {
	return callForItems[string](ctx, c, http.MethodGet, "/v1/ids"+query("kind", string(kind), "start", start), nil)
}
