// Package notify tells a person's own programs and services when an agent waits.
//
// It follows the store's feed as any client would, and so cannot hold up the
// daemon. Nothing is retried: a request that is missed is still in the inbox.
package notify

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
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
	Dir     datadir.Dir
	Targets []Target
	BaseURL string // of links
	Logger  *slog.Logger
}

type notifier struct {
	Config
	queued map[string]chan struct{} // by the key of a target, wakes its sender

	mu sync.Mutex
	waiting
	busy    map[string]bool      // top-level threads
	idledAt map[string]time.Time // when each last became idle, for as long as that is true and is waiting to be told
}

// Start notifies of what the last daemon left waiting, and of what happens from now on, until stop is called. That cuts short what is being sent.
func Start(config Config) (stop func(), _ error) {
	if len(config.Targets) == 0 {
		return func() {}, nil
	}
	config.Targets = withoutRepeats(config.Targets)
	n := &notifier{Config: config, queued: map[string]chan struct{}{}, busy: map[string]bool{}, idledAt: map[string]time.Time{}}
	feed := persistence.NewFeed(config.Store, "", "")
	events, err := feed.Next()
	if err != nil {
		return nil, err
	}
	n.load()
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	for _, target := range config.Targets {
		n.queued[target.key()] = make(chan struct{}, 1)
	}
	n.take(events, time.Now())
	for i := range config.Targets {
		running.Go(func() { n.serve(ctx, i) })
	}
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
	offered := false
	for _, event := range events {
		known := n.Latest
		for _, r := range event.Change.Requests {
			if r.Live() && (event.Type != record.EventSnapshot || r.CreatedAt.After(known)) {
				n.offer(occasion{Request, r.ID, r.CreatedAt})
				offered = true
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
				n.offer(occasion{ThreadIdle, t.ID, now})
				n.forgetIfTold(t.ID)
				offered = true
			}
		}
		for _, id := range event.Change.Deleted {
			delete(n.idledAt, id)
			delete(n.busy, id)
		}
	}
	if offered {
		n.save()
	}
}

// offer queues an occasion for the targets that want it.
func (n *notifier) offer(o occasion) {
	if o.Event == Request && o.At.After(n.Latest) {
		n.Latest = o.At
	}
	for i, target := range n.Targets {
		key := target.key()
		switch {
		case !slices.Contains(target.On, o.Event):
		case len(n.Queues[key]) >= maxWaiting:
			n.Logger.Warn("a notification was dropped, since too many are waiting", "notify", i+1, "record", o.ID)
		default:
			n.Queues[key] = append(n.Queues[key], o)
			select {
			case n.queued[key] <- struct{}{}:
			default:
			}
		}
	}
}

// forgetIfTold keeps the daemon from remembering every thread that has ever been idle.
func (n *notifier) forgetIfTold(thread string) {
	for _, queue := range n.Queues {
		if slices.ContainsFunc(queue, func(o occasion) bool { return o.ID == thread }) {
			return
		}
	}
	delete(n.idledAt, thread)
}

// serve sends one target its notifications, one at a time. All wait equally long, so the first is always the next due.
func (n *notifier) serve(ctx context.Context, i int) {
	target := n.Targets[i]
	for {
		o, isDue := n.awaitNext(ctx, target)
		if !isDue {
			return
		}
		var err error
		if m, stillTrue := n.compose(o); stillTrue {
			err = target.send(ctx, m)
		}
		if err != nil && ctx.Err() != nil {
			return // it was cut short, and is left for the next daemon
		}
		if err != nil {
			n.Logger.Warn("a notification failed", "notify", i+1, "record", o.ID, "error", err)
		}
		n.dequeue(target)
	}
}

// dequeue drops what a target has just been sent.
func (n *notifier) dequeue(target Target) {
	n.mu.Lock()
	defer n.mu.Unlock()
	queue := n.Queues[target.key()]
	n.Queues[target.key()] = queue[1:]
	n.forgetIfTold(queue[0].ID)
	n.save()
}

// awaitNext reports false once ctx has ended.
func (n *notifier) awaitNext(ctx context.Context, target Target) (_ occasion, isDue bool) {
	for ctx.Err() == nil {
		n.mu.Lock()
		queue := n.Queues[target.key()]
		n.mu.Unlock()
		var due <-chan time.Time
		if len(queue) > 0 {
			due = time.After(time.Until(queue[0].At.Add(target.After)))
		}
		select {
		case <-due:
			return queue[0], true
		case <-n.queued[target.key()]:
		case <-ctx.Done():
		}
	}
	return occasion{}, false
}
