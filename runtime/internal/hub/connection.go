package hub

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/runtime/internal/carrier"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
)

const (
	// stockInterval is how often a worker is asked what it has.
	stockInterval = 5 * time.Second
	// maxShims is how many of a worker's are kept track of.
	maxShims = 2 * maxSlots
)

// connection is one of a worker's, from its login until it fails.
type connection struct {
	hub    *Hub
	member *member
	id     uint64
	own    *nats.Conn
	mux    *carrier.Mux
	down   string

	process   string // as in its greeting, once it is present
	hasFailed bool   // the hub's lock guards it
	// Only receive touches these.
	hasGreeted, isAdmitted bool
}

var errNotNow = errors.New("it cannot be served now")

// accept reports whether a credential is a worker's. With an error, it is, but this connection is of no use.
func (h *Hub) accept(name, hash string, id uint64) (isKnown bool, _ error) {
	h.mu.Lock()
	m, err := h.memberNamed(name)
	isKnown = err == nil && m.Hash == hash
	h.mu.Unlock()
	if !isKnown {
		return false, nil
	}
	own, err := h.server.dial()
	if err != nil {
		return true, err
	}
	up, down := carrier.Subjects(name, id)
	c := &connection{hub: h, member: m, id: id, own: own, down: down}
	c.mux = carrier.NewMux(carrier.Config{Publish: func(frame []byte) error { return own.Publish(down, frame) }, Failed: c.depart})
	_, err = own.Subscribe(up, func(message *nats.Msg) { c.receive(message.Data) })
	err = errors.Join(err, own.Flush())

	h.mu.Lock()
	defer h.mu.Unlock()
	if err != nil || h.closed || m.removed || m.dialled[id] != nil || len(m.dialled) >= maxDialled {
		go own.Close()
		return true, errors.Join(err, errNotNow)
	}
	m.dialled[id] = c
	h.running.Go(c.watch)
	return true, nil
}

func (c *connection) receive(message []byte) {
	switch {
	case c.isAdmitted:
		c.mux.Receive(message)
	case !c.hasGreeted:
		c.hasGreeted = true
		c.isAdmitted = c.greet(message)
	}
}

func (c *connection) reply(welcome carrier.Welcome) {
	encoded, _ := json.Marshal(welcome) // it is plain data
	_ = c.own.Publish(c.down, encoded)  // without it, the worker dials again
}

var errHungUp = errors.New("it has hung up")

func (c *connection) checkOpen() {
	if c.hub.server.GetClient(c.id) == nil {
		c.mux.Fail(errHungUp)
	}
}

// watch fails a connection that is silent or hung up, and closes one that has failed.
func (c *connection) watch() {
	ticker := time.NewTicker(carrier.Beat)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			c.mux.Tick()
			c.checkOpen()
		case <-c.mux.Done():
			c.own.Close()
			_ = c.hub.server.DisconnectClientByID(c.id) // it may have gone
			return
		}
	}
}

// depart tells the tree before any link breaks.
func (c *connection) depart(reason error) {
	h, m := c.hub, c.member
	h.mu.Lock()
	defer h.mu.Unlock()
	c.hasFailed = true
	delete(m.dialled, c.id)
	if m.present != c {
		return
	}
	m.present = nil
	m.since = time.Now().UTC()
	clear(m.shims)
	if h.closed {
		return
	}
	h.announce(m)
	if !m.removed {
		h.Logger.Warn("a worker is away", "worker", m.Name, "reason", reason)
		h.Observer.WorkerLeft(m.Name)
	}
	if errors.Is(reason, carrier.ErrViolation) {
		h.Observer.WorkerMisbehaved(m.Name)
	}
}

// keepTakingStock finds the shims that no session has, and providers that have been installed since the greeting.
func (c *connection) keepTakingStock(name string) {
	var counted []string
	for {
		ctx, cancel := context.WithTimeout(context.Background(), 2*link.Silence)
		stock, err := machine.Run(ctx, c.hub.Machine(name), machine.TakeStock{Counted: counted}, machine.With{})
		cancel()
		if err == nil {
			c.takeStock(stock)
			counted = stock.Expired
		}
		select {
		case <-time.After(stockInterval):
		case <-c.mux.Done():
			return
		}
	}
}

func (c *connection) takeStock(stock machine.Stock) {
	h, m := c.hub, c.member
	for range min(len(stock.Expired), maxShims) {
		h.Observer.LeaseExpired()
	}
	h.mu.Lock()
	for _, session := range stock.Shims {
		m.noteShim(session)
	}
	h.mu.Unlock()
	c.renewOffer(stock.Offer)
}
