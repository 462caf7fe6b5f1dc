package main

import (
	"context"
	"errors"
	"iter"
	"math"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// linkPatience is how long a command that is waiting for something waits for a daemon to come back. One that only watches never gives up.
const (
	linkPatience = 15 * time.Second
	forEver      = time.Duration(math.MaxInt64)
)

const linkLost = "The link to the daemon is lost. Reconnecting…"

// follow yields a stream's events across lost links. An event without a type
// marks a loss, and an error is the end.
func (c *cli) follow(ctx context.Context, thread string, patience time.Duration) iter.Seq2[record.Event, error] {
	return func(yield func(record.Event, error) bool) {
		var lostAt time.Time
		connected := false
		for event, err := range c.daemon.Follow(ctx, thread, "") {
			_, refused := errors.AsType[*record.Problem](err)
			refused = refused && !errors.Is(err, record.Unavailable)
			switch {
			case err == nil:
				lostAt = time.Time{}
				connected = true
			case refused || !connected || !lostAt.IsZero() && time.Since(lostAt) > patience:
				yield(record.Event{}, err)
				return
			case lostAt.IsZero():
				lostAt = time.Now()
			default:
				continue
			}
			if !yield(event, nil) {
				return
			}
		}
		yield(record.Event{}, exit.WhyEnded(ctx))
	}
}

// apply brings a view up to date with what follow yielded.
func (c *cli) apply(view *client.View, event record.Event) {
	if event.Type != "" {
		view.Apply(event)
		return
	}
	view.Disconnected()
	c.hint(linkLost)
}

// snapshot returns the threads that are not archived, and all that is live in them.
func (c *cli) snapshot(ctx context.Context) (record.State, error) {
	next, stop := iter.Pull2(c.follow(ctx, "", linkPatience))
	defer stop()
	first, err, _ := next()
	return first.Change.State, err
}

// isLive is for what a view gives, which is nil for a record that a snapshot has left out.
func isLive(r record.Record) bool { return r != nil && r.Live() }
