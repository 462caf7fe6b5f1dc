package carrier

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reeve-runtime/reeve/actors/link"
)

// A message is one frame: its kind, its number among those of its direction, its stream, and the rest.
const (
	openFrame   byte = iota + 1 // only from the daemon, so that a worker can speak only of what it is asked about
	dataFrame                   // bytes
	creditFrame                 // how many more may be sent
	closeFrame
	pingFrame // the worker's time
	pongFrame // that again

	headSize = 1 + 4 + 4
)

// maxIdleFrames is how many a Beat may bring that move nothing forward: pings, and what was on its way to a stream that has closed.
const maxIdleFrames = 10_000

// ErrViolation is wrapped by the reason for which a connection is dropped, if its other side has broken the protocol.
var ErrViolation = errors.New("it has broken the protocol")

var errSilent = fmt.Errorf("nothing was heard for %s", link.Silence)

// Config is one end of a connection.
type Config struct {
	// Publish sends a message, and may block. It does not keep the bytes.
	Publish func([]byte) error
	// Serve, on a worker, is given each new stream on a goroutine of its own.
	Serve func(*Stream)
	// Answered, on a worker, is given the time of each ping that the daemon has answered.
	Answered func(sentAt time.Duration)
	// Failed is called once, before any stream is broken.
	Failed func(error)
}

// Mux carries streams over one connection. It is safe for concurrent use.
type Mux struct {
	config Config
	done   context.Context
	end    context.CancelCauseFunc
	fail   sync.Once

	sending sync.Mutex
	sent    uint32
	buffer  []byte

	received   uint32       // only Receive touches it
	silence    atomic.Int32 // in Beats
	idleFrames atomic.Int32

	mu         sync.Mutex
	streams    map[uint32]*Stream
	lastStream uint32
}

// NewMux returns one that has no stream.
func NewMux(config Config) *Mux {
	m := &Mux{config: config, streams: map[uint32]*Stream{}}
	m.done, m.end = context.WithCancelCause(context.Background())
	return m
}

// Done is closed once it has failed, and Err then says why.
func (m *Mux) Done() <-chan struct{} { return m.done.Done() }

// Err is nil until then.
func (m *Mux) Err() error { return context.Cause(m.done) }

// Fail breaks every stream, now and from now on.
func (m *Mux) Fail(reason error) {
	m.fail.Do(func() {
		m.config.Failed(reason)
		m.end(reason)
	})
}

// Tick is called each Beat. It counts those, and not time, so that a side which was paused does not blame the other.
func (m *Mux) Tick() {
	m.idleFrames.Store(0)
	silentBeats := m.silence.Add(1)
	if time.Duration(silentBeats)*Beat > link.Silence {
		m.Fail(errSilent)
	}
}

// Ping is for a worker.
func (m *Mux) Ping(now time.Duration) {
	m.send(pingFrame, 0, binary.BigEndian.AppendUint64(nil, uint64(now)))
}

// Open is for the daemon. If the connection has failed, so has the stream.
func (m *Mux) Open() *Stream {
	m.mu.Lock()
	m.lastStream++
	s := m.newStream(m.lastStream)
	m.mu.Unlock()
	m.send(openFrame, s.id, nil)
	return s
}

func (m *Mux) send(kind byte, stream uint32, rest []byte) {
	m.sending.Lock()
	defer m.sending.Unlock()
	if m.Err() != nil {
		return
	}
	m.sent++
	m.buffer = binary.BigEndian.AppendUint32(append(m.buffer[:0], kind), m.sent)
	m.buffer = append(binary.BigEndian.AppendUint32(m.buffer, stream), rest...)
	if err := m.config.Publish(m.buffer); err != nil {
		m.Fail(err)
	}
}

// Receive takes each message, from one goroutine. It waits for no stream's reader.
func (m *Mux) Receive(message []byte) {
	if m.Err() != nil {
		return
	}
	m.silence.Store(0)
	m.received++
	switch {
	case len(message) < headSize:
		m.Fail(fmt.Errorf("%w: a frame has %d bytes", ErrViolation, len(message)))
	case binary.BigEndian.Uint32(message[1:]) != m.received:
		m.Fail(errors.New("a message was lost"))
	default:
		if err := m.take(message[0], binary.BigEndian.Uint32(message[5:]), message[headSize:]); err != nil {
			m.Fail(fmt.Errorf("%w: %w", ErrViolation, err))
		}
	}
}

func (m *Mux) take(kind byte, stream uint32, rest []byte) error {
	isWorker := m.config.Serve != nil
	m.mu.Lock()
	s := m.streams[stream]
	if kind == openFrame && isWorker && s == nil {
		defer m.mu.Unlock()
		go m.config.Serve(m.newStream(stream))
		return nil
	}
	m.mu.Unlock()
	switch {
	case kind == dataFrame && s != nil && len(rest) > 0:
		return s.takeData(rest)
	case kind == creditFrame && s != nil && len(rest) == 4:
		return s.takeCredit(int(binary.BigEndian.Uint32(rest)))
	case kind == closeFrame && s != nil:
		s.finish()
		return nil
	case m.idleFrames.Add(1) > maxIdleFrames:
		return errors.New("it floods the connection")
	case kind == pingFrame && !isWorker && len(rest) == 8:
		m.send(pongFrame, 0, rest)
	case kind == pongFrame && isWorker && len(rest) == 8:
		m.config.Answered(time.Duration(binary.BigEndian.Uint64(rest)))
	case s != nil || kind != dataFrame && kind != creditFrame && kind != closeFrame:
		return fmt.Errorf("a frame of kind %d has %d bytes", kind, len(rest))
	}
	return nil
}
