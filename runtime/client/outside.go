package client

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

// presenceRetry is the pause before BePresent tries again, which is far less than the daemon waits.
const presenceRetry = 250 * time.Millisecond

// HandOff gives an idle thread to its provider's own terminal, and says how to open that. BePresent must follow at once.
func (c *Client) HandOff(ctx context.Context, thread string) (record.Handoff, error) {
	return call[record.Handoff](ctx, c, http.MethodPost, pathOf(record.KindThread, thread)+"/handoff", nil)
}

// BePresent keeps a thread outside, through any restart of the daemon. Without it, the daemon takes the thread back within seconds.
// It returns nil once the thread is back, and otherwise when ctx ends or the daemon refuses.
func (c *Client) BePresent(ctx context.Context, thread string) error {
	for {
		now, err := call[record.Thread](ctx, c, http.MethodGet, pathOf(record.KindThread, thread)+"/presence", nil)
		if err == nil && now.Outside == "" || isLastingRefusal(err) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(presenceRetry):
		}
	}
}

// TakeBack ends a thread's time outside. For an outside agent's, that stops its tasks.
func (c *Client) TakeBack(ctx context.Context, thread string) (record.Thread, error) {
	return call[record.Thread](ctx, c, http.MethodPost, pathOf(record.KindThread, thread)+"/take-back", nil)
}

// Tools lists those of an agent that runs outside Reeve.
func (c *Client) Tools(ctx context.Context) ([]record.Tool, error) {
	return callForItems[record.Tool](ctx, c, http.MethodGet, "/v1/tools", nil)
}

// CallTool calls one as the outside agent of a thread. A refusal by the tool itself is a result.
func (c *Client) CallTool(ctx context.Context, thread, tool string, arguments json.RawMessage, options ...Option) (record.ToolResult, error) {
	if len(arguments) == 0 {
		arguments = json.RawMessage("{}")
	}
	return call[record.ToolResult](ctx, c, http.MethodPost, pathOf(record.KindThread, thread)+"/tools/"+url.PathEscape(tool), arguments, keyed(options)...)
}
