// Package notify tells a person's own programs and services when an agent waits.
//
// It follows the store's feed as any client would, and so cannot hold up the
// daemon. Nothing is retried: the inbox is the record, and this is only the bell.
package notify

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
)

// The events.
const (
	Request    = "request"     // one is pending
	ThreadIdle = "thread_idle" // a top-level thread has no work left
)

// maxWaiting is how many notifications may wait for one target. Any more are dropped.
const maxWaiting = 1000

// Target is one program or URL.
type Target struct {
	Command []string
	URL     string
	On      []string
	After   time.Duration
}

// Config is what is followed, and who is told.
type Config struct {
	Store   *persistence.Store
	Targets []Target
	BaseURL string // of links
	Logger  *slog.Logger
}

// occasion is something that may still be worth a notification when it is due.
type occasion struct {
	event, id string
	at        time.Time
}

type notifier struct {
	Config
	queues []chan occasion // by target

	mu      sync.Mutex
	busy    map[string]bool      // top-level threads
	idledAt map[string]time.Time // when each last became idle, unless it is busy again
}

// Start notifies of what happens from now on, until stop is called. That cuts short what is being sent.
func Start(config Config) (stop func(), _ error) {
	if len(config.Targets) == 0 {
		return func() {}, nil
	}
	n := &notifier{Config: config, busy: map[string]bool{}, idledAt: map[string]time.Time{}}
	feed := persistence.NewFeed(config.Store, "", "")
	events, err := feed.Next()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	for i := range config.Targets {
		queue := make(chan occasion, maxWaiting)
		n.queues = append(n.queues, queue)
		running.Go(func() { n.serve(ctx, i, queue) })
	}
	n.take(events, time.Now())
	running.Go(func() { n.follow(ctx, feed) })
	return func() {
		cancel()
		running.Wait()
	}, nil
}

func (n *notifier) follow(ctx context.Context, feed *persistence.Feed) {
	for ctx.Err() == nil {
		changed := n.Store.Changed()
		events, err := feed.Next()
		if err != nil {
			n.Logger.Error("notifications have stopped", "error", err)
			return
		}
		n.take(events, time.Now())
		if len(events) == 0 {
			select {
			case <-changed:
			case <-ctx.Done():
			}
		}
	}
}

func (n *notifier) take(events []record.Event, now time.Time) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, event := range events {
		for _, r := range event.Change.Requests {
			if r.Live() {
				n.offer(occasion{Request, r.ID, r.CreatedAt}, event.Type == record.EventSnapshot, now)
			}
		}
		for _, t := range event.Change.Threads {
			switch {
			case t.Parent != "":
			case t.Status != record.Idle:
				n.busy[t.ID] = true
				delete(n.idledAt, t.ID)
			case n.busy[t.ID]:
				delete(n.busy, t.ID)
				n.idledAt[t.ID] = now
				n.offer(occasion{ThreadIdle, t.ID, now}, false, now)
			}
		}
		for _, id := range event.Change.Deleted {
			delete(n.idledAt, id)
		}
	}
}

// offer queues an occasion for the targets that want it. One from before a restart has been sent, unless it is not yet due.
func (n *notifier) offer(o occasion, old bool, now time.Time) {
	for i, target := range n.Targets {
		if !slices.Contains(target.On, o.event) || old && o.at.Add(target.After).Before(now) {
			continue
		}
		select {
		case n.queues[i] <- o:
		default:
			n.Logger.Warn("a notification was dropped, since too many are waiting", "notify", i+1, "record", o.id)
		}
	}
}

// serve sends one target its notifications, one at a time. All wait equally long, so the first is always the next due.
func (n *notifier) serve(ctx context.Context, i int, queue <-chan occasion) {
	for target := n.Targets[i]; ; {
		var o occasion
		select {
		case o = <-queue:
		case <-ctx.Done():
			return
		}
		select {
		case <-time.After(time.Until(o.at.Add(target.After))):
		case <-ctx.Done():
			return
		}
		if m, stillTrue := n.compose(o); stillTrue {
			if err := target.send(ctx, m); err != nil && ctx.Err() == nil {
				n.Logger.Warn("a notification failed", "notify", i+1, "record", o.id, "error", err)
			}
		}
	}
}
