package sim

import (
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors"
	"github.com/reeve-runtime/reeve/actors/shim"
)

// kernelDelay is how long an unkillable process lasts.
const kernelDelay = 20 * time.Second

// process is a provider under its shim: two pipes and a lifetime. The agent is what runs in it.
type process struct {
	w      *world
	worker *worker // nil on the daemon's machine
	launch actors.Launch
	shim   *simShim
	agent  *agent
	codec  *codec

	reader, writer task
	output         [][]byte
	mayRead        bool
	flushes        []int    // for each that is waiting, how many lines are still to be read
	wrote          []uint64 // the commands that the shim has yet to be told of
	input, piped   []shim.Write

	connections   []*connection
	hostRequests  []*asking // that the shim should make of those, and for the setup
	mergeRequests []*asking
	setup         setup
	reports       []report // of what it has spent
	counted       int      // how many of those are stored

	prepared, started, dead bool
	exceeded, excessTold    bool
	closed                  bool // it is being killed, or has been
	exitTold, gone          bool
	lingering               bool // something beneath it is not dead yet
}

func (w *world) launch(k *worker, launch actors.Launch) *process {
	w.checkLaunch(launch)
	p := &process{w: w, worker: k, launch: launch, setup: w.planSetup(launch)}
	p.codec = &codec{process: p, prompted: map[string]bool{}, interrupted: map[string]bool{}}
	p.agent = newAgent(p)
	p.reader.step = p.tellShim
	p.writer.step = p.feedAgent
	if w.vices[isMissing] {
		w.reach(failedStart, true)
		p.dead = true
	}
	w.processes = append(w.processes, p)
	w.wake(&p.reader)
	return p
}

func (w *world) processNamed(session string) *process {
	if i := slices.IndexFunc(w.processes, func(p *process) bool { return p.launch.Session == session }); i >= 0 {
		return w.processes[i]
	}
	return nil
}

const lastWords = "its last words"

// close ends the process, with its grace.
func (p *process) close() {
	if p.closed {
		return
	}
	p.closed = true
	p.output = nil
	p.w.wake(&p.reader)
	switch {
	case p.started && p.agent.has(ignoresSignals) && !p.dead:
		p.after(p.w.limits.KillGrace, p.die)
	case p.worker != nil: // its daemon goes by the clock, so that must not overtake it
		cancel := p.after(0, p.die)
		p.w.later(func() {
			cancel()
			p.die()
		})
	default:
		p.w.later(p.die)
	}
}

const excess = "it had too much memory"

// exceed has the process killed for passing a limit.
func (p *process) exceed() {
	p.exceeded = true
	p.die()
}

func (p *process) die() {
	if p.dead {
		return
	}
	p.dead = true
	p.input = nil
	if p.started && p.agent.has(outlastsKill) {
		p.lingering = true
		p.w.after(kernelDelay, nil, func() {
			p.lingering = false
			p.w.wake(&p.reader)
		})
	}
	p.w.wake(&p.reader)
}

// tellShim tells the shim the next thing about the process, as the real one would.
func (p *process) tellShim() (more bool) {
	w, s := p.w, p.shim
	switch {
	case s.paused:
		return false
	case len(p.flushes) > 0 && (p.flushes[0] <= 0 || len(p.output) == 0):
		p.flushes = p.flushes[1:]
		s.step(shim.Flushed{})
	case p.gone:
		return false
	case p.setup.state != setupOver:
		return p.advanceSetup()
	case !p.prepared && !p.dead:
		p.prepared = true
		s.step(shim.Prepared{Codec: p.codec, Open: p.launch.Open})
	case !p.started && !p.dead:
		return p.start()
	case p.exceeded && !p.excessTold:
		p.excessTold = true
		s.step(shim.Exceeded{Reason: excess})
	case p.dead && p.waitingFor(nil) != nil && (p.exitTold || w.rand.IntN(2) == 0):
		p.waitingFor(nil).hangUp()
	case len(p.wrote) > 0 && (len(p.output) == 0 || !p.mayRead || w.rand.IntN(2) == 0):
		number := p.wrote[0]
		p.wrote = p.wrote[1:]
		s.step(shim.Wrote{Command: number})
	case len(p.output) > 0 && !p.codec.panicked:
		return p.read()
	case !p.dead || p.exitTold && p.lingering:
		return false
	case !p.exitTold && !p.prepared:
		p.exitTold = true
		s.step(shim.NotStarted{Reason: "no such program"})
	case !p.exitTold:
		p.exitTold = true
		s.step(shim.Exited{Reason: "exited"})
	default:
		p.gone = true
		s.step(shim.Gone{})
		s.reap()
		for _, other := range w.processes {
			if !other.started && !other.dead {
				w.wake(&other.reader)
			}
		}
	}
	return true
}

// start waits for the thread's lock.
func (p *process) start() (started bool) {
	w := p.w
	if slices.ContainsFunc(w.processes, func(o *process) bool { return o.launch.Thread == p.launch.Thread && o.started && !o.gone }) {
		w.reach(waitsForTheLock, true)
		return false
	}
	p.started = true
	p.shim.step(shim.Started{PID: len(w.processes)})
	w.wake(&p.writer)
	return true
}

func (p *process) read() (could bool) {
	if !p.mayRead {
		return false
	}
	n := 1 + p.w.rand.IntN(len(p.output))
	lines := p.output[:n:n]
	p.output = p.output[n:]
	p.mayRead = false
	for i := range p.flushes {
		p.flushes[i] -= n
	}
	p.shim.step(shim.Read{Lines: lines})
	return true
}

// feedAgent moves one line into the pipe, or out of it: a write completes before the agent has read it.
func (p *process) feedAgent() (more bool) {
	canWrite := len(p.input) > 0 && !p.shim.paused
	switch {
	case !canWrite && len(p.piped) == 0 || !p.running() || p.agent.deaf:
		return false
	case !canWrite || len(p.piped) > 0 && p.w.rand.IntN(2) == 0:
		next := p.piped[0]
		p.piped = p.piped[1:]
		if next.UntilRead {
			p.reportWrite(next)
		}
		p.agent.obey(p.commandIn(next))
		return true
	}
	next := p.input[0]
	p.input = p.input[1:]
	p.piped = append(p.piped, next)
	if request := p.commandIn(next).request; request != nil {
		request.written = true
	}
	if !next.UntilRead {
		p.reportWrite(next)
	}
	return true
}

// This codec writes one line at a time.
func (p *process) commandIn(write shim.Write) sent { return p.codec.commands[indexIn(write.Lines[0])] }

func (p *process) reportWrite(write shim.Write) {
	if write.Command != 0 {
		p.wrote = append(p.wrote, write.Command)
		p.w.wake(&p.reader)
	}
}

// running reports whether the agent can still act.
func (p *process) running() bool { return p.started && !p.dead && !p.isAsleep() }

func (p *process) isAsleep() bool { return p.worker != nil && p.worker.asleep }

func (p *process) print(line []byte) {
	if !p.closed {
		p.output = append(p.output, line)
		p.w.wake(&p.reader)
	}
}
