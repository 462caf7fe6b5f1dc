package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"sync/atomic"
	"time"

	fastjson "github.com/segmentio/encoding/json"

	"github.com/reeve-runtime/reeve/actors/record"
)

const (
	// A link is dead after this many heartbeats without a byte, though never sooner than minSilence.
	silentHeartbeats = 3
	minSilence       = time.Second
	// firstSilence is the allowance until a ping has said what the heartbeat is.
	firstSilence = 15 * time.Second
	watchEvery   = 250 * time.Millisecond

	firstRetry = 50 * time.Millisecond
	maxRetry   = 2 * time.Second
)

var errSilent = errors.New("the daemon has gone silent")

// Follow yields the events of one thread and those beneath it, with items and text, or of all
// threads for "". They start after lastID, or with a snapshot if that is "" or of no use.
//
// When the link is lost, Follow yields the error and then resumes where it was,
// so that no change is missed or repeated. It ends when ctx does, or after a
// refusal that trying again cannot cure. Pings are not yielded.
func (c *Client) Follow(ctx context.Context, thread, lastID string) iter.Seq2[record.Event, error] {
	return func(yield func(record.Event, error) bool) {
		for lastID, retry := lastID, firstRetry; ; retry = min(2*retry, maxRetry) {
			err := c.connect(ctx, thread, lastID, func(event record.Event) bool {
				if event.ID != "" {
					lastID = event.ID
				}
				retry = firstRetry
				return yield(event, nil)
			})
			if err == nil || ctx.Err() != nil {
				return
			}
			if !yield(record.Event{}, err) || isLastingRefusal(err) {
				return
			}
			select {
			case <-time.After(retry):
			case <-ctx.Done():
				return
			}
		}
	}
}

// connect reads one connection. It returns nil only if deliver has asked for no more.
func (c *Client) connect(ctx context.Context, thread, lastID string, deliver func(record.Event) bool) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	link := &watchedLink{allowance: firstSilence}
	link.expect()
	go link.watch(ctx, cancel)
	body, err := c.open(ctx, http.MethodGet, "/v1/events"+query("thread", thread), nil, func(header http.Header) {
		header.Set("Accept", "text/event-stream")
		header.Set("Last-Event-ID", lastID)
	})
	if err != nil {
		return err
	}
	defer body.Close()
	link.body = body

	for lines := bufio.NewReaderSize(link, 64<<10); ; {
		event, data, err := readEvent(lines)
		if err != nil {
			if cause := context.Cause(ctx); cause != nil {
				err = cause
			}
			return fmt.Errorf("the link to the daemon was lost: %w", err)
		}
		switch event.Type {
		case record.EventPing:
			var ping struct {
				IntervalMS int64 `json:"interval_ms"`
			}
			if json.Unmarshal(data, &ping) == nil {
				link.allowance = max(silentHeartbeats*time.Duration(ping.IntervalMS)*time.Millisecond, minSilence)
			}
		case record.EventSnapshot, record.EventChange, record.EventLive:
			if err := fastjson.Unmarshal(data, &event.Change); err != nil {
				return fmt.Errorf("the daemon sent an unreadable %s: %w", event.Type, err)
			}
			if !deliver(event) {
				return nil
			}
		}
	}
}

// watchedLink times only the waits for bytes, so that a slow caller is not taken for a dead link.
type watchedLink struct {
	body      io.Reader
	allowance time.Duration
	deadline  atomic.Int64 // by the wall clock, which unlike a timer goes on while the machine sleeps; zero between waits
}

func (l *watchedLink) expect() { l.deadline.Store(time.Now().Add(l.allowance).UnixNano()) }

func (l *watchedLink) Read(p []byte) (int, error) {
	l.expect()
	defer l.deadline.Store(0)
	return l.body.Read(p)
}

func (l *watchedLink) watch(ctx context.Context, cancel context.CancelCauseFunc) {
	ticker := time.NewTicker(watchEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			if deadline := l.deadline.Load(); deadline != 0 && time.Now().UnixNano() > deadline {
				cancel(errSilent)
			}
		}
	}
}

// readEvent reads up to a blank line. An event that the link cuts short is not returned.
func readEvent(lines *bufio.Reader) (event record.Event, data []byte, _ error) {
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return record.Event{}, nil, err
		}
		line = bytes.TrimRight(line, "\r\n")
		if len(line) == 0 {
			return event, data, nil
		}
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(field) {
		case "id":
			event.ID = string(value)
		case "event":
			event.Type = record.EventType(value)
		case "data":
			if data == nil {
				data = value // which is long in a flood, and nobody else's
			} else {
				data = append(data, value...)
			}
		}
	}
}
