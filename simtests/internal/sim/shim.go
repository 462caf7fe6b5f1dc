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
	cancelTick   func()
	truth        shimTruth
}

func (w *world) startShim(k *worker, launch actors.Launch) *simShim {
	p := w.launch(k, launch)
	p.shim = &simShim{w: w, process: p, listed: true, listening: true, cancelLease: func() {}, cancelTick: func() {}}
	p.shim.truth.launchedAt = w.now
	p.shim.checkpointer.step = p.shim.takeCheckpoint
	p.shim.machine = shim.New(shim.Config{
		Provider: launch.Provider, Link: 1,
		NewRunID: func() string { return w.newID(record.KindRun) }, Stderr: func() string { return lastWords },
	})
	if k != nil {
		w.checkOnePlace(p)
		p.shim.watchContact()
	}
	return p.shim
}

func (s *simShim) step(input shim.Input) {
	switch {
	case s.dead:
	case s.paused:
		s.waiting = append(s.waiting, input)
	default:
		lease := s.truth.lease
		s.w.noteInput(s, input)
		if s.truth.lease != lease {
			s.watchContact()
		}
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
		s.cancelLease = p.after(action.After, func() { s.step(shim.LeaseOver{Generation: action.Generation}) })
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
	s.cancelTick()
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

func (s *simShim) pause() {
	s.paused = !s.dead
	s.truth.wasPaused = true
}

func (s *simShim) resume() {
	s.paused = false
	s.watchContact()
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

func (w *world) shimOn(k *worker, session string) *simShim {
	if p := w.processNamed(session); p != nil && p.worker == k && p.shim.listed {
		return p.shim
	}
	return nil
}

func (d *daemon) shimOf(session string) *simShim {
	return either(d.dead, nil, d.w.shimOn(nil, session))
}

func (d *daemon) List() (sessions []string) {
	for _, p := range d.w.processes {
		if p.shim.listed && p.worker == nil {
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
	return d.w.startShim(nil, launch).accept(d, watcher)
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
	if !d.dead {
		d.w.noteEnding(session)
	}
	if s := d.shimOf(session); s != nil {
		s.end(d, func() { d.later(gone) })
	} else {
		d.later(gone)
	}
}

// end is done by a daemon, or for nil, by the shim's worker.
func (s *simShim) end(by *daemon, gone func()) {
	s.truth.toldToEnd = true
	cancel := s.w.after(s.w.limits.KillGrace+endPatience, by, s.kill)
	s.onUnlist = append(s.onUnlist, cancel, gone)
	s.w.later(func() {
		s.step(shim.Signalled{})
		s.reap()
	})
}

func (d *daemon) Kill(session string) {
	if !d.dead {
		d.w.noteGivenUp(session)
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
