// Package shims is the daemon's side of the shims of one data directory: it starts them,
// finds those that an earlier daemon left, links to them, and makes sure of their end.
//
// It passes frames on, and does not know what they mean.
package shims

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/reeve-runtime/reeve/actors"
	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
	"github.com/reeve-runtime/reeve/runtime/internal/linkio"
	"github.com/reeve-runtime/reeve/runtime/internal/shimhost"
)

// Config is what the shims of a data directory share.
type Config struct {
	Dir       datadir.Dir
	KillGrace time.Duration
	Logger    *slog.Logger
	// Complete adds to a frame what only the store has, just as that is sent.
	Complete func(frame any) (any, error)
}

// Shims is safe for concurrent use. Its methods that actors.Shims has are as described there.
type Shims struct {
	Config
	system
	// markSuffix tells these shims' processes from those of a copy of the directory, whose sessions have the same ids.
	markSuffix string
	closed     context.Context
	close      context.CancelFunc
	links      sync.WaitGroup

	mu        sync.Mutex
	launching map[string]chan struct{}
	endings   map[string]*ending
	hurried   bool
}

// New starts nothing.
func New(config Config) *Shims {
	s := &Shims{Config: config, markSuffix: markSuffixOf(config.Dir), launching: map[string]chan struct{}{}, endings: map[string]*ending{}}
	s.closed, s.close = context.WithCancel(context.Background())
	return s
}

// Launch starts a shim, and links to it.
func (s *Shims) Launch(spec shimhost.Spec, watcher actors.Watcher) actors.Link {
	return s.link(watcher, s.prepare(spec))
}

// Start starts a shim, and returns the stream of its first link.
func (s *Shims) Start(spec shimhost.Spec) (net.Conn, error) { return s.prepare(spec)() }

// prepare fills in the parts of spec that are this directory's. From now on, End waits for start.
func (s *Shims) prepare(spec shimhost.Spec) (start func() (net.Conn, error)) {
	session := spec.Open.Session
	launched := make(chan struct{})
	spec.Dir = s.Dir
	spec.KillGrace = cmp.Or(spec.KillGrace, s.KillGrace)
	spec.Mark = session + s.markSuffix
	s.mu.Lock()
	defer s.mu.Unlock()
	s.launching[session] = launched
	return func() (net.Conn, error) {
		stream, err := s.spawn(spec)
		s.mu.Lock()
		delete(s.launching, session)
		close(launched)
		s.mu.Unlock()
		if err != nil {
			return nil, fmt.Errorf("starting %s: %w", spec.Recipe.Name, err)
		}
		_ = linkio.WriteOne(stream, spec) // if the shim has died, its link breaks
		return stream, nil
	}
}

// Refuse stands for a Launch that cannot be tried.
func (s *Shims) Refuse(reason error, watcher actors.Watcher) actors.Link {
	return s.link(watcher, func() (net.Conn, error) { return nil, reason })
}

var errGone = errors.New("its shim is gone")

// Connect links to a shim that is running.
func (s *Shims) Connect(session string, watcher actors.Watcher) actors.Link {
	return s.link(watcher, func() (net.Conn, error) { return s.Dial(session) })
}

func (s *Shims) link(watcher actors.Watcher, open func() (net.Conn, error)) actors.Link {
	conn := linkio.New()
	conn.Complete = s.Complete
	s.links.Go(func() {
		stream, err := open()
		if err != nil {
			conn.Close()
			watcher.Unreachable(err.Error())
			return
		}
		conn.Start(stream)
		for err == nil {
			var frame link.Up
			frame, err = linkio.Receive[link.Up](conn)
			if err == nil {
				watcher.Received(frame)
			}
		}
		conn.Close()
		<-conn.Closed()
		if errors.Is(err, linkio.ErrForeign) {
			watcher.Unreachable("the daemon cannot serve its shim, since " + err.Error())
		} else {
			watcher.Broke()
		}
	})
	return shimLink{conn}
}

type shimLink struct{ *linkio.Conn }

func (l shimLink) Send(frame link.Down) { l.Conn.Send(frame) }
