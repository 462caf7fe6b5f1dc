package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/reeve-runtime/reeve/actors/record"
)

// Providers lists those of the daemon's machine.
func (c *Client) Providers(ctx context.Context) ([]record.Provider, error) {
	return c.ProvidersOn(ctx, "")
}

// ProvidersOn lists a worker's, as it last gave them. The worker "" is the daemon's machine.
func (c *Client) ProvidersOn(ctx context.Context, worker string) ([]record.Provider, error) {
	return callForItems[record.Provider](ctx, c, http.MethodGet, "/v1/providers"+query("worker", worker), nil)
}

// Models lists a provider's. The daemon starts it to ask, which can take seconds.
func (c *Client) Models(ctx context.Context, provider string) ([]record.Model, error) {
	return c.ModelsOn(ctx, "", provider)
}

// ModelsOn is Models for a worker's provider.
func (c *Client) ModelsOn(ctx context.Context, worker, provider string) ([]record.Model, error) {
	return callForItems[record.Model](ctx, c, http.MethodGet, "/v1/providers/"+url.PathEscape(provider)+"/models"+query("worker", worker), nil)
}

// Conversations lists those that a provider has for a directory, or for "", those of every tested one that is installed.
func (c *Client) Conversations(ctx context.Context, provider, cwd string) (record.Conversations, error) {
	return c.ConversationsOn(ctx, "", provider, cwd)
}

// ConversationsOn is Conversations for a directory on a worker.
func (c *Client) ConversationsOn(ctx context.Context, worker, provider, cwd string) (record.Conversations, error) {
	return call[record.Conversations](ctx, c, http.MethodGet, "/v1/conversations"+query("worker", worker, "provider", provider, "cwd", cwd), nil)
}
