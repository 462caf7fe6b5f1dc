package process

import (
	"bytes"
	"fmt"
	"os"
	"sync"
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

	mu        sync.Mutex
	changed   sync.Cond
	queue     []write
	unwritten int
	inPipe    write // one whose bytes have all gone there, until the writer has reported it
	closed    bool
	err       error
}

type write struct {
	data      []byte
	untilRead bool
	written   func() // may be nil. The writer and the reader both call it, and it acts once
}

func newInput(pipe *os.File, overflow func()) *input {
	in := &input{pipe: pipe, overflow: overflow, drained: make(chan struct{}), abandoned: make(chan struct{})}
	in.changed.L = &in.mu
	go in.drain()
	return in
}

func (in *input) write(lines [][]byte, untilRead bool, written func()) {
	data := append(bytes.Join(lines, []byte("\n")), '\n')
	if written != nil {
		written = sync.OnceFunc(written)
	}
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
		err := writeAndNote(in.pipe, next.data, &in.mu, func() { in.inPipe = next })
		if err == nil && next.written != nil && (!next.untilRead || in.awaitRead()) {
			next.written()
		}
		in.mu.Lock()
		in.inPipe = write{}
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

// reportIfDue comes before output is passed on, since the provider can reply before the writer's goroutine
// next runs. If the reply were stored first and the session then lost, an answer that
// was acted on would count as undelivered, and a wake's results would be delivered again.
func (in *input) reportIfDue() {
	in.mu.Lock()
	w := in.inPipe
	in.mu.Unlock()
	if w.written != nil && (!w.untilRead || unread(in.pipe) == 0) {
		w.written()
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
