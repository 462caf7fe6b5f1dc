package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/reeve-runtime/reeve/actors/record"
)

// Providers lists the providers.
func (c *Client) Providers(ctx context.Context) ([]record.Provider, error) {
	page, err := call[record.Page[record.Provider]](ctx, c, http.MethodGet, "/v1/providers", nil)
	return page.Items, err
}

// Models lists a provider's. The daemon starts it to ask, which can take seconds.
func (c *Client) Models(ctx context.Context, provider string) ([]record.Model, error) {
	page, err := call[record.Page[record.Model]](ctx, c, http.MethodGet, "/v1/providers/"+url.PathEscape(provider)+"/models", nil)
	return page.Items, err
}

// Conversations lists those that a provider has for a directory, or for "", those of every tested one that is installed.
func (c *Client) Conversations(ctx context.Context, provider, cwd string) (record.Conversations, error) {
	return call[record.Conversations](ctx, c, http.MethodGet, "/v1/conversations"+query("provider", provider, "cwd", cwd), nil)
}
