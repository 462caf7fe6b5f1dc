package httpapi

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
)

// maxStreams is how many clients may follow at once.
const maxStreams = 1000

type streamInput struct {
	Thread string `query:"thread" doc:"Only this thread and those beneath it, with their items and text."`
	LastID string `header:"Last-Event-ID" doc:"Resume after this event."`
}

func (s *server) streamRoute() {
	op := s.operation("GET /v1/events", "stream", "Follow every change")
	op.Responses["200"] = s.response(
		"Server-sent events: snapshot and change, whose data has this schema; live; and ping.", "text/event-stream", record.Change{})
	route(s, op, func(_ context.Context, in *streamInput) (*huma.StreamResponse, error) {
		thread, err := s.threadFilter(in.Thread)
		return &huma.StreamResponse{Body: func(ctx huma.Context) {
			r, w := humago.Unwrap(ctx)
			s.stream(r.Context(), w, persistence.NewFeed(s.Store, thread, in.LastID))
		}}, err
	})
}

func (s *server) stream(ctx context.Context, w http.ResponseWriter, feed *persistence.Feed) {
	streams := s.streams.Add(1)
	defer s.streams.Add(-1)
	if streams > maxStreams {
		s.writeProblem(w, record.Unavailable.Errorf("%d clients are already following the stream", maxStreams))
		return
	}
	s.Metrics.StreamClients.Inc()
	defer s.Metrics.StreamClients.Dec()
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no")
	link := http.NewResponseController(w)
	heartbeat := time.NewTicker(s.Heartbeat)
	defer heartbeat.Stop()

	// The first ping comes at once, so that a client knows what silence means.
	ping, stopped := true, false
	for ctx.Err() == nil {
		changed := s.Store.Changed()
		events, err := feed.Next()
		if err != nil {
			s.Logger.Error("a stream failed", "error", err)
			return
		}
		if ping {
			events = append(events, record.Event{Type: record.EventPing})
			ping = false
		}
		if len(events) > 0 {
			requests := pendingIn(events) // and no more of them is kept while the client is waited for
			if _, err := w.Write(s.encode(events)); err != nil || link.Flush() != nil {
				return
			}
			s.Metrics.Sent(requests...)
			changed = immediately
		} else if stopped {
			return // the client has had the last change
		}
		select {
		case <-changed:
		case <-heartbeat.C:
			ping = true
		case <-s.Stopped:
			stopped = true
		case <-ctx.Done():
			return
		}
	}
}

func pendingIn(events []record.Event) (ids []string) {
	for _, event := range events {
		ids = append(ids, pendingAmong(event.Change.Requests...)...)
	}
	return ids
}

var immediately = func() <-chan struct{} {
	closed := make(chan struct{})
	close(closed)
	return closed
}()

func (s *server) encode(events []record.Event) []byte {
	var out bytes.Buffer
	data := json.NewEncoder(&out)
	data.SetEscapeHTML(false)
	for _, event := range events {
		if event.ID != "" {
			fmt.Fprintf(&out, "id: %s\n", event.ID)
		}
		fmt.Fprintf(&out, "event: %s\ndata: ", event.Type)
		if event.Type == record.EventPing {
			fmt.Fprintf(&out, "{\"interval_ms\":%d}\n", s.Heartbeat.Milliseconds())
		} else if err := data.Encode(event.Change); err != nil {
			panic(err) // it was JSON a moment ago, in the store
		}
		out.WriteByte('\n')
	}
	return out.Bytes()
}
