// Package process runs a provider so that it and all its descendants end when
// their session does, whatever becomes of the daemon.
//
// Each provider starts under a shim: this same binary, which on Linux adopts its
// descendants and on macOS tracks them. The shim holds one end of a pipe from the
// daemon, and kills everything beneath it when that pipe closes. Closing the pipe is
// the only way to kill, so a Stop, a panicked actor and kill -9 of the daemon all
// take one path. On Windows the shim is a goroutine that holds a job object.
//
// It knows nothing of any provider's protocol.
package process

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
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
}

// status is news from the shim: first a PID or an Error, and after a PID an Error.
type status struct {
	PID   int    `json:"pid,omitempty"`
	Error string `json:"error,omitempty"` // why the provider is not running
}

// Watcher is an actors.Watcher. Importing that would put every library's initialization ahead of the shim's.
type Watcher interface {
	Started(pid int)
	Read(lines [][]byte)
	Exited(reason string)
	Gone()
}

// Process is a provider under its shim. It implements actors.Process.
type Process struct {
	spec    Spec
	watcher Watcher
	shim    *shim
	input   *input
	output  *output
	stderr  tail

	closeOnce, hurryOnce sync.Once
	closed               chan struct{}
}

// Start starts a provider, and tells the watcher what it does.
func Start(spec Spec, watcher Watcher) (*Process, error) {
	if info, err := os.Stat(spec.Dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("the thread's directory %s is gone", spec.Dir)
	}
	shim, err := startShim(spec)
	if err != nil {
		return nil, fmt.Errorf("starting %s: %w", spec.Command[0], err)
	}
	p := &Process{spec: spec, watcher: watcher, shim: shim, closed: make(chan struct{})}
	p.input = newInput(shim.stdin, p.Close)
	p.output = newOutput(spec.MaxLine, p.closed)
	go p.watch()
	return p, nil
}

// Credit implements actors.Process.
func (p *Process) Credit() { p.output.credit() }

// Write implements actors.Process.
func (p *Process) Write(lines [][]byte, written func()) { p.input.write(lines, written) }

// Stderr implements actors.Process.
func (p *Process) Stderr() string { return p.stderr.String() }

// Close implements actors.Process.
func (p *Process) Close() {
	p.closeOnce.Do(func() {
		close(p.closed)
		p.input.close()
		p.shim.close()
	})
}

// Hurry closes the process, and has everything in it killed now, without what is
// left of the kill grace. It never blocks, and may be called at any time, repeatedly.
func (p *Process) Hurry() {
	p.Close()
	p.hurryOnce.Do(p.shim.hurry)
}

// watch tells the watcher everything, from one goroutine and so in order.
func (p *Process) watch() {
	last := p.shim.next()
	if last.PID != 0 {
		p.watcher.Started(last.PID)
	}

	// A descendant may keep the provider's pipes open, so its exit, not their
	// end, is what ends the stream: after the bytes that were written before it.
	stdout, stderr := &untilExit{pipe: p.shim.stdout}, &untilExit{pipe: p.shim.stderr}
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		var stderrRead sync.WaitGroup
		stderrRead.Go(func() { _, _ = io.CopyBuffer(&p.stderr, stderr, make([]byte, stderrTail)) })
		if last.PID != 0 {
			last = p.shim.next()
		}
		stdout.exited()
		stderr.exited()
		stderrRead.Wait()
	}()

	err := p.output.read(stdout, p.watcher.Read)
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
	p.watcher.Exited(err.Error())
	p.Close()
	_, _ = io.Copy(io.Discard, stdout)
	<-exited

	p.shim.wait(p.spec)
	p.input.wait()
	p.watcher.Gone()
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}
