package process

import (
	"bytes"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// maxUnwritten is how many bytes may wait for a provider that is not reading.
const maxUnwritten = 64 << 20

// maxReadPoll is the longest pause between two looks at whether a provider has read its input, which no event announces.
const maxReadPoll = 50 * time.Millisecond

// input writes to a provider in order, without ever making the caller wait.
type input struct {
	pipe      *os.File
	overflow  func()
	drained   chan struct{}
	abandoned chan struct{}
	awaited   atomic.Pointer[func()] // reports, once, the write that is in the pipe and waits to be read

	mu        sync.Mutex
	changed   sync.Cond
	queue     []write
	unwritten int
	closed    bool
	err       error
}

type write struct {
	data      []byte
	untilRead bool
	written   func()
}

func newInput(pipe *os.File, overflow func()) *input {
	in := &input{pipe: pipe, overflow: overflow, drained: make(chan struct{}), abandoned: make(chan struct{})}
	in.changed.L = &in.mu
	go in.drain()
	return in
}

func (in *input) write(lines [][]byte, untilRead bool, written func()) {
	data := append(bytes.Join(lines, []byte("\n")), '\n')
	in.mu.Lock()
	overflows := in.unwritten > maxUnwritten
	switch {
	case in.closed:
	case overflows:
		in.err = fmt.Errorf("left more than %d MiB of its input unread", maxUnwritten>>20)
	default:
		in.unwritten += len(data)
		in.queue = append(in.queue, write{data, untilRead, written})
		in.changed.Signal()
	}
	in.mu.Unlock()
	if overflows {
		in.overflow()
	}
}

// drain lasts as long as the input, since a goroutine for each write would grow a stack for each.
func (in *input) drain() {
	defer close(in.drained)
	defer in.pipe.Close()
	for {
		next, isOpen := in.next()
		if !isOpen {
			return
		}
		// A write fails only if the provider is gone, which its exit reports.
		_, err := in.pipe.Write(next.data)
		if err == nil && next.written != nil {
			in.report(next)
		}
		in.mu.Lock()
		in.unwritten -= len(next.data)
		in.mu.Unlock()
	}
}

// next waits for a write. It reports false once the input is closed and none is left.
func (in *input) next() (write, bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for len(in.queue) == 0 {
		if in.closed {
			return write{}, false
		}
		in.changed.Wait()
	}
	first := in.queue[0]
	in.queue[0] = write{}
	in.queue = in.queue[1:]
	return first, true
}

func (in *input) report(w write) {
	if !w.untilRead {
		w.written()
		return
	}
	written := sync.OnceFunc(w.written)
	in.awaited.Store(&written)
	defer in.awaited.Store(nil)
	if in.awaitRead() {
		written()
	}
}

// reportIfRead comes before output is passed on. If a reply to a wake could be stored before the
// news that the wake was read, a session that was lost in between would have its results delivered again.
func (in *input) reportIfRead() {
	if written := in.awaited.Load(); written != nil && unread(in.pipe) == 0 {
		(*written)()
	}
}

// close ends the input after what is queued, which is often an interrupt and its cancels.
func (in *input) close() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.closed = true
	in.changed.Signal()
	if in.unwritten == 0 {
		_ = in.pipe.Close() // now, so that the end of its input reaches the provider before any signal
	}
}

// awaitRead reports whether the pipe is emptied before it is abandoned. Only Linux can tell; elsewhere it looks empty at once.
func (in *input) awaitRead() bool {
	for pause := time.Millisecond; unread(in.pipe) > 0; pause = min(2*pause, maxReadPoll) {
		select {
		case <-in.abandoned:
			return unread(in.pipe) == 0
		case <-time.After(pause):
		}
	}
	return true
}

// abandon gives up on what is still queued, and returns once no callback can follow.
func (in *input) abandon() {
	close(in.abandoned)
	_ = in.pipe.SetWriteDeadline(time.Unix(0, 1))
	in.close()
	<-in.drained
}

func (in *input) failure() error {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.err
}
