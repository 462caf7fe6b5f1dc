// Package linkio carries a link's frames over a stream of bytes. Each side
// first writes a greeting, and then each frame as its length and its CBOR.
package linkio

import (
	"bufio"
	"errors"
	"io"
	"sync"
	"time"
)

// flushTimeout is how long Close lets the other side take to read what is queued.
const flushTimeout = 2 * time.Second

// ErrForeign says that the other side cannot be understood, so that a new link would do no better.
var ErrForeign = errors.New("the link cannot be used")

// Stream is a connection, or what stands for one between machines.
type Stream interface {
	io.ReadWriteCloser
	SetWriteDeadline(time.Time) error
}

// Conn is one end of a link. Frames can be sent before it has its stream. One goroutine may Receive.
type Conn struct {
	// Complete, if it is set before Start, adds to each frame what its sender could not wait for. If it fails, the link breaks.
	Complete func(frame any) (any, error)
	// Limit, if it is set, is for another machine's frames: how large each may be, in bytes.
	Limit int

	reader  *bufio.Reader
	greeted bool

	mu      sync.Mutex
	stream  Stream
	queue   []any
	closing bool
	wake    chan struct{} // holds one token, if the writer has something to look at
	closed  chan struct{}
}

// New returns an end that has no stream yet.
func New() *Conn { return &Conn{wake: make(chan struct{}, 1), closed: make(chan struct{})} }

// Start gives it its stream. It must then be closed.
func (c *Conn) Start(stream Stream) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stream = stream
	c.reader = bufio.NewReader(stream)
	c.wakeWriter()
	go c.write()
}

// Send queues a frame, and never waits. One that cannot be written is dropped, and Receive then fails.
func (c *Conn) Send(frame any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closing {
		c.queue = append(c.queue, frame)
		c.wakeWriter()
	}
}

// Close closes the stream, after the frames that are queued. It never waits, and may be called repeatedly.
func (c *Conn) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closing {
		c.closing = true
		c.wakeWriter()
	}
}

// Closed is closed once the stream is.
func (c *Conn) Closed() <-chan struct{} { return c.closed }

func (c *Conn) wakeWriter() {
	if c.stream != nil && c.closing {
		_ = c.stream.SetWriteDeadline(time.Now().Add(flushTimeout))
	}
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// write lasts as long as the link, since a goroutine for each frame would grow a stack for each.
func (c *Conn) write() {
	defer close(c.closed)
	defer c.stream.Close()
	for greets := true; ; greets = false {
		<-c.wake
		c.mu.Lock()
		frames := c.queue
		c.queue = nil
		closing := c.closing
		c.mu.Unlock()
		if err := c.completeAll(frames); err != nil {
			_ = c.stream.Close()
		} else {
			// The stream stays open for reading: what the other side sent before it left still counts.
			_ = writeFrames(c.stream, frames, greets)
		}
		if closing {
			return
		}
	}
}

func (c *Conn) completeAll(frames []any) (err error) {
	if c.Complete == nil {
		return nil
	}
	for i, frame := range frames {
		frames[i], err = c.Complete(frame)
		if err != nil {
			return err
		}
	}
	return nil
}

// Receive waits for the next frame, which must be a T.
func Receive[T any](c *Conn) (frame T, _ error) {
	if !c.greeted {
		if err := readGreeting(c.reader); err != nil {
			return frame, err
		}
		c.greeted = true
	}
	return readFrame[T](c.reader, c.Limit)
}
