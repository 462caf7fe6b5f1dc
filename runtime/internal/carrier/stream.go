package carrier

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"sync"
	"time"
)

// These are in bytes.
const (
	// window is how much of a stream may be on its way or unread, and so all that a slow reader costs.
	window = 256 << 10
	// maxData keeps a ping from waiting long behind one frame.
	maxData = 32 << 10
)

// Stream carries bytes each way, in order, and loses them only by ending. One goroutine may Read, and one Write.
type Stream struct {
	mux  *Mux
	id   uint32
	done context.Context
	end  context.CancelFunc

	mu         sync.Mutex
	changed    sync.Cond
	unread     bytes.Buffer
	uncredited int // has been read, but the other side has not been told
	credit     int
	isLate     bool // for its write deadline
	deadline   *time.Timer
}

// newStream is for one that has the lock.
func (m *Mux) newStream(id uint32) *Stream {
	s := &Stream{mux: m, id: id, credit: window}
	s.changed.L = &s.mu
	s.done, s.end = context.WithCancel(m.done)
	context.AfterFunc(s.done, func() { s.change(func() {}) })
	m.streams[id] = s
	return s
}

// Context ends when either side closes the stream, or the connection fails.
func (s *Stream) Context() context.Context { return s.done }

func (s *Stream) change(apply func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	apply()
	s.changed.Broadcast()
}

func (s *Stream) takeData(data []byte) (err error) {
	s.change(func() {
		if s.unread.Len()+s.uncredited+len(data) > window {
			err = errors.New("it has sent more than it was allowed")
		} else {
			s.unread.Write(data)
		}
	})
	return err
}

func (s *Stream) takeCredit(size int) (err error) {
	s.change(func() {
		s.credit += size
		if size <= 0 || s.credit > window {
			err = errors.New("it has allowed more than it was sent")
		}
	})
	return err
}

// Read gives all that had come before the stream ended, and then io.EOF.
func (s *Stream) Read(into []byte) (int, error) {
	s.mu.Lock()
	for s.unread.Len() == 0 && s.done.Err() == nil {
		s.changed.Wait()
	}
	n, err := s.unread.Read(into)
	if s.unread.Len() == 0 && s.unread.Cap() > window/4 { // or a burst would be held for the life of a session
		s.unread = bytes.Buffer{}
	}
	s.uncredited += n
	credit := 0
	if s.uncredited >= window/2 {
		credit, s.uncredited = s.uncredited, 0
	}
	s.mu.Unlock()
	if credit > 0 && s.done.Err() == nil {
		s.mux.send(creditFrame, s.id, binary.BigEndian.AppendUint32(nil, uint32(credit)))
	}
	return n, err
}

// Write waits while the other side has a whole window unread.
func (s *Stream) Write(data []byte) (written int, _ error) {
	for written < len(data) {
		n, err := s.spend(min(len(data)-written, maxData))
		if err != nil {
			return written, err
		}
		s.mux.send(dataFrame, s.id, data[written:written+n])
		written += n
	}
	return written, nil
}

func (s *Stream) spend(wanted int) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.credit == 0 && s.done.Err() == nil && !s.isLate {
		s.changed.Wait()
	}
	switch {
	case s.done.Err() != nil:
		return 0, io.ErrClosedPipe
	case s.credit == 0:
		return 0, os.ErrDeadlineExceeded
	}
	granted := min(wanted, s.credit)
	s.credit -= granted
	return granted, nil
}

// SetWriteDeadline ends the wait of a Write. Only the first counts.
func (s *Stream) SetWriteDeadline(at time.Time) error {
	s.change(func() {
		if s.deadline == nil {
			s.deadline = time.AfterFunc(time.Until(at), func() { s.change(func() { s.isLate = true }) })
		}
	})
	return nil
}

// Close ends both directions. What has been written still arrives.
func (s *Stream) Close() error {
	if s.finish() {
		s.mux.send(closeFrame, s.id, nil)
	}
	return nil
}

func (s *Stream) finish() (wasOpen bool) {
	s.mux.mu.Lock()
	defer s.mux.mu.Unlock()
	wasOpen = s.mux.streams[s.id] == s
	delete(s.mux.streams, s.id)
	s.end()
	return wasOpen
}
