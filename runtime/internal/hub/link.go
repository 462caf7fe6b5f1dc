package hub

import (
	"errors"
	"fmt"
	"sync"

	"github.com/reeve-runtime/reeve/actors"
	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/carrier"
	"github.com/reeve-runtime/reeve/runtime/internal/linkio"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
)

// A shim keeps to these limits by itself, with room to spare. One on a worker is held to them.
const (
	maxBatchesInFlight = 8
	maxBytesInFlight   = 2 << 20
	maxCalls           = 1024
	// maxReason is how much of a worker's own account of a failure is kept, in bytes.
	maxReason = 16 << 10
)

// remoteLink is the daemon's end of a link to a shim on a worker. It passes on no frame that a shim would not have sent.
type remoteLink struct {
	remote
	conn *linkio.Conn

	mu       sync.Mutex
	changed  sync.Cond
	inFlight []int           // the size of each batch that has not been acknowledged
	calls    map[uint64]bool // that have had no result: true until the provider hangs up
	syncs    int
	closed   bool

	ownTurns map[string]bool // the ids that it has given runs, which may not be stored yet
}

func (s Shims) link(opening machine.Opening, watcher actors.Watcher) actors.Link {
	l := &remoteLink{remote: s.remote, conn: linkio.New(), calls: map[uint64]bool{}, ownTurns: map[string]bool{}}
	l.changed.L = &l.mu
	l.conn.Limit = s.MaxFrame
	l.conn.Complete = l.noteSending
	mux := s.muxOf(s.worker)
	s.links.Go(func() {
		if reason := l.serve(mux, opening, watcher); reason != "" {
			watcher.Unreachable(reason)
		} else {
			watcher.Broke()
		}
	})
	return l
}

func (l *remoteLink) Send(frame link.Down) { l.conn.Send(frame) }

func (l *remoteLink) Close() {
	l.conn.Close()
	l.change(func() { l.closed = true })
}

func (l *remoteLink) change(apply func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	apply()
	l.changed.Broadcast()
}

// serve gives the reason why no other link would do better, or else "".
func (l *remoteLink) serve(mux *carrier.Mux, opening machine.Opening, watcher actors.Watcher) string {
	if mux == nil {
		l.Close()
		return ""
	}
	stream := &countingStream{Stream: mux.Open()}
	_ = linkio.WriteOne(stream, opening) // if that fails, so does the read
	l.conn.Start(stream)
	defer func() {
		l.Close()
		<-l.conn.Closed()
	}()
	opened, err := linkio.ReadOne[machine.Opened](stream, l.MaxFrame)
	for err == nil && opened.Error == "" {
		l.awaitRoom()
		before := stream.read
		var frame link.Up
		frame, err = linkio.Receive[link.Up](l.conn)
		if err == nil {
			err = l.pass(frame, stream.read-before, watcher)
		}
	}
	if errors.Is(err, linkio.ErrForeign) {
		l.Observer.WorkerMisbehaved(l.worker)
		return fmt.Sprintf("the daemon cannot serve its shim on worker %s, since %s", l.worker, record.Cut(err.Error(), maxReason))
	}
	return record.Cut(opened.Error, maxReason)
}

type countingStream struct {
	*carrier.Stream
	read int
}

func (s *countingStream) Read(into []byte) (int, error) {
	n, err := s.Stream.Read(into)
	s.read += n
	return n, err
}

// awaitRoom leaves a flood on the worker, and keeps it out of the ledger's mailbox.
func (l *remoteLink) awaitRoom() {
	l.mu.Lock()
	defer l.mu.Unlock()
	isFull := func() bool {
		size := 0
		for _, one := range l.inFlight {
			size += one
		}
		return len(l.inFlight) >= maxBatchesInFlight || size >= maxBytesInFlight
	}
	for isFull() && !l.closed {
		l.changed.Wait()
	}
}

// noteSending goes by what is written, and not by what is queued, so that a worker which reads nothing can have little queued for it.
func (l *remoteLink) noteSending(frame any) (any, error) {
	l.change(func() {
		switch frame := frame.(type) {
		case link.Ack:
			l.inFlight = l.inFlight[min(1, len(l.inFlight)):]
		case link.Result:
			delete(l.calls, frame.Call)
		case link.Sync:
			l.syncs++
		}
	})
	return l.Complete(frame)
}

var errLinkClosed = errors.New("the link is closed")

func (l *remoteLink) pass(frame link.Up, size int, watcher actors.Watcher) error {
	if err := l.vet(frame); err != nil {
		return fmt.Errorf("%w: %w", linkio.ErrForeign, err)
	}
	isNews, err := l.noteReceived(frame, size)
	if isNews {
		watcher.Received(frame)
	}
	return err
}

func (l *remoteLink) noteReceived(frame link.Up, size int) (isNews bool, _ error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return false, errLinkClosed
	}
	switch frame := frame.(type) {
	case link.Batch:
		l.inFlight = append(l.inFlight, size)
	case link.Synced:
		l.syncs--
		if l.syncs < 0 {
			return false, fmt.Errorf("%w: it has answered what was not asked", linkio.ErrForeign)
		}
	case link.Call:
		if _, isOpen := l.calls[frame.Number]; isOpen || len(l.calls) >= maxCalls {
			return false, fmt.Errorf("%w: it repeats a call, or has over %d", linkio.ErrForeign, maxCalls)
		}
		l.calls[frame.Number] = true
	case link.HungUp:
		if !l.calls[frame.Call] {
			return false, nil // its result was on its way
		}
		l.calls[frame.Call] = false
	}
	return true, nil
}
