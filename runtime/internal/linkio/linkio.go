// Package linkio carries a link's frames over a stream of bytes. Each side
// first writes a greeting, and then each frame as its length and its CBOR.
package linkio

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/reeve-runtime/reeve/actors/link"
)

const (
	// maxFrame is far more than a line of max_line_bytes becomes, in bytes.
	maxFrame = 1 << 30
	// flushTimeout is how long Close lets the other side take to read what is queued.
	flushTimeout = 2 * time.Second
	lengthSize   = 4
)

// greeting is the one thing that no version may change: a name, and then the version in four bytes.
const greeting = "reeve-link"

// ErrForeign says that the other side cannot be understood, so that a new link would do no better.
var ErrForeign = errors.New("the link cannot be used")

// Conn is one end of a link. Frames can be sent before it has its stream. One goroutine may Receive.
type Conn struct {
	// Complete, if it is set before Start, adds to each frame what its sender could not wait for. If it fails, the link breaks.
	Complete func(frame any) (any, error)

	reader  *bufio.Reader
	greeted bool

	mu      sync.Mutex
	stream  net.Conn
	queue   []any
	writing bool
	spoke   bool
	closing bool
	closed  chan struct{}
}

// New returns an end that has no stream yet.
func New() *Conn { return &Conn{closed: make(chan struct{})} }

// Start gives it its stream, and has any values that are given sent before the frames that are queued.
func (c *Conn) Start(stream net.Conn, first ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stream = stream
	c.reader = bufio.NewReader(stream)
	c.queue = append(first, c.queue...)
	c.wakeWriter()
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
	if c.stream == nil {
		return
	}
	if c.closing {
		_ = c.stream.SetWriteDeadline(time.Now().Add(flushTimeout))
	}
	if !c.writing {
		c.writing = true
		go c.write()
	}
}

// write runs only while there is something to write, and puts all of that in one call.
func (c *Conn) write() {
	for {
		c.mu.Lock()
		frames, greets := c.queue, !c.spoke
		c.queue = nil
		c.spoke = true
		if len(frames) == 0 && !greets {
			if c.closing {
				_ = c.stream.Close()
				close(c.closed)
			} else {
				c.writing = false
			}
			c.mu.Unlock()
			return
		}
		c.mu.Unlock()
		if err := c.completeAll(frames); err != nil {
			_ = c.stream.Close()
			continue
		}
		encoded := encode(frames, greets)
		// The stream stays open for reading: what the other side sent before it left still counts.
		_, _ = encoded.WriteTo(c.stream)
	}
}

func (c *Conn) completeAll(frames []any) (err error) {
	for i := 0; i < len(frames) && err == nil && c.Complete != nil; i++ {
		frames[i], err = c.Complete(frames[i])
	}
	return err
}

func encode(frames []any, greets bool) (encoded net.Buffers) {
	if greets {
		encoded = append(encoded, binary.BigEndian.AppendUint32([]byte(greeting), link.Version))
	}
	encoder, _ := modes()
	for _, frame := range frames {
		body, err := encoder.Marshal(frame)
		must(err) // frames are plain data
		encoded = append(encoded, binary.BigEndian.AppendUint32(nil, uint32(len(body))), body)
	}
	return encoded
}

// Receive waits for the next frame, which must be a T.
func Receive[T any](c *Conn) (frame T, _ error) {
	if err := c.readGreeting(); err != nil {
		return frame, err
	}
	size, err := c.readNumber()
	if err != nil {
		return frame, err
	}
	if size > maxFrame {
		return frame, fmt.Errorf("%w: a frame has %d bytes", ErrForeign, size)
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(c.reader, body); err != nil {
		return frame, err
	}
	frame, err = decode[T](body)
	if err != nil {
		return frame, fmt.Errorf("%w: %w", ErrForeign, err)
	}
	return frame, nil
}

func (c *Conn) readGreeting() error {
	if c.greeted {
		return nil
	}
	name := make([]byte, len(greeting))
	if _, err := io.ReadFull(c.reader, name); err != nil {
		return err
	}
	if string(name) != greeting {
		return fmt.Errorf("%w: what is at its other end is not Reeve", ErrForeign)
	}
	version, err := c.readNumber()
	if err == nil && version != link.Version {
		return fmt.Errorf("%w: its other end has version %d, and this Reeve has version %d", ErrForeign, version, link.Version)
	}
	c.greeted = true
	return err
}

func (c *Conn) readNumber() (uint32, error) {
	var number [lengthSize]byte
	_, err := io.ReadFull(c.reader, number[:])
	return binary.BigEndian.Uint32(number[:]), err
}
