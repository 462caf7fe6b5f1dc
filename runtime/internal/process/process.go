// Package process runs a provider so that it and all its descendants can be ended, and finds
// them again if whatever ran them has been killed.
//
// On Linux and macOS, Start is for a process that does nothing else, which is the shim: it
// adopts the provider's descendants, or on macOS tracks them. On Windows a job object holds them.
//
// It knows nothing of any provider's protocol.
package process

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// exitMargin is how long past the kill grace a provider has to exit, once its output has ended.
const exitMargin = time.Second

// Spec says what to run.
type Spec struct {
	Command []string
	Env     []string
	Dir     string
	// LockName is locked, within LockFile, from before the start until all are dead:
	// a provider cannot resume a conversation that a dying process still holds.
	LockFile, LockName string
	// Mark is unique to this process tree. If the shim is killed, the tree is found by it.
	Mark      string
	KillGrace time.Duration
	MaxLine   int
	Limits    Limits
	// Files are its descriptors from the fourth on, and are closed once it has them.
	Files []*os.File
	// Monitored says that Command only waits for the real provider, and would kill it if it were itself asked to end.
	Monitored bool
}

// status is news of the provider: first a PID or an Error, and after a PID an Error.
type status struct {
	PID   int
	Error string // why the provider is not running
}

// Succeeded is the reason that a Watcher is given for a process that has exited with no error.
const Succeeded = "exited with status 0"

// Watcher hears what a Process does, in this order.
type Watcher interface {
	// Started gives the provider's process id, unless it could not be started.
	Started(pid int)
	// Read gives whole lines of output, which the watcher may keep.
	Read(lines [][]byte)
	// Exceeded says which limit has been passed, at any time before Gone. All are then killed.
	Exceeded(reason string)
	// Exited follows the last line and the last report of a write, and says why there are no more.
	Exited(reason string)
	// Gone says that every descendant is dead too.
	Gone()
}

// Process is a provider and all its descendants. None of its methods waits.
type Process struct {
	spec    Spec
	watcher Watcher
	input   *input
	output  *output
	stderr  tail

	stdoutPipe, stderrPipe *untilExit
	statuses               chan status // closed once all are dead

	hasExited            atomic.Bool
	closeOnce, hurryOnce sync.Once
	closed, hurried      chan struct{}
}

// maxStatuses is how many there ever are.
const maxStatuses = 2

// Start starts a provider, and tells the watcher what it does.
func Start(spec Spec, watcher Watcher) (*Process, error) {
	if info, err := os.Stat(spec.Dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("the thread's directory %s is gone", spec.Dir)
	}
	t, ours, err := newTree(spec)
	if err != nil {
		return nil, err
	}
	p := &Process{
		spec: spec, watcher: watcher, stdoutPipe: &untilExit{pipe: ours.stdout}, stderrPipe: &untilExit{pipe: ours.stderr},
		statuses: make(chan status, maxStatuses), closed: make(chan struct{}), hurried: make(chan struct{}),
	}
	p.input = newInput(ours.stdin, p.Close)
	p.output = newOutput(spec.MaxLine, p.closed)
	go func() {
		// Linux kills the provider if the thread that started it ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.statuses)
		defer t.close()
		contain(t, spec.KillGrace, p.closed, p.hurried, func(next status) {
			p.hasExited.Store(next.PID == 0)
			p.statuses <- next
		})
	}()
	go p.watch()
	go p.enforceLimits()
	return p, nil
}

// pipes are our ends of a provider's.
type pipes struct{ stdin, stdout, stderr *os.File }

// Credit allows one more call of the watcher's Read.
func (p *Process) Credit() { p.output.credit() }

// Write queues lines for the provider's input. If written is not nil, it is called once they
// are all in the pipe, or with untilRead once they have left it; and not at all if that fails.
// That is before the watcher is given any reply to them.
func (p *Process) Write(lines [][]byte, untilRead bool, written func()) {
	p.input.write(lines, untilRead, written)
}

// Flush calls done once the watcher has been given every whole line that the provider has written by now.
func (p *Process) Flush(done func()) { p.stdoutPipe.flush(done) }

// Stderr returns the end of what the provider has written there.
func (p *Process) Stderr() string { return p.stderr.String() }

// Close ends the provider and all its descendants. It may be called repeatedly.
func (p *Process) Close() {
	p.closeOnce.Do(func() {
		p.input.close()
		close(p.closed)
	})
}

// IsClosed reports whether the provider and its descendants are being ended, or are about to be, since it has exited.
func (p *Process) IsClosed() bool {
	select {
	case <-p.closed:
		return true
	default:
		return p.hasExited.Load()
	}
}

// Hurry closes the process, and has everything in it killed now, without what is left of the kill grace.
func (p *Process) Hurry() {
	p.Close()
	p.hurryOnce.Do(func() { close(p.hurried) })
}

// watch tells the watcher everything, from one goroutine and so in order.
func (p *Process) watch() {
	stdout, stderr := p.stdoutPipe, p.stderrPipe
	last := <-p.statuses
	stdout.beginFlushes()
	if last.PID != 0 {
		p.watcher.Started(last.PID)
	}

	// A descendant may keep the provider's pipes open, so its exit, not their
	// end, is what ends the stream: after the bytes that were written before it.
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		var stderrRead sync.WaitGroup
		stderrRead.Go(func() { _, _ = io.CopyBuffer(&p.stderr, stderr, make([]byte, stderrTail)) })
		if last.PID != 0 {
			last = <-p.statuses
		}
		stdout.exited()
		stderr.exited()
		stderrRead.Wait()
	}()

	err := p.output.read(stdout, func(lines [][]byte) {
		p.input.reportIfDue()
		p.watcher.Read(lines)
	})
	if err == nil {
		// What a closed provider still writes is dropped, so that it can exit in its own time.
		_, _ = io.Copy(io.Discard, stdout)
		select {
		case <-exited:
			err = errors.Join(p.input.failure(), errors.New(last.Error))
		case <-time.After(p.spec.KillGrace + exitMargin):
			err = errors.New("closed its output, and did not exit")
		}
	}
	p.input.abandon()
	p.watcher.Exited(err.Error())
	stdout.endFlushes()
	p.Close()
	_, _ = io.Copy(io.Discard, stdout)
	<-exited

	<-p.statuses
	closeAll(stdout.pipe, stderr.pipe)
	p.watcher.Gone()
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}
