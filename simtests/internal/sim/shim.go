package sim

import (
	"time"

	"github.com/reeve-runtime/reeve/actors"
	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/actors/shim"
)

// simShim is the process around a production shim.Machine.
type simShim struct {
	w       *world
	process *process
	machine *shim.Machine
	links   []*simLink // each has its place here, plus one, as its id

	listed    bool // the daemon can see that it is there, or was
	listening bool
	dead      bool
	killed    bool // and so has left its descendants behind
	paused    bool
	waiting   []shim.Input // for it to continue
	onUnlist  []func()

	checkpointer checkpointer
	cancelLease  func()
	truth        shimTruth
}

func (w *world) startShim(launch actors.Launch) *simShim {
	p := w.launch(launch)
	p.shim = &simShim{w: w, process: p, listed: true, listening: true, cancelLease: func() {}}
	p.shim.checkpointer.step = p.shim.takeCheckpoint
	p.shim.machine = shim.New(shim.Config{
		Provider: launch.Provider, Link: 1,
		NewRunID: func() string { return w.newID(record.KindRun) }, Stderr: func() string { return lastWords },
	})
	return p.shim
}

func (s *simShim) step(input shim.Input) {
	switch {
	case s.dead:
	case s.paused:
		s.waiting = append(s.waiting, input)
	default:
		s.w.noteInput(s, input)
		for _, action := range s.machine.Step(input) {
			s.w.checkAction(s, input, action)
			s.carryOut(action)
		}
	}
}

func (s *simShim) carryOut(action shim.Action) {
	w, p := s.w, s.process
	switch action := action.(type) {
	case shim.Write:
		p.input = append(p.input, action)
		w.wake(&p.writer)
	case shim.ReadMore:
		p.mayRead = true
		w.wake(&p.reader)
	case shim.Flush:
		p.flushes = append(p.flushes, len(p.output))
		w.wake(&p.reader)
	case shim.Checkpoint:
		s.checkpointer.asked = append(s.checkpointer.asked, action)
		w.wake(&s.checkpointer.task)
	case shim.Linger:
		w.later(func() { s.step(shim.Lingered{}) })
	case shim.Reply:
		w.calls[action.Caller-1].answer(action)
	case shim.Kill:
		s.listening = false
		p.close()
	case shim.Send:
		s.links[action.Link-1].sendUp(action.Frame)
	case shim.Close:
		s.links[action.Link-1].closeAtShim()
	case shim.StartLease:
		s.cancelLease()
		s.cancelLease = w.after(action.After, nil, func() { s.step(shim.LeaseOver{Generation: action.Generation}) })
	case shim.NoteExpiry:
		w.reach(leaseRunsOut, true)
	case shim.Exit:
		s.die()
		s.unlist()
	}
}

func (s *simShim) die() {
	s.dead = true
	s.listening = false
	s.paused = false
	s.cancelLease()
	for _, l := range s.links {
		l.closeAtShim()
	}
}

// kill takes the provider with it, but what is beneath that is left for whoever sweeps up.
func (s *simShim) kill() {
	if !s.dead {
		s.killed = true
		s.die()
		s.process.close()
		s.process.die()
		s.w.wake(&s.process.reader)
	}
}

func (s *simShim) resume() {
	s.paused = false
	for _, input := range s.waiting {
		s.w.later(func() { s.step(input) })
	}
	s.waiting = nil
	s.w.wake(&s.process.reader)
	s.w.wake(&s.process.writer)
	if s.isCheckpointing() {
		s.w.wake(&s.checkpointer.task)
	}
	for _, l := range s.links {
		s.w.wake(&l.downward)
	}
}

// reap completes a sweep after a shim that was killed.
func (s *simShim) reap() {
	if s.killed && s.process.gone && len(s.onUnlist) > 0 {
		s.unlist()
	}
}

func (s *simShim) unlist() {
	s.listed = false
	for _, gone := range s.onUnlist {
		s.w.later(gone)
	}
	s.onUnlist = nil
}

// The daemon's side of them all.

func (d *daemon) shimOf(session string) *simShim {
	if p := d.w.processNamed(session); p != nil && !d.dead && p.shim.listed {
		return p.shim
	}
	return nil
}

func (d *daemon) List() (sessions []string) {
	for _, p := range d.w.processes {
		if p.shim.listed {
			sessions = append(sessions, p.launch.Session)
		}
	}
	return sessions
}

func (d *daemon) IsRunning(session string) bool {
	s := d.shimOf(session)
	return s != nil && s.listening
}

func (d *daemon) Launch(launch actors.Launch, watcher actors.Watcher) actors.Link {
	d.springTrap()
	if d.dead {
		return noLink{}
	}
	return d.w.startShim(launch).accept(d, watcher)
}

func (d *daemon) Connect(session string, watcher actors.Watcher) actors.Link {
	d.springTrap()
	if d.IsRunning(session) {
		return d.shimOf(session).accept(d, watcher)
	}
	d.later(func() { watcher.Unreachable("its shim is gone") })
	return noLink{}
}

// endPatience is how long End leaves a shim, past the kill grace.
const endPatience = time.Second

func (d *daemon) End(session string, gone func()) {
	if gone == nil {
		gone = func() {}
	}
	if p := d.w.processNamed(session); p != nil && !d.dead {
		p.shim.noteToldToEnd() // even one that has gone, since the word of that may be slow
	}
	s := d.shimOf(session)
	if s == nil {
		d.later(gone)
		return
	}
	cancel := d.w.after(d.w.limits.KillGrace+endPatience, d, s.kill)
	s.onUnlist = append(s.onUnlist, cancel, func() { d.later(gone) })
	d.w.later(func() {
		s.step(shim.Signalled{})
		s.reap()
	})
}

func (d *daemon) Kill(session string) {
	if p := d.w.processNamed(session); p != nil && !d.dead {
		p.shim.truth.wasGivenUp = true // even one that has gone, with its last frames on their way
	}
	if s := d.shimOf(session); s != nil {
		d.w.reach(pausedShimKilled, s.paused)
		s.kill()
	}
}

// noLink leads nowhere.
type noLink struct{}

func (noLink) Send(link.Down) {}
func (noLink) Close()         {}
