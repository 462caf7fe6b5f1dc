package process

import (
	"errors"
	"io"
	"os"
	"sync"
	"time"
)

// untilExit reads a pipe up to what it held when the provider exited.
//
// Only its reader can tell how much has been written and not yet dealt with. So an
// exit or a flush interrupts the read with a deadline, and the reader then looks.
type untilExit struct {
	pipe    *os.File
	rest    io.Reader // set once the exit has been noticed
	widened bool
	owed    int64    // bytes still to be read for those that are flushing
	flushed []func() // to be called then

	mu        sync.Mutex
	hasExited bool
	streaming bool     // between beginFlushes and endFlushes
	flushes   []func() // that the reader has yet to notice
}

func (u *untilExit) interrupt() { _ = u.pipe.SetReadDeadline(time.Unix(0, 1)) }

func (u *untilExit) exited() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.hasExited = true
	u.interrupt()
}

func (u *untilExit) flush(done func()) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if !u.streaming {
		go done()
		return
	}
	u.flushes = append(u.flushes, done)
	if !u.hasExited { // or else the end of the stream is near, and comes first
		u.interrupt()
	}
}

func (u *untilExit) beginFlushes() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.streaming = true
}

// endFlushes is for the reader, once the stream has ended.
func (u *untilExit) endFlushes() {
	u.mu.Lock()
	u.streaming = false
	u.flushed = append(u.flushed, u.flushes...)
	u.flushes = nil
	u.mu.Unlock()
	u.finishFlushes()
}

func (u *untilExit) finishFlushes() {
	for _, done := range u.flushed {
		done()
	}
	u.flushed = nil
}

// Read takes it that all that it has returned before has been dealt with.
func (u *untilExit) Read(p []byte) (int, error) {
	for u.rest == nil {
		if u.owed <= 0 {
			u.finishFlushes()
		}
		n, err := u.pipe.Read(p)
		u.owed -= int64(n)
		if n >= floodRead && !u.widened {
			// Each read costs a commit. Not all pipes are wide, since the system limits a user's total.
			u.widened = true
			onDescriptor(u.pipe, widenPipe)
		}
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return n, err
		}
		if err := u.lookWhyInterrupted(); err != nil {
			return 0, err
		}
	}
	return u.rest.Read(p)
}

func (u *untilExit) lookWhyInterrupted() error {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.owed = unread(u.pipe)
	u.flushed = append(u.flushed, u.flushes...)
	u.flushes = nil
	if u.hasExited {
		u.rest = io.LimitReader(u.pipe, u.owed)
	}
	return u.pipe.SetReadDeadline(time.Time{})
}

// unread returns how many bytes a pipe holds.
func unread(pipe *os.File) (n int64) {
	onDescriptor(pipe, func(fd uintptr) { n = pipeHolds(fd) })
	return n
}

// onDescriptor does nothing to a pipe that has been closed.
func onDescriptor(pipe *os.File, do func(fd uintptr)) {
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(do)
	}
}
