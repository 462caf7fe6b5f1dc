package client

import (
	"context"
	"net/http"

	"github.com/reeve-runtime/reeve/actors/record"
)

// Search selects a page of hits.
type Search struct {
	Words  string // all of them, in any case. Those in double quotes count as one
	Thread string // with those beneath it
	Limit  int
	Cursor string // the Next of the page before
}

// Search finds prompts, replies and commands, newest first.
func (c *Client) Search(ctx context.Context, s Search) (record.Page[record.Hit], error) {
	return call[record.Page[record.Hit]](ctx, c, http.MethodGet,
		"/v1/search"+query("q", s.Words, "thread", s.Thread, "limit", numberOrEmpty(s.Limit), "cursor", s.Cursor), nil)
}

// UsageFilter selects and groups what has been spent. The zero value gives the last 100 days on which anything was.
type UsageFilter struct {
	By           record.Grouping
	Since, Until string // the first day and the last, such as 2026-01-31
	Zone         string // such as Europe/Paris; the default is the daemon's
	Thread       string // with those beneath it
	Limit        int
}

// Usage adds up tokens and cost.
func (c *Client) Usage(ctx context.Context, f UsageFilter) (record.UsageReport, error) {
	return call[record.UsageReport](ctx, c, http.MethodGet,
		"/v1/usage"+query("by", string(f.By), "since", f.Since, "until", f.Until, "zone", f.Zone, "thread", f.Thread, "limit", numberOrEmpty(f.Limit)), nil)
}
