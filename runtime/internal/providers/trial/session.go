package trial

import (
	"context"
	"iter"
	"time"

	"github.com/reeve-runtime/reeve/actors"
	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
)

// session stands in for a session's actor, at the daemon's end of a link.
type session struct {
	link    actors.Link
	frames  chan link.Up
	over    chan struct{}
	failure string // why facts has ended
}

func (s *session) Received(frame link.Up) {
	select {
	case s.frames <- frame:
	case <-s.over:
	}
}

func (s *session) Broke() { s.Unreachable("its shim was killed") }

func (s *session) Unreachable(reason string) { s.Received(link.Refused{Reason: reason}) }

func (s *session) end() {
	close(s.over)
	s.link.Close() // and its lease is zero
}

// facts yields what the provider does, until it fails or exits.
func (s *session) facts(ctx context.Context) iter.Seq[provider.Fact] {
	return func(yield func(provider.Fact) bool) {
		for s.failure == "" {
			for _, event := range s.next(ctx).Events {
				switch fact := event.Fact.(type) {
				case provider.Failed:
					s.failure = fact.Error
				case provider.Panicked:
					s.failure = "Reeve failed on its output: " + fact.Reason
				}
				if s.failure != "" || !yield(event.Fact) {
					return
				}
			}
		}
	}
}

func (s *session) next(ctx context.Context) (batch link.Batch) {
	select {
	case <-ctx.Done():
		s.failure = context.Cause(ctx).Error()
	case frame := <-s.frames:
		switch frame := frame.(type) {
		case link.Refused:
			s.failure = frame.Reason
		case link.Batch:
			s.link.Send(link.Ack{Cursor: frame.Number})
			batch = frame
		}
	}
	return batch
}

func (s *session) stderr() string {
	s.link.Send(link.Sync{})
	for overdue := time.After(stderrWait); ; {
		select {
		case <-overdue:
			return ""
		case frame := <-s.frames:
			switch frame := frame.(type) {
			case link.Synced:
				return frame.Stderr
			case link.Batch:
				s.link.Send(link.Ack{Cursor: frame.Number})
			}
		}
	}
}
