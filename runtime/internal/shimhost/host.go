// Package shimhost is the process around a shim.Machine. It gives the machine a
// provider, links, a timer and an MCP endpoint, and decides nothing itself.
//
// On Linux and macOS a shim is this same program, started again. On Windows it is a goroutine of the daemon.
package shimhost

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/actors/shim"
	"github.com/reeve-runtime/reeve/runtime/internal/contact"
	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
	"github.com/reeve-runtime/reeve/runtime/internal/ids"
	"github.com/reeve-runtime/reeve/runtime/internal/linkio"
	"github.com/reeve-runtime/reeve/runtime/internal/mcp"
	"github.com/reeve-runtime/reeve/runtime/internal/process"
	"github.com/reeve-runtime/reeve/runtime/internal/providers"
)

// linger is how long the report of a write waits to share a commit with the provider's next step. It is
// far longer than a provider takes to act on an answer at once, and too short for a person to see.
const linger = 2 * time.Millisecond

// Spec is the first thing that a shim reads from the link of the daemon that has launched it.
type Spec struct {
	Recipe    providers.Recipe
	Open      provider.Open // but for its Tools, which the shim serves
	Thread    string
	Offer     mcp.Offer // with no tools, there is no endpoint
	MaxLine   int
	KillGrace time.Duration
	Limits    process.Limits
	Dir       datadir.Dir
	Mark      string // the session's id, and then what all in this data directory share
	OnWorker  bool
}

// Host runs one machine. Every input is taken under its lock, on the goroutine that has it.
type Host struct {
	spec        Spec
	listener    net.Listener // for later daemons; nil where there can be none
	exited      chan struct{}
	logins      logins
	processGone chan struct{}
	ending      context.Context
	end         context.CancelFunc
	checkpoints checkpointer

	mu         sync.Mutex
	machine    *shim.Machine
	process    *process.Process // nil until the provider is launched
	endpoint   *endpoint
	links      map[shim.LinkID]*linkio.Conn
	lastLink   shim.LinkID
	dialers    map[shim.CallerID]chan bool // the connections that wait to leave the sandbox
	lastCaller shim.CallerID
	lease      *time.Timer
	linger     *time.Timer
	lastWrote  provider.Wrote // the report that linger is for
	hasStarted bool           // a process, which is then waited for
	killed     bool
	expired    bool
}

// Start reads a Spec from the first link, and launches its provider.
func Start(first net.Conn, listener net.Listener) (*Host, error) {
	spec, err := linkio.ReadOne[Spec](first, 0)
	if err != nil {
		return nil, errors.Join(err, first.Close())
	}
	conn := linkio.New()
	conn.Start(first)
	h := &Host{
		spec: spec, listener: listener, exited: make(chan struct{}), links: map[shim.LinkID]*linkio.Conn{}, dialers: map[shim.CallerID]chan bool{},
		processGone: make(chan struct{}),
	}
	h.ending, h.end = context.WithCancel(context.Background())
	id := h.addLink(conn)
	h.machine = shim.New(shim.Config{
		Provider: spec.Recipe.Name, Link: id, NewRunID: func() string { return ids.New(record.KindRun) }, Stderr: h.stderr,
	})
	h.linger = time.AfterFunc(linger, func() { h.step(shim.Lingered{}) })
	go h.readLink(id, conn)
	go h.launch()
	if spec.OnWorker {
		go h.watchContact()
	}
	return h, nil
}

func (h *Host) watchContact() {
	ticker := time.NewTicker(shim.UnheardEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			h.step(shim.Unheard{For: contact.Age(h.spec.Dir)})
		case <-h.ending.Done():
			return
		}
	}
}

// End has the shim end its provider, whatever any daemon says. With hurry, that gets no grace.
func (h *Host) End(hurry bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.stepLocked(shim.Signalled{})
	if hurry && h.process != nil {
		h.process.Hurry()
	}
}

// Wait returns once the provider and all its descendants are dead, and no daemon has anything more to hear.
// It reports whether that was because the lease ran out. The links are then still to be closed.
func (h *Host) Wait() (expired bool) {
	<-h.exited
	h.clearUp()
	return h.expired
}

func (h *Host) step(input shim.Input) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.stepLocked(input)
}

func (h *Host) stepLocked(input shim.Input) {
	for _, action := range h.machine.Step(input) {
		h.carryOut(action)
	}
}

func (h *Host) carryOut(action shim.Action) {
	switch action := action.(type) {
	case shim.Write:
		h.write(action)
	case shim.ReadMore:
		h.process.Credit()
	case shim.Flush:
		h.flush()
	case shim.Linger:
		h.linger.Reset(linger)
	case shim.Reply:
		h.endpoint.reply(action)
	case shim.Checkpoint:
		h.checkpoint(action)
	case shim.Admit:
		h.dialers[action.Caller] <- action.Allowed
		delete(h.dialers, action.Caller)
	case shim.Kill:
		h.kill()
	case shim.Send:
		h.links[action.Link].Send(action.Frame)
		h.stopLingerIfSent(action.Frame)
	case shim.Close:
		if conn := h.links[action.Link]; conn != nil {
			conn.Close()
		}
	case shim.StartLease:
		h.stopLease()
		h.lease = time.AfterFunc(action.After, func() { h.step(shim.LeaseOver{Generation: action.Generation}) })
	case shim.NoteExpiry:
		h.expired = true
	case shim.Exit:
		h.stopLease()
		h.endpoint.close()
		close(h.exited)
	}
}

// stopLingerIfSent spares the process a timer that has no more use, whose firing is a third of an approval's wake-ups.
func (h *Host) stopLingerIfSent(frame link.Up) {
	batch, _ := frame.(link.Batch)
	if slices.ContainsFunc(batch.Events, func(e provider.Event) bool { return e.Fact == h.lastWrote }) {
		h.linger.Stop()
	}
}

func (h *Host) stopLease() {
	if h.lease != nil {
		h.lease.Stop()
	}
}
