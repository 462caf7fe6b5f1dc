package sim

import (
	"maps"
	"reflect"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/reeve-runtime/reeve/actors"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// This file is the daemon's side of its workers: who may join, what the tree is told, and the way to their shims.

const (
	usualSlots = 2
	// dismissalWait is how long a worker that is removed has to end its agents.
	dismissalWait = 15 * time.Second
)

// listing is a machine as a tree has been told of it.
type listing struct {
	record.Worker
	removed bool
}

func (l listing) isAway() bool { return l.Status == record.Away }

// roster has them by name, and the daemon's own under "". It is never changed in place.
type roster map[string]listing

func (r roster) of(name string) listing {
	if l, isKnown := r[name]; isKnown {
		return l
	}
	return listing{Worker: record.Worker{Name: name, Status: record.Away}, removed: true}
}

// openHub gives the workers that a daemon starts with.
func (d *daemon) openHub() (workers []record.Worker) {
	d.known = roster{"": {Worker: record.Worker{Status: record.Ready, Slots: d.w.limits.MaxSessions}}}
	for _, k := range d.w.workers {
		if k.row != nil {
			d.known[k.name] = d.describe(k)
			d.hasDrained[k.name] = k.row.Draining
			workers = append(workers, d.known[k.name].Worker)
		}
	}
	return workers
}

func (d *daemon) describe(k *worker) listing {
	l := listing{Worker: d.removing[k.name], removed: k.row == nil}
	if k.row != nil {
		l.Worker = *k.row
	}
	l.Status = either(d.reaches(k), either(l.Draining, record.Draining, record.Ready), record.Away)
	l.Since = d.w.now
	return l
}

func (d *daemon) reaches(k *worker) bool { return k.carrier.atHub && k.carrier.daemon == d && !d.dead }

func (d *daemon) announce(k *worker) {
	if d.dead {
		return
	}
	l := d.describe(k)
	d.w.tracef("    the hub says: %s is %s%s", k.name, l.Status, either(l.removed, ", and removed", ""))
	d.unread = append(d.unread, l)
	if l.removed {
		d.tree.RemoveWorker(l.Worker)
	} else {
		d.tree.SetWorker(l.Worker)
	}
}

// noteNews stands before the ledger, so that each commit can be held against what that had heard by then.
func (d *daemon) noteNews(receive actor.ReceiverFunc) actor.ReceiverFunc {
	return func(ctx actor.ReceiverContext, mail *actor.MessageEnvelope) {
		if len(d.unread) > 0 && reflect.TypeOf(mail.Message).Name() == "workerNews" {
			news := d.unread[0]
			d.unread = d.unread[1:]
			if was := d.known.of(news.Name); was.isAway() == news.isAway() && !was.Since.IsZero() {
				news.Since = was.Since
			}
			d.known = maps.Clone(d.known)
			d.known[news.Name] = news
			if k := d.w.worker(news.Name); news.isAway() && (d.closing || d.draining) {
				for _, s := range k.shims() {
					d.w.forsakeIfClosed(s.process)
				}
			}
		}
		receive(ctx, mail)
	}
}

func (k *worker) canDial() bool {
	d := k.w.daemon
	return k.isActive() && !k.carrier.atWorker && !k.cutUp && !k.cutDown && k.row != nil && d.serving() && !d.stopped && !k.w.sleeping
}

func (k *worker) dial() {
	if !k.canDial() {
		return
	}
	k.carrier.failAtHub()
	k.carrier.update()
	c := &carrier{worker: k, daemon: k.w.daemon, atHub: true, atWorker: true}
	c.down.open(c.flowsDown)
	c.up.open(c.flowsUp)
	k.carrier = c
	k.hasShrunk = k.hasShrunk || k.offer.Slots < k.row.Slots
	offer := k.offer
	offer.Draining = k.row.Draining
	k.row = &offer
	c.daemon.announce(k)
	k.update()
}

func defineHubVerbs(define func(string, action)) {
	does := func(pattern string, do func(d *daemon, k *worker) bool) {
		define("person "+pattern, func(w *world, m *move) bool {
			k := w.worker(m.args[0])
			if k == nil {
				k = &worker{w: w, name: m.args[0], offer: record.Worker{Name: m.args[0], Providers: []string{simulated}, Slots: usualSlots}}
				k.carrier = &carrier{worker: k}
			}
			return w.daemon.serving() && !w.daemon.stopped && do(w.daemon, k)
		})
	}
	does("adds worker WORKER", func(d *daemon, k *worker) bool {
		if k.row != nil || d.reaches(k) || k.asleep {
			return false
		}
		if d.w.worker(k.name) == nil {
			d.w.workers = append(d.w.workers, k)
		} else {
			d.w.reach(workerAddedAgain, true)
		}
		k.stop()
		k.running = true
		k.row = &record.Worker{Name: k.name}
		d.announce(k)
		k.update()
		return true
	})
	for pattern, draining := range map[string]bool{"drains worker WORKER": true, "calls the drain of WORKER off": false} {
		does(pattern, func(d *daemon, k *worker) bool {
			if k.row != nil {
				k.row.Draining = draining
				d.hasDrained[k.name] = d.hasDrained[k.name] || draining
				d.announce(k)
			}
			return k.row != nil
		})
	}
	does("removes worker WORKER", (*daemon).remove)
}

func (d *daemon) remove(k *worker) bool {
	if k.row == nil {
		return false
	}
	d.removing[k.name] = *k.row
	k.row = nil
	d.announce(k)
	for _, p := range d.w.processes { // even one that has gone, with its last frames on their way
		p.shim.truth.isForsaken = p.shim.truth.isForsaken || p.worker == k
	}
	if c := k.carrier; d.reaches(k) {
		cancel := d.w.after(dismissalWait, d, c.drop)
		c.send(&c.down, func() {
			left := len(k.shims()) + 1
			ended := func() {
				if left--; left == 0 {
					c.send(&c.up, cancel)
					c.send(&c.up, c.drop)
				}
			}
			for _, s := range k.shims() {
				s.end(nil, ended)
			}
			ended()
		})
	}
	return true
}

func (d *daemon) Present() (names []string) {
	for _, k := range d.w.workers {
		if d.reaches(k) {
			names = append(names, k.name)
		}
	}
	return names
}

func (d *daemon) Shims(name string) actors.Shims { return remoteShims{d, d.w.worker(name)} }

// remoteShims is a worker's, as the daemon sees them.
type remoteShims struct {
	daemon *daemon
	worker *worker
}

// ask has the worker do something, and lets that answer. Either may be lost.
func (r remoteShims) ask(do func(answer func(func()))) {
	if c := r.worker.carrier; r.daemon.reaches(r.worker) {
		c.send(&c.down, func() { do(func(arrive func()) { c.send(&c.up, arrive) }) })
	}
}

func (r remoteShims) find(session string) *simShim { return r.daemon.w.shimOn(r.worker, session) }

func (r remoteShims) List() (sessions []string) {
	if r.daemon.reaches(r.worker) {
		for _, s := range r.worker.shims() {
			sessions = append(sessions, s.process.launch.Session)
		}
	}
	return sessions
}

func (r remoteShims) IsRunning(session string) bool {
	return r.daemon.reaches(r.worker) && r.find(session) != nil
}

func (r remoteShims) Survey(survey actors.Survey, done func(provider.Findings)) {
	r.daemon.springTrap()
	r.ask(func(answer func(func())) {
		r.daemon.survey(survey, func(found provider.Findings) { answer(func() { done(found) }) })
	})
}

func (r remoteShims) link(watcher actors.Watcher, find func() *simShim) actors.Link {
	r.daemon.springTrap()
	if !r.daemon.reaches(r.worker) {
		r.daemon.later(watcher.Broke)
		return noLink{}
	}
	return r.worker.carrier.openLink(watcher, find)
}

func (r remoteShims) Launch(launch actors.Launch, watcher actors.Watcher) actors.Link {
	return r.link(watcher, func() *simShim { return r.daemon.w.startShim(r.worker, launch) })
}

func (r remoteShims) Connect(session string, watcher actors.Watcher) actors.Link {
	return r.link(watcher, func() *simShim {
		s := r.find(session)
		return either(s != nil && s.listening, s, nil)
	})
}

func (r remoteShims) End(session string, gone func()) {
	if !r.daemon.dead {
		r.daemon.w.noteEnding(session)
	}
	r.ask(func(answer func(func())) {
		ended := func() {
			answer(func() {
				if p := r.daemon.w.processNamed(session); p != nil {
					p.shim.truth.wasSeenToEnd = true
				}
				if gone != nil {
					gone()
				}
			})
		}
		if s := r.find(session); s != nil {
			s.end(nil, ended)
		} else {
			ended()
		}
	})
}

func (r remoteShims) Kill(session string) {
	if !r.daemon.dead {
		r.daemon.w.noteGivenUp(session)
	}
	r.ask(func(func(func())) {
		if s := r.find(session); s != nil {
			s.kill()
		}
	})
}
