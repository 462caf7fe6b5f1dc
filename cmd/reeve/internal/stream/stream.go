// Package stream follows the daemon's events across lost links. It owns how long to wait for a daemon to come back,
// and knows nothing of what the events mean.
package stream

import (
	"context"
	"errors"
	"iter"
	"math"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// Patience is how long a command that is waiting for something waits for a daemon to come back. One that only watches never gives up.
const (
	Patience = 15 * time.Second
	ForEver  = time.Duration(math.MaxInt64)
)

// LinkLost is what a person is told of that.
const LinkLost = "The link to the daemon is lost. Reconnecting…"

// Follow yields a stream's events across lost links. An event without a type
// marks a loss, and an error is the end.
func Follow(ctx context.Context, daemon *client.Client, thread string, patience time.Duration) iter.Seq2[record.Event, error] {
	return func(yield func(record.Event, error) bool) {
		var lostAt time.Time
		connected := false
		for event, err := range daemon.Follow(ctx, thread, "") {
			switch {
			case err == nil:
				lostAt = time.Time{}
				connected = true
			case IsRefusal(err) || !connected || !lostAt.IsZero() && time.Since(lostAt) > patience:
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

// Apply brings a view up to date with what Follow yielded.
func Apply(view *client.View, event record.Event, console *term.Console) {
	if event.Type != "" {
		view.Apply(event)
		return
	}
	view.Disconnected()
	console.Hint(LinkLost)
}

// Snapshot returns the threads that are not archived, and all that is live in them.
func Snapshot(ctx context.Context, daemon *client.Client) (record.State, error) {
	next, stop := iter.Pull2(Follow(ctx, daemon, "", Patience))
	defer stop()
	first, err, _ := next()
	return first.Change.State, err
}

// Next is what a stream has yielded.
type Next struct {
	Event record.Event
	Err   error
}

// Forward sends all that a stream yields to a channel, for a loop that has more to wait for. It returns when that or ctx ends.
func Forward(ctx context.Context, events iter.Seq2[record.Event, error], to chan<- Next) {
	for event, err := range events {
		select {
		case to <- Next{event, err}:
		case <-ctx.Done():
			return
		}
	}
}

// IsRefusal reports whether the daemon has said no, so that trying again would not help.
func IsRefusal(err error) bool {
	_, isProblem := errors.AsType[*record.Problem](err)
	return isProblem && !errors.Is(err, record.Unavailable)
}
