package client

import (
	"context"
	"net/http"

	"github.com/reeve-runtime/reeve/actors/record"
)

// Projects returns the programs that each provider would load from a directory, and what has been decided about them.
func (c *Client) Projects(ctx context.Context, cwd string) ([]record.Project, error) {
	return callForItems[record.Project](ctx, c, http.MethodGet, "/v1/trust"+query("cwd", cwd), nil)
}

// Trust allows the programs that a directory has now, and returns them.
func (c *Client) Trust(ctx context.Context, cwd string) ([]record.Project, error) {
	return callForItems[record.Project](ctx, c, http.MethodPost, "/v1/trust", map[string]string{"cwd": cwd})
}

// ForgetTrust drops every decision about a directory's project, so that it is asked about again.
func (c *Client) ForgetTrust(ctx context.Context, cwd string) error {
	_, err := call[struct{}](ctx, c, http.MethodDelete, "/v1/trust"+query("cwd", cwd), nil)
	return err
}
