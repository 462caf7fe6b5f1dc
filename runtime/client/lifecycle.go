package client

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

// Status describes the daemon, and counts what is live.
func (c *Client) Status(ctx context.Context) (record.Daemon, error) {
	return call[record.Daemon](ctx, c, http.MethodGet, "/v1/status", nil)
}

// Shutdown has the daemon begin to shut down. With drain, it takes no new work, and first lets what is running finish.
func (c *Client) Shutdown(ctx context.Context, drain bool) error {
	_, err := call[struct{}](ctx, c, http.MethodPost, "/v1/shutdown"+query("drain", strconv.FormatBool(drain)), nil)
	return err
}

// DrainFor is Shutdown with a drain that ends what is left after timeout.
func (c *Client) DrainFor(ctx context.Context, timeout time.Duration) error {
	_, err := call[struct{}](ctx, c, http.MethodPost, "/v1/shutdown"+query("drain", "true", "timeout", timeout.String()), nil)
	return err
}

// CancelDrain calls a drain off, if there is one.
func (c *Client) CancelDrain(ctx context.Context) error {
	_, err := call[struct{}](ctx, c, http.MethodDelete, "/v1/shutdown", nil)
	return err
}

// Restart replaces the daemon with the program that is now on its disk, and returns the new one once it is ready.
func (c *Client) Restart(ctx context.Context) (record.Daemon, error) {
	old, err := c.Status(ctx)
	if err != nil {
		return old, err
	}
	if _, err := call[struct{}](ctx, c, http.MethodPost, "/v1/restart", nil); err != nil {
		return old, err
	}
	// The listener stays open, so a request waits for the new daemon, unless the old one takes it or drops it.
	for ; ; time.Sleep(firstRetry) {
		now, err := c.Status(ctx)
		if err == nil && !now.StartedAt.Equal(old.StartedAt) || errors.Is(err, ErrNoDaemon) || ctx.Err() != nil {
			return now, err
		}
	}
}
