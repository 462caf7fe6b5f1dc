package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/reeve-runtime/reeve/actors/record"
)

// CreateToken makes a token. Its secret is given only now.
func (c *Client) CreateToken(ctx context.Context, create record.CreateToken) (record.Token, error) {
	return call[record.Token](ctx, c, http.MethodPost, "/v1/tokens", create)
}

// Tokens lists the tokens, without their secrets.
func (c *Client) Tokens(ctx context.Context) ([]record.Token, error) {
	return callForItems[record.Token](ctx, c, http.MethodGet, "/v1/tokens", nil)
}

// OwnToken describes the token that the client sends.
func (c *Client) OwnToken(ctx context.Context) (record.Token, error) {
	return call[record.Token](ctx, c, http.MethodGet, "/v1/token", nil)
}

// RevokeToken makes a token useless, and ends its streams.
func (c *Client) RevokeToken(ctx context.Context, name string) error {
	_, err := call[struct{}](ctx, c, http.MethodDelete, "/v1/tokens/"+url.PathEscape(name), nil)
	return err
}
