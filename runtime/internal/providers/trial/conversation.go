package trial

import (
	"context"
	"iter"
	"time"

	"github.com/reeve-runtime/reeve/actors"
	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
)

// conversation stands in for a session's actor, at the daemon's end of a link.
type conversation struct {
	link    actors.Link
	frames  chan link.Up
	over    chan struct{}
	failure string // why facts has ended
}

func (c *conversation) Received(frame link.Up) {
	select {
	case c.frames <- frame:
	case <-c.over:
	}
}

func (c *conversation) Broke() { c.Unreachable("its shim was killed") }

func (c *conversation) Unreachable(reason string) { c.Received(link.Refused{Reason: reason}) }

func (c *conversation) end() {
	close(c.over)
	c.link.Close() // and its lease is zero
}

// facts yields what the provider does, until it fails or exits.
func (c *conversation) facts(ctx context.Context) iter.Seq[provider.Fact] {
	return func(yield func(provider.Fact) bool) {
		for c.failure == "" {
			for _, event := range c.next(ctx).Events {
				switch fact := event.Fact.(type) {
				case provider.Failed:
					c.failure = fact.Error
				case provider.Panicked:
					c.failure = "Reeve failed on its output: " + fact.Reason
				}
				if c.failure != "" || !yield(event.Fact) {
					return
				}
			}
		}
	}
}

func (c *conversation) next(ctx context.Context) (batch link.Batch) {
	select {
	case <-ctx.Done():
		c.failure = context.Cause(ctx).Error()
	case frame := <-c.frames:
		switch frame := frame.(type) {
		case link.Refused:
			c.failure = frame.Reason
		case link.Batch:
			c.link.Send(link.Ack{Cursor: frame.Number})
			batch = frame
		}
	}
	return batch
}

func (c *conversation) stderr() string {
	c.link.Send(link.Sync{})
	for overdue := time.After(stderrWait); ; {
		select {
		case <-overdue:
			return ""
		case frame := <-c.frames:
			switch frame := frame.(type) {
			case link.Synced:
				return frame.Stderr
			case link.Batch:
				c.link.Send(link.Ack{Cursor: frame.Number})
			}
		}
	}
}
