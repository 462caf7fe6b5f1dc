// Package hub is the daemon's side of its workers: who may join, who is there, and the way to each one's shims and files.
//
// It decides nothing about a thread. It takes nothing that a worker says on trust, beyond that worker's own sessions.
package hub

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/carrier"
	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
)

// Config is what a hub needs of its daemon.
type Config struct {
	Dir               datadir.Dir
	Listen, Advertise string // with no Listen, every worker stays away
	Version           string
	Logger            *slog.Logger
	Observer          Observer

	MaxFrame int // of a link, in bytes
	// Complete is as in linkio.Conn.
	Complete func(frame any) (any, error)
	// IsStored reports whether an id is a record's.
	IsStored func(id string) bool
}

// Observer is told what no commit shows, and knows what the commits do.
type Observer interface {
	// SessionsOn counts a worker's that are live.
	SessionsOn(worker string) int
	WorkerLeft(worker string)
	WorkerMisbehaved(worker string)
	LeaseExpired()
}

// Tree is told of each change in a worker, in order. It does not wait.
type Tree interface {
	SetWorker(record.Worker)
	RemoveWorker(record.Worker)
}

// Hub is safe for concurrent use.
type Hub struct {
	Config
	server  *server
	running sync.WaitGroup // its own goroutines
	links   sync.WaitGroup

	// saving is held from a change's check until it is on the disk and made. It comes before mu, for which actors wait.
	saving sync.Mutex

	mu      sync.Mutex
	tree    Tree
	members map[string]*member
	changed chan struct{} // is closed and replaced
	closed  bool
}

// member is a worker that has been added.
type member struct {
	row
	present *connection            // nil while it is away
	dialled map[uint64]*connection // all that have its credential, by the server's id
	since   time.Time
	refused string
	removed bool
	shims   map[string]bool // by session, true while one is being ended
}

func newMember(r row) *member {
	return &member{row: r, dialled: map[uint64]*connection{}, shims: map[string]bool{}}
}

// Open reads the roster. Nothing listens until Start.
func Open(config Config) (*Hub, error) {
	rows, err := readRoster(config.Dir)
	h := &Hub{Config: config, members: map[string]*member{}, changed: make(chan struct{})}
	for _, r := range rows {
		h.members[r.Name] = newMember(r)
		if r.Installation != "" {
			h.members[r.Name].since = time.Now().UTC()
		}
	}
	return h, err
}

// Start lets workers join.
func (h *Hub) Start(tree Tree) (err error) {
	h.mu.Lock()
	h.tree = tree
	h.mu.Unlock()
	if h.Listen == "" {
		return nil
	}
	h.server, err = newServer(h)
	if err != nil {
		return err
	}
	return h.server.start()
}

// closeWait is how long workers have to take what is on its way to them, such as their shims' leases.
const closeWait = 2 * time.Second

// Close leaves the workers' shims to their leases.
func (h *Hub) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), closeWait)
	defer cancel()
	h.mu.Lock()
	h.closed = true
	h.announceChange()
	var all []*connection
	for _, m := range h.members {
		all = slices.AppendSeq(all, maps.Values(m.dialled))
	}
	h.mu.Unlock()

	hangUp := func() {
		for _, c := range all {
			c.mux.Fail(errClosed)
		}
	}
	context.AfterFunc(ctx, hangUp)
	h.links.Wait()
	var asking sync.WaitGroup
	for _, name := range h.Present() {
		asking.Go(func() { h.exchange(ctx, name, machine.Opening{}) })
	}
	asking.Wait()
	hangUp()
	h.running.Wait()
	if h.server != nil {
		h.server.stop()
	}
	return nil
}

// List describes them all, by name.
func (h *Hub) List() []record.Worker {
	h.mu.Lock()
	defer h.mu.Unlock()
	all := []record.Worker{}
	for _, name := range slices.Sorted(maps.Keys(h.members)) {
		if m := h.members[name]; !m.removed {
			all = append(all, h.describe(m))
		}
	}
	return all
}

// Find describes one, with its providers as it last gave them.
func (h *Hub) Find(name string) (record.Worker, []record.Provider, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	m, err := h.memberNamed(name)
	if err != nil {
		return record.Worker{}, nil, err
	}
	return h.describe(m), m.Offer.Providers, nil
}

func (h *Hub) memberNamed(name string) (*member, error) {
	if m := h.members[name]; m != nil && !m.removed {
		return m, nil
	}
	return nil, record.NotFound.Errorf("there is no worker %.100q: see 'reeve worker ls'", name)
}

func (h *Hub) describe(m *member) record.Worker {
	w := record.Worker{
		Name: m.Name, Status: record.Ready, Draining: m.Draining, Since: m.since, Refused: m.refused, Sessions: h.Observer.SessionsOn(m.Name),
		Version: m.Offer.Version, Labels: append([]string{}, m.Offer.Labels...), Providers: []string{}, Slots: m.Offer.Slots, MaxMode: m.Offer.MaxMode,
	}
	for _, p := range m.Offer.Providers {
		if p.Available {
			w.Providers = append(w.Providers, p.Name)
		}
	}
	switch {
	case m.present == nil:
		w.Status = record.Away
	case m.Draining:
		w.Status = record.Draining
	}
	return w
}

// announce is for one that has the lock.
func (h *Hub) announce(m *member) {
	if m.removed {
		h.tree.RemoveWorker(h.describe(m))
	} else {
		h.tree.SetWorker(h.describe(m))
	}
	h.announceChange()
}

func (h *Hub) announceChange() {
	close(h.changed)
	h.changed = make(chan struct{})
}

// Changed is closed at the next change in any worker.
func (h *Hub) Changed() <-chan struct{} {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.changed
}

// Present is as in actors.Workers.
func (h *Hub) Present() (names []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for name, m := range h.members {
		if m.present != nil {
			names = append(names, name)
		}
	}
	return names
}

var errClosed = record.Unavailable.Errorf("the daemon has stopped")

// AwaitPresent returns once a worker is there. If there is none of that name, or no longer, the error is record.NotFound.
func (h *Hub) AwaitPresent(ctx context.Context, name string) error {
	for {
		h.mu.Lock()
		m, err := h.memberNamed(name)
		if h.closed {
			err = errClosed
		}
		isOver, changed := err != nil || m.present != nil, h.changed
		h.mu.Unlock()
		if isOver {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// muxOf gives nil for one that is away.
func (h *Hub) muxOf(name string) *carrier.Mux {
	h.mu.Lock()
	defer h.mu.Unlock()
	if m := h.members[name]; m != nil && m.present != nil {
		return m.present.mux
	}
	return nil
}
