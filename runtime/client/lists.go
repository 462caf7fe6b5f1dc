package client

import (
	"context"
	"iter"
	"net/http"
	"strconv"

	"github.com/reeve-runtime/reeve/actors/record"
)

// Order is the order of a list, by creation.
type Order string

// The orders.
const (
	OldestFirst Order = "asc"
	NewestFirst Order = "desc"
)

// ThreadFilter selects threads. The zero value selects all, oldest first.
type ThreadFilter struct {
	Status   record.Status
	Cwd      string
	Parent   string
	Matching string // in the name, title, provider, directory, repository or branch
	Here     string // a directory, for the threads in its repository
	Failed   bool   // by their last run
	Unread   bool
	Archived *bool
	Order    Order
}

// Threads lists threads. Like every list, it fetches pages as they are needed, and ends after an error.
func (c *Client) Threads(ctx context.Context, f ThreadFilter) iter.Seq2[record.Thread, error] {
	archived := ""
	if f.Archived != nil {
		archived = strconv.FormatBool(*f.Archived)
	}
	return list[record.Thread](ctx, c, "/v1/threads", f.Order,
		"status", string(f.Status), "cwd", f.Cwd, "parent", f.Parent, "matching", f.Matching, "archived", archived,
		"here", f.Here, "failed", trueOrEmpty(f.Failed), "unread", trueOrEmpty(f.Unread))
}

// RequestFilter selects requests. The zero value selects all, oldest first.
type RequestFilter struct {
	Status record.Status
	Thread string // with those beneath it
	Order  Order
}

// Requests lists requests.
func (c *Client) Requests(ctx context.Context, f RequestFilter) iter.Seq2[record.Request, error] {
	return list[record.Request](ctx, c, "/v1/requests", f.Order, "status", string(f.Status), "thread", f.Thread)
}

// Runs lists a thread's runs.
func (c *Client) Runs(ctx context.Context, thread string, order Order) iter.Seq2[record.Run, error] {
	return list[record.Run](ctx, c, pathOf(record.KindThread, thread)+"/runs", order)
}

// Tasks lists the tasks that a thread has delegated.
func (c *Client) Tasks(ctx context.Context, thread string, order Order) iter.Seq2[record.Task, error] {
	return list[record.Task](ctx, c, pathOf(record.KindThread, thread)+"/tasks", order)
}

// Items lists a thread's timeline.
func (c *Client) Items(ctx context.Context, thread string, order Order) iter.Seq2[record.Item, error] {
	return list[record.Item](ctx, c, pathOf(record.KindThread, thread)+"/items", order)
}

func list[R any](ctx context.Context, c *Client, path string, order Order, filter ...string) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		for cursor := ""; ; {
			pairs := append([]string{"order", string(order), "cursor", cursor}, filter...)
			page, err := call[record.Page[R]](ctx, c, http.MethodGet, path+query(pairs...), nil)
			if err != nil {
				yield(*new(R), err)
				return
			}
			for _, r := range page.Items {
				if !yield(r, nil) {
					return
				}
			}
			cursor = page.Next
			if cursor == "" {
				return
			}
		}
	}
}

// Collect returns all of a list.
func Collect[R any](list iter.Seq2[R, error]) ([]R, error) {
	all := []R{}
	for r, err := range list {
		if err != nil {
			return nil, err
		}
		all = append(all, r)
	}
	return all, nil
}
