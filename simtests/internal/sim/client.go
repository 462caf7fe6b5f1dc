package sim

import (
	"slices"
	"strconv"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// streamClient joins the production feed to the production view, by a link that can stall or die.
type streamClient struct {
	w      *world
	label  string
	thread string // the one that it follows, or "" for all
	view   client.View
	task   task

	feed      *persistence.Feed // nil while it is disconnected
	inFlight  []record.Event
	fuse      int // the link dies after this many events; negative for never
	stalled   bool
	seq       uint64
	snapshots int
	compared  []comparison // for each record that it follows, in order of creation
}

func (w *world) client(label string) *streamClient {
	if i := slices.IndexFunc(w.clients, func(c *streamClient) bool { return c.label == label }); i >= 0 {
		return w.clients[i]
	}
	return nil
}

func (w *world) addClient(label, thread string) *streamClient {
	c := &streamClient{w: w, label: label, thread: thread}
	c.task.step = c.step
	w.clients = append(w.clients, c)
	return c
}

func (c *streamClient) connect(fuse int) {
	c.drop()
	c.feed = persistence.NewFeed(c.w.disk, c.thread, c.view.LastID())
	c.fuse = fuse
	c.w.wake(&c.task)
}

func (c *streamClient) drop() {
	c.feed = nil
	c.inFlight = nil
	c.view.Disconnected()
}

func (c *streamClient) step() (more bool) {
	w := c.w
	if c.feed == nil || c.stalled {
		w.reach(clientFallsBehind, c.feed != nil && c.missed(c.seq, w.disk.seq()) > 0)
		return false
	}
	if len(c.inFlight) == 0 {
		var err error
		c.inFlight, err = c.feed.Next()
		w.require(err == nil, "the stream works", "%s: %v", c.label, err)
		return len(c.inFlight) > 0
	}
	event := c.inFlight[0]
	if c.fuse == 0 || c.fuse > 0 && event.Type == record.EventLive {
		w.reach(clientDiesInReplay, c.missed(c.seq, w.disk.seq()) > 0)
		c.drop()
		return false
	}
	c.inFlight = c.inFlight[1:]
	c.fuse--
	c.take(event)
	return true
}

func (c *streamClient) take(event record.Event) {
	w, before := c.w, c.seq
	if event.ID != "" {
		_, number, _ := strings.Cut(event.ID, "-")
		c.seq, _ = strconv.ParseUint(number, 10, 64) // a wrong one fails the checks below
	}
	switch event.Type {
	case record.EventSnapshot:
		c.snapshots++
		w.reach(clientPrunedOut, c.snapshots > 1)
	case record.EventChange:
		w.reach(clientReplays, !c.view.Live())
		w.require(c.seq > before && c.missed(before, c.seq-1) == 0, "a client gets each change once, in order",
			"%s got change %d after %d", c.label, c.seq, before)
	default:
	}
	c.view.Apply(event)
	w.checkView(c)
}

// missed counts the changes for this client after one place in the log, up to another.
func (c *streamClient) missed(after, upTo uint64) (count int) {
	for _, entry := range c.w.disk.log[after:upTo] {
		if change := c.w.disk.seenBy(c.thread, entry.change); !change.Empty() {
			count++
		}
	}
	return count
}

func defineClientVerbs(define func(string, action)) {
	define("client CLIENT follows THREAD", func(w *world, m *move) bool {
		thread := ""
		if target := w.find(m, m.args[1]); target != nil {
			thread = target.ID
		}
		possible := w.daemon.serving() && w.client(m.args[0]) == nil && (thread != "" || m.args[1] == "everything")
		if possible {
			w.addClient(m.args[0], thread).connect(-1)
		}
		return possible
	})
	known := func(pattern string, do func(*world, *streamClient)) {
		define("client CLIENT "+pattern, func(w *world, m *move) bool {
			c := w.client(m.args[0])
			possible := c != nil && w.daemon.serving()
			if possible {
				do(w, c)
			}
			return possible
		})
	}
	known("drops", func(_ *world, c *streamClient) { c.drop() })
	known("reconnects", func(_ *world, c *streamClient) { c.connect(-1) })
	known("reconnects and dies halfway", func(w *world, c *streamClient) { c.connect(w.rand.IntN(4)) })
	known("stalls", func(_ *world, c *streamClient) { c.stalled = true })
	known("reads again", func(w *world, c *streamClient) {
		c.stalled = false
		w.wake(&c.task)
	})
}
