package client

import (
	"context"
	"net/http"

	"github.com/reeve-runtime/reeve/actors/record"
)

// SignIn makes a code that signs one browser in. The dashboard takes it in a link such as URL/#/?code=CODE.
func (c *Client) SignIn(ctx context.Context) (record.SignIn, error) {
	return call[record.SignIn](ctx, c, http.MethodPost, "/v1/sign-in-codes", nil)
}

// URL is where the daemon serves.
func (c *Client) URL() string { return c.url }
