package sim

import (
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/actors/shim"
)

// This file is another machine, its worker, and what a script can do to them.

const (
	// beat is how often a worker pings, and each side looks at the other's silence. Only the beats that matter are simulated.
	beat = shim.UnheardEvery
	// maxDrift is how far a worker's clock may be off, in percent.
	maxDrift = 2
)

type worker struct {
	w       *world
	name    string
	offer   record.Worker  // by its own configuration
	row     *record.Worker // in the daemon's file; nil once it is removed
	carrier *carrier       // its latest connection, which may have failed

	running, paused, asleep bool
	cutUp, cutDown          bool
	drift                   int64

	inTouch   bool          // its pings are being answered
	lostTouch time.Time     // when that ceased
	contact   time.Duration // when it sent the last that was, by its clock
	hasShrunk bool          // it has had fewer slots than before
}

func (w *world) worker(name string) *worker {
	if i := slices.IndexFunc(w.workers, func(k *worker) bool { return k.name == name }); i >= 0 {
		return w.workers[i]
	}
	return nil
}

// isInTouch holds of the daemon's own machine too, which is nil.
func (k *worker) isInTouch() bool { return k == nil || k.inTouch }

// clock is the one that a machine's shims go by.
func (p *process) clock() time.Duration {
	if p.worker == nil {
		return p.w.awake()
	}
	return p.worker.clock()
}

func (k *worker) clock() time.Duration {
	return k.w.now.Sub(beginning) / 100 * time.Duration(100+k.drift)
}

// after is by that clock.
func (p *process) after(d time.Duration, fire func()) (cancel func()) {
	if p.worker == nil {
		return p.w.after(d, nil, fire)
	}
	return p.worker.after(d, fire)
}

func (k *worker) after(d time.Duration, fire func()) (cancel func()) {
	return k.w.set(&timer{fire: fire, punctual: true, remote: true}, (d/time.Duration(100+k.drift)+2)*100)
}

// shims returns those that are there, or have left something behind.
func (k *worker) shims() (shims []*simShim) {
	for _, p := range k.w.processes {
		if p.worker == k && p.shim.listed {
			shims = append(shims, p.shim)
		}
	}
	return shims
}

func (k *worker) isActive() bool { return k.running && !k.paused && !k.asleep }

// updateWorkers follows any change in the daemon's process.
func (w *world) updateWorkers() {
	for _, k := range w.workers {
		k.update()
	}
}

// update draws the consequences of any change in the worker, the daemon or the network between them.
func (k *worker) update() {
	k.carrier.update()
	if inTouch := k.carrier.flowsUp() && k.carrier.flowsDown(); inTouch != k.inTouch {
		if inTouch {
			k.tellSilence() // at its longest
		} else {
			k.lostTouch = k.w.now
			k.contact = k.clock() - k.w.untilBeat()
		}
		k.inTouch = inTouch
		for _, s := range k.shims() {
			s.watchContact()
		}
	}
	if k.canDial() {
		k.w.later(k.dial)
	}
}

// untilBeat is none, half or all of one, since the faults are at the ends.
func (w *world) untilBeat() time.Duration { return beat * time.Duration(w.rand.IntN(3)) / 2 }

func (k *worker) silence() time.Duration { return either(k.inTouch, 0, k.clock()-k.contact) }

func (k *worker) tellSilence() {
	for _, s := range k.shims() {
		s.tellSilence()
	}
}

func (s *simShim) tellSilence() {
	if !s.paused {
		s.step(shim.Unheard{For: s.process.worker.silence()})
	}
}

// watchContact sets the one tick that should find the shim's lease over.
func (s *simShim) watchContact() {
	k := s.process.worker
	s.cancelTick()
	s.truth.watchedFrom = s.process.clock()
	if !k.isInTouch() && !s.dead {
		s.cancelTick = k.after(max(s.truth.lease+link.Silence-k.silence(), 0)+s.w.untilBeat(), s.tellSilence)
	}
}

func (k *worker) stop() {
	k.running = false
	k.paused = false
	k.carrier.failAtWorker()
}

func (k *worker) wakeUp() {
	if k.asleep {
		k.asleep = false
		for _, s := range k.shims() {
			s.resume()
		}
	}
}

func defineWorkerVerbs(define func(string, action)) {
	does := func(pattern string, do func(k *worker, args []string) bool) {
		define("worker WORKER "+pattern, func(w *world, m *move) bool {
			k := w.worker(m.args[0])
			possible := k != nil && do(k, m.args[1:])
			if possible {
				k.update()
			}
			return possible
		})
	}
	for pattern, cut := range map[string]struct{ up, down bool }{"is cut off": {true, true}, "cannot send": {true, false}, "cannot receive": {false, true}, "is mended": {}} {
		does(pattern, func(k *worker, _ []string) bool {
			k.cutUp = cut.up
			k.cutDown = cut.down
			return true
		})
	}
	does("is killed", func(k *worker, _ []string) bool {
		possible := k.running && !k.asleep
		if possible {
			k.stop()
		}
		return possible
	})
	starts := func(pattern string, configure func(offer *record.Worker, args []string)) {
		does(pattern, func(k *worker, args []string) bool {
			if k.asleep {
				return false
			}
			k.stop()
			configure(&k.offer, args)
			k.running = true
			return true
		})
	}
	starts("starts", func(*record.Worker, []string) {})
	starts("starts with COUNT slots", func(offer *record.Worker, args []string) { offer.Slots = max(int(countIn(args[0])), 1) })
	starts("starts with the cap MODE", func(offer *record.Worker, args []string) { offer.MaxMode = record.Mode(args[0]) })
	starts("starts with the labels …", func(offer *record.Worker, args []string) { offer.Labels = strings.Fields(args[0]) })
	does("is paused", func(k *worker, _ []string) bool {
		k.paused = k.running
		return k.running
	})
	does("continues", func(k *worker, _ []string) bool {
		possible := k.paused
		k.paused = false
		return possible
	})
	does("sleeps", func(k *worker, _ []string) bool {
		k.asleep = true
		for _, s := range k.shims() {
			s.pause()
		}
		return true
	})
	does("wakes", func(k *worker, _ []string) bool {
		possible := k.asleep
		k.wakeUp()
		return possible
	})
	does("loses power", func(k *worker, _ []string) bool {
		k.asleep = false
		k.carrier.isSilent = k.carrier.isSilent || k.carrier.atWorker
		for _, s := range k.shims() {
			k.w.reach(workerLosesPower, !s.process.closed)
			s.kill()
		}
		k.stop()
		return true
	})
	// Its timers would otherwise have to be set again.
	for word, sign := range map[string]int64{"slow": -1, "fast": 1} {
		does("has a "+word+" clock", func(k *worker, _ []string) bool {
			possible := k.inTouch && len(k.shims()) == 0
			if possible {
				k.drift = sign * maxDrift
			}
			return possible
		})
	}
}
