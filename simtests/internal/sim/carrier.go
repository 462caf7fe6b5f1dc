package sim

import (
	"time"

	"github.com/reeve-runtime/reeve/actors"
	"github.com/reeve-runtime/reeve/actors/link"
)

// carrier is one connection of a worker's. A cut holds up what is on its way, and loses it once either end has given up.
type carrier struct {
	worker *worker
	daemon *daemon

	atHub, atWorker bool // that end takes it to work
	isSilent        bool // the worker's end has gone without a word
	down, up        lane
	links           []*remoteLink

	// Each end's timers, until it gives up.
	hubsSilence, hangUp, workersSilence watch
}

// lane is one direction, for all but the links' frames.
type lane struct {
	task
	queue []func()
}

func (l *lane) open(flows func() bool) {
	l.step = func() (more bool) {
		if len(l.queue) == 0 || !flows() {
			return false
		}
		next := l.queue[0]
		l.queue = l.queue[1:]
		next()
		return true
	}
}

func (c *carrier) send(l *lane, arrive func()) {
	l.queue = append(l.queue, arrive)
	c.worker.w.wake(&l.task)
}

// watch is a timer that runs for as long as something holds.
type watch struct{ cancel func() }

func (t *watch) while(holds bool, start func() (cancel func())) {
	if holds && t.cancel == nil {
		t.cancel = start()
	} else if !holds && t.cancel != nil {
		t.cancel()
		t.cancel = nil
	}
}

func (c *carrier) hubIsActive() bool { return c.atHub && !c.daemon.stopped && !c.worker.w.sleeping }

func (c *carrier) flowsUp() bool {
	return c.hubIsActive() && c.atWorker && c.worker.isActive() && !c.worker.cutUp
}

// flowsDown goes on once the hub has hung up, until the worker has read that. But a cut either way hides a hang-up.
func (c *carrier) flowsDown() bool {
	k := c.worker
	return c.atWorker && k.isActive() && !k.cutDown && (c.atHub || !k.cutUp)
}

func (c *carrier) update() {
	k, w := c.worker, c.worker.w
	if c.atHub && c.daemon.dead {
		c.failAtHub()
	}
	hubGivesUp := func(after time.Duration) func() (cancel func()) {
		return func() (cancel func()) { return w.set(&timer{fire: c.drop, punctual: true}, after+w.untilBeat()) }
	}
	c.hubsSilence.while(c.hubIsActive() && !c.flowsUp(), hubGivesUp(link.Silence))
	c.hangUp.while(c.hubIsActive() && !c.atWorker && !c.isSilent && !k.cutUp && !k.cutDown, hubGivesUp(0))
	// The hub's other frames can make up for its pongs.
	c.workersSilence.while(c.atWorker && k.isActive() && (k.cutDown || !c.hubIsActive()), func() (cancel func()) {
		return k.after(link.Silence+w.untilBeat(), func() {
			c.failAtWorker()
			k.update()
		})
	})
	if c.atHub || c.atWorker {
		c.wake()
	}
}

func (c *carrier) wake() {
	w := c.worker.w
	w.wake(&c.down.task)
	w.wake(&c.up.task)
	for _, l := range c.links {
		if l.opened != nil {
			w.wake(&l.opened.downward)
			w.wake(&l.opened.upward)
		}
	}
}

func (c *carrier) drop() {
	k := c.worker
	k.w.reach(oneWayCutNoticed, k.cutUp != k.cutDown)
	c.failAtHub()
	k.update()
}

// failAtHub tells the tree before any link breaks.
func (c *carrier) failAtHub() {
	if !c.atHub {
		return
	}
	c.atHub = false
	c.daemon.announce(c.worker)
	for _, l := range c.links {
		l.breakAtHub()
	}
	c.send(&c.down, func() {
		c.closeAtWorker()
		c.worker.update()
	})
}

func (c *carrier) failAtWorker() {
	if !c.atWorker {
		return
	}
	w := c.worker.w
	w.reach(errandLost, len(c.down.queue) > 0 && c.atHub)
	for _, remote := range c.links {
		if l := remote.opened; l != nil && !l.downEnded {
			w.reach(cutLosesFrames, c.worker.cutDown && len(l.down) > 0)
			l.down = either(c.worker.cutDown, nil, l.down)
			l.cut()
		}
	}
	c.closeAtWorker()
}

// closeAtWorker lets each shim read what has come for it.
func (c *carrier) closeAtWorker() {
	c.atWorker = false
	for _, remote := range c.links {
		if l := remote.opened; l != nil {
			l.downClosed = true
			l.wasCut = l.wasCut || !l.upEnded
			c.worker.w.wake(&l.downward)
		}
	}
}

// remoteLink is a link to a shim on a worker, whose frames wait behind its opening.
type remoteLink struct {
	carrier *carrier
	watcher actors.Watcher
	opened  *simLink
	early   []link.Down
	closed  bool // by the daemon
	ended   bool // its watcher has had its last call
}

// openLink has the worker find the shim, which may be nil.
func (c *carrier) openLink(watcher actors.Watcher, find func() *simShim) *remoteLink {
	l := &remoteLink{carrier: c, watcher: watcher}
	c.links = append(c.links, l)
	c.send(&c.down, func() {
		s := find()
		if s == nil {
			c.send(&c.up, func() { l.end(func() { watcher.Unreachable("its shim is gone") }) })
			return
		}
		l.opened = s.accept(c.daemon, watcher)
		l.opened.carrier = c
		l.opened.upEnded = l.ended
		for _, frame := range l.early {
			l.opened.queue(frame)
		}
		if l.closed {
			l.opened.Close()
		}
	})
	return l
}

func (l *remoteLink) Send(frame link.Down) {
	switch c := l.carrier; {
	case !c.atHub:
	case l.opened != nil:
		l.opened.Send(frame)
	default:
		c.daemon.springTrap()
		l.early = append(l.early, frame)
	}
}

func (l *remoteLink) Close() {
	l.closed = true
	if l.opened != nil {
		l.opened.Close()
	}
}

func (l *remoteLink) end(tell func()) {
	if !l.ended {
		l.ended = true
		l.carrier.daemon.later(tell)
	}
}

func (l *remoteLink) breakAtHub() {
	if opened := l.opened; opened != nil {
		l.ended = opened.upEnded
		opened.wasCut = opened.wasCut || !opened.upEnded
		opened.upEnded = true
	}
	l.end(l.watcher.Broke)
}

// isHeldDown and isHeldUp report whether a link's frames have to wait for its carrier.
func (l *simLink) isHeldDown() bool {
	return l.carrier != nil && l.carrier.atWorker && !l.carrier.flowsDown()
}
func (l *simLink) isHeldUp() bool { return l.carrier != nil && !l.carrier.flowsUp() }
