package main

import (
	"context"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

// markTimeout is how long a command that has done its work waits to mark a thread read.
const markTimeout = 5 * time.Second

// markRead is given a thread as it was when its outcome was shown. A run that has closed since leaves it unread.
func (c *cli) markRead(ctx context.Context, shown record.Record) {
	t, _ := shown.(record.Thread)
	if !t.Unread {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, markTimeout)
	defer cancel()
	_, _ = c.daemon.MarkRead(ctx, t.ID, t.LastRun.ID) // a token that may only read is refused, and has been shown the outcome no less
}
