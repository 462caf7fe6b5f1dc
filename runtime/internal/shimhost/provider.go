package shimhost

import (
	"errors"
	"runtime/debug"
	"time"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/shim"
	"github.com/reeve-runtime/reeve/runtime/internal/process"
	"github.com/reeve-runtime/reeve/runtime/internal/providers"
)

// This file is the host's side of the provider.

// launch has a goroutine of its own, since it reads files that may never answer.
func (h *Host) launch() {
	ready := make(chan struct{})
	defer close(ready)
	started, prepared, err := h.start(watcher{h, ready})
	h.mu.Lock()
	defer h.mu.Unlock()
	if err != nil {
		h.stepLocked(shim.NotStarted{Reason: err.Error()})
		return
	}
	h.process = started
	h.stepLocked(prepared)
	if h.killed {
		started.Close()
	}
}

func (h *Host) start(w watcher) (*process.Process, shim.Prepared, error) {
	spec := h.spec
	open := h.spec.Open
	if len(spec.Offer.Tools) > 0 {
		tools, err := h.serveTools()
		if err != nil {
			return nil, shim.Prepared{}, err
		}
		open.Tools = tools
	}
	launch, err := spec.Recipe.Prepare(open, spec.Dir)
	if err != nil {
		return nil, shim.Prepared{}, err
	}
	if err := h.setUp(launch); err != nil {
		return nil, shim.Prepared{}, err
	}
	launch, err = launch.WithCommand(launch.Command, open.Cwd)
	if err != nil {
		return nil, shim.Prepared{}, err
	}
	started, err := h.startProcess(launch, open.Cwd, w)
	go h.logins.keepInStep(launch.Logins, h.exited)
	return started, shim.Prepared{Codec: launch.Codec, Open: open}, err
}

func (h *Host) startProcess(launch providers.Launch, dir string, w process.Watcher) (*process.Process, error) {
	spec := h.spec
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.killed {
		return nil, errors.New("the session was closed first")
	}
	started, err := process.Start(process.Spec{
		Command: launch.Command, Env: launch.Env, Dir: dir, Mark: spec.Mark,
		LockFile: spec.Dir.Lock(), LockName: spec.Thread, KillGrace: spec.KillGrace, MaxLine: spec.MaxLine,
		Limits: spec.Limits, Files: launch.Confined.Files, Monitored: launch.Confined.Monitored,
	}, w)
	h.hasStarted = h.hasStarted || err == nil
	if err == nil && spec.Open.Confinement.Sandbox {
		go h.serveDoors(launch)
	}
	return started, err
}

// watcher holds back what a process does until the machine has its codec.
type watcher struct {
	host  *Host
	ready <-chan struct{}
}

func (w watcher) step(input shim.Input) {
	<-w.ready
	w.host.step(input)
}

func (w watcher) Started(pid int)        { w.step(shim.Started{PID: pid}) }
func (w watcher) Exited(reason string)   { w.step(shim.Exited{Reason: reason}) }
func (w watcher) Exceeded(reason string) { w.step(shim.Exceeded{Reason: reason}) }
func (w watcher) Gone() {
	close(w.host.processGone)
	w.step(shim.Gone{})
}

// longLine is the length from which a line's copies are worth two collections, in bytes.
const longLine = 8 << 20

// Read frees each copy of a long line once the next is made, since Go would keep all four: its pieces, the whole, its events and their frame.
func (w watcher) Read(lines [][]byte) {
	if len(lines[0]) < longLine { // any other came in a single read
		w.step(shim.Read{Lines: lines})
		return
	}
	debug.FreeOSMemory()
	<-w.ready
	h := w.host
	h.mu.Lock()
	defer h.mu.Unlock()
	actions := h.machine.Step(shim.Read{Lines: lines})
	clear(lines)
	debug.FreeOSMemory()
	for _, action := range actions {
		h.carryOut(action)
	}
}

func (h *Host) write(w shim.Write) {
	var written func()
	if w.Command != 0 {
		written = func() { h.wrote(w.Command) }
	}
	h.process.Write(w.Lines, w.UntilRead, written)
}

func (h *Host) wrote(command uint64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lastWrote = provider.Wrote{Command: command}
	h.stepLocked(shim.Wrote{Command: command})
}

func (h *Host) flush() {
	flushed := func() { h.step(shim.Flushed{}) }
	if h.process == nil {
		go flushed()
	} else {
		h.process.Flush(flushed)
	}
}

func (h *Host) stderr() string {
	if h.process == nil {
		return ""
	}
	return h.process.Stderr()
}

// kill gives a launch that is still reading files the kill grace, and then exits without it.
func (h *Host) kill() {
	h.killed = true
	h.end()
	if h.listener != nil {
		_ = h.listener.Close()
	}
	if h.process != nil {
		h.process.Close()
		return
	}
	time.AfterFunc(h.spec.KillGrace, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if !h.hasStarted {
			h.stepLocked(shim.Gone{})
		}
	})
}
