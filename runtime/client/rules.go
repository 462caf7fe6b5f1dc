package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/reeve-runtime/reeve/actors/record"
)

// Rules lists those that are for all threads, oldest first.
func (c *Client) Rules(ctx context.Context) ([]record.Rule, error) {
	return callForItems[record.Rule](ctx, c, http.MethodGet, "/v1/rules", nil)
}

// AddRule adds one for all threads, or returns the one that says the same.
func (c *Client) AddRule(ctx context.Context, rule record.Rule) (record.Rule, error) {
	return call[record.Rule](ctx, c, http.MethodPost, "/v1/rules", rule)
}

// RemoveRule removes the one that has this id.
func (c *Client) RemoveRule(ctx context.Context, id string) error {
	_, err := call[struct{}](ctx, c, http.MethodDelete, "/v1/rules/"+url.PathEscape(id), nil)
	return err
}
