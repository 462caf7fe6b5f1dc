package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/reeve-runtime/reeve/actors/record"
)

// Workers lists the other machines that agents can run on.
func (c *Client) Workers(ctx context.Context) ([]record.Worker, error) {
	return callForItems[record.Worker](ctx, c, http.MethodGet, "/v1/workers", nil)
}

// Worker describes one.
func (c *Client) Worker(ctx context.Context, name string) (record.Worker, error) {
	return call[record.Worker](ctx, c, http.MethodGet, workerPath(name), nil)
}

// AddWorker lets a machine join under a name. Its join string is given only now.
func (c *Client) AddWorker(ctx context.Context, name string) (record.Worker, error) {
	return call[record.Worker](ctx, c, http.MethodPost, "/v1/workers", record.AddWorker{Name: name})
}

// DrainWorker has one be given no new work, or calls that off.
func (c *Client) DrainWorker(ctx context.Context, name string, draining bool) (record.Worker, error) {
	return call[record.Worker](ctx, c, http.MethodPatch, workerPath(name), record.UpdateWorker{Draining: draining})
}

// RemoveWorker ends one's sessions, and shuts it out.
func (c *Client) RemoveWorker(ctx context.Context, name string) error {
	_, err := call[struct{}](ctx, c, http.MethodDelete, workerPath(name), nil)
	return err
}

func workerPath(name string) string { return "/v1/workers/" + url.PathEscape(name) }
