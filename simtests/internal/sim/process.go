package sim

import (
	"errors"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors"
	"github.com/reeve-runtime/reeve/actors/provider"
)

// kernelDelay is how long an unkillable process lasts.
const kernelDelay = 20 * time.Second

var errMissing = errors.New("no such program")

// process is a provider under its shim: two pipes and a lifetime. The agent is what runs in it.
type process struct {
	w       *world
	daemon  *daemon
	launch  actors.Launch
	watcher actors.Watcher
	agent   *agent
	codec   *codec

	reader, writer task
	output         [][]byte
	credit         int
	window         int // the most credit that it has had
	input          []write
	piped          []sent
	reads          [][]*asking // the requests in each read that may not be stored yet

	started, closed, dead bool
	closedAt              time.Time
	exitTold, gone        bool
	lingering             bool // something beneath it is not dead yet
}

type write struct {
	line    []byte
	written func()
}

func (w *world) launch(launch actors.Launch, watcher actors.Watcher) (actors.Process, provider.Codec, error) {
	w.checkLaunch(launch)
	if w.vices[isMissing] {
		w.reach(failedStart, true)
		return nil, nil, errMissing
	}
	p := &process{w: w, daemon: w.daemon, launch: launch, watcher: watcher}
	p.codec = &codec{process: p, prompted: map[string]bool{}, interrupted: map[string]bool{}}
	p.agent = newAgent(p)
	p.reader.step, p.writer.step = p.tellWatcher, p.feedAgent
	w.processes = append(w.processes, p)
	w.wake(&p.reader)
	return p, p.codec, nil
}

func (p *process) Credit() {
	p.daemon.springTrap()
	p.credit++
	if !p.codec.opened {
		p.window = p.credit
	}
	p.w.checkCredit(p)
	p.wake(&p.reader)
}

func (p *process) Write(lines [][]byte, written func()) {
	if p.daemon.springTrap(); p.closed {
		return
	}
	p.input = append(p.input, write{lines[0], written}) // this codec writes one at a time
	p.wake(&p.writer)
}

func (p *process) Stderr() string { return "its last words" }

func (p *process) Close() {
	if p.closed {
		return
	}
	p.closed, p.closedAt, p.output = true, p.w.now, nil
	p.w.wake(&p.reader)
	if p.started && p.agent.has(ignoresSignals) && !p.dead {
		p.w.after(p.w.limits.KillGrace, nil, p.die)
	} else {
		p.w.later(p.die)
	}
}

// wake is for calls from actors, which may be a dead daemon's.
func (p *process) wake(t *task) {
	if !p.daemon.dead {
		p.w.wake(t)
	}
}

func (p *process) die() {
	if p.dead {
		return
	}
	p.dead, p.input = true, nil
	if p.started && p.agent.has(outlastsKill) {
		p.lingering = true
		p.w.after(kernelDelay, nil, func() {
			p.lingering = false
			p.w.wake(&p.reader)
		})
	}
	p.w.wake(&p.reader)
}

// tellWatcher tells the session the next thing about the process, as the real one would.
func (p *process) tellWatcher() (more bool) {
	w, heard := p.w, !p.daemon.dead
	switch {
	case p.gone:
		return false
	case !p.started && !p.dead:
		// The shim waits for its thread's lock.
		if slices.ContainsFunc(w.processes, func(o *process) bool { return o.launch.Thread == p.launch.Thread && o.started && !o.gone }) {
			w.reach(waitsForTheLock, true)
			return false
		}
		if p.started = true; heard {
			p.watcher.Started(len(w.processes))
		}
		w.wake(&p.writer)
	case len(p.output) > 0:
		if p.credit == 0 {
			w.reach(outputWaitsForCredit, true)
			return false
		}
		n := 1 + w.rand.IntN(len(p.output))
		lines := p.output[:n:n]
		p.credit, p.output = p.credit-1, p.output[n:]
		p.reads = append(p.reads, p.codec.requestsIn(lines))
		p.watcher.Read(lines)
	case !p.dead || p.exitTold && p.lingering:
		return false
	case !p.exitTold:
		if p.exitTold = true; heard {
			p.watcher.Exited("exited")
		}
	default:
		if p.gone = true; heard {
			p.watcher.Gone()
		}
		for _, other := range w.processes {
			if !other.started && !other.dead {
				w.wake(&other.reader)
			}
		}
	}
	return true
}

// feedAgent moves one line into the pipe, or out of it: a write completes before the agent has read it.
func (p *process) feedAgent() (more bool) {
	switch {
	case len(p.input)+len(p.piped) == 0 || !p.running() || p.agent.deaf:
		return false
	case len(p.input) == 0 || len(p.piped) > 0 && p.w.rand.IntN(2) == 0:
		next := p.piped[0]
		p.piped = p.piped[1:]
		p.agent.obey(next)
		return true
	}
	next := p.input[0]
	command := p.codec.commands[indexIn(next.line)]
	p.input, p.piped = p.input[1:], append(p.piped, command)
	if command.request != nil {
		command.request.written = true
	}
	if next.written != nil && !p.daemon.dead {
		next.written()
	}
	return true
}

// running reports whether the agent can still act.
func (p *process) running() bool { return p.started && !p.dead }

func (p *process) print(line []byte) {
	if !p.closed {
		p.output = append(p.output, line)
		p.w.wake(&p.reader)
	}
}
