package sim

import (
	"time"

	"github.com/reeve-runtime/reeve/actors"
	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/shim"
)

// hungLinkTimeout is how long a shim takes to notice a link that has hung.
const hungLinkTimeout = 5 * time.Second

// simLink is a link: a queue each way, and an end that follows the last frame.
type simLink struct {
	id      shim.LinkID
	shim    *simShim
	daemon  *daemon
	watcher actors.Watcher
	carrier *carrier // nil on the daemon's machine

	down             []link.Down
	up               []link.Up
	downward, upward task
	// A closed direction takes no more frames, and an ended one has told its receiver so.
	downClosed, downEnded, upClosed, upEnded bool
	hung                                     bool // nothing more reaches the shim until another link has attached

	wasCut     bool
	generation uint64 // once the shim has been told it
	syncWait   syncWait
}

func (s *simShim) accept(d *daemon, watcher actors.Watcher) *simLink {
	l := &simLink{id: shim.LinkID(len(s.links) + 1), shim: s, daemon: d, watcher: watcher}
	l.downward.step = l.tellShim
	l.upward.step = l.tellDaemon
	s.links = append(s.links, l)
	return l
}

func (l *simLink) Send(frame link.Down) {
	l.daemon.springTrap()
	if !l.downClosed {
		l.shim.w.checkSent(l.shim, frame)
		l.syncWait.noteSent(l.shim.w, frame)
		l.queue(frame)
	}
}

func (l *simLink) queue(frame link.Down) {
	if frame == (link.End{}) {
		l.shim.truth.toldToEnd = true
	}
	l.down = append(l.down, frame)
	l.shim.w.wake(&l.downward)
}

func (l *simLink) Close() {
	l.downClosed = true
	l.upEnded = true
	l.shim.w.wake(&l.downward)
}

func (l *simLink) sendUp(frame link.Up) {
	if !l.upClosed {
		l.up = append(l.up, frame)
		l.shim.w.wake(&l.upward)
	}
}

// closeAtShim still lets the shim be given what it had already read from the link.
func (l *simLink) closeAtShim() {
	l.upClosed = true
	l.shim.w.wake(&l.upward)
}

// cut breaks the link. Any part of what was on its way may arrive.
func (l *simLink) cut() {
	w := l.shim.w
	down, up := w.rand.IntN(len(l.down)+1), w.rand.IntN(len(l.up)+1)
	w.reach(linkLosesFrames, down < len(l.down) || up < len(l.up))
	l.wasCut = true
	l.down = l.down[:down]
	l.up = l.up[:up]
	l.downClosed = true
	l.closeAtShim()
	w.wake(&l.downward)
}

func (l *simLink) tellShim() (more bool) {
	s := l.shim
	switch {
	case s.paused || s.dead || l.hung || l.downEnded || l.isHeldDown():
		return false
	case len(l.down) > 0:
		frame := l.down[0]
		l.down = l.down[1:]
		s.step(shim.Received{Link: l.id, Frame: frame})
		if _, attaches := frame.(link.Attach); attaches {
			s.releaseHungLinks()
		}
		return true
	case l.downClosed:
		l.downEnded = true
		s.step(shim.Broke{Link: l.id})
	}
	return false
}

func (s *simShim) releaseHungLinks() {
	for _, l := range s.links {
		if l.hung {
			l.hung = false
			s.w.wake(&l.downward)
		}
	}
}

func (l *simLink) tellDaemon() (more bool) {
	switch {
	case l.upEnded || l.daemon.dead || l.isHeldUp():
		return false
	case len(l.up) > 0:
		frame := l.up[0]
		l.up = l.up[1:]
		l.syncWait.noteReceived(l.shim.w, frame)
		l.watcher.Received(frame)
		return true
	case l.upClosed:
		l.upEnded = true
		l.watcher.Broke()
	}
	return false
}

// isUp reports whether both ends take the link to work.
func (l *simLink) isUp() bool { return !l.downClosed && !l.upClosed }

func (s *simShim) lastLink() *simLink { return s.links[len(s.links)-1] }

func defineLinkVerbs(define func(string, action)) {
	withShim := func(pattern string, do func(*world, *simShim) bool) {
		define(pattern, func(w *world, m *move) bool {
			p := w.processOf(m)
			return p != nil && !p.shim.dead && do(w, p.shim)
		})
	}
	// A session gives up on a shim that drops every link.
	breakable := func(s *simShim) bool { return s.lastLink().isUp() && len(s.links) < 20 }
	withShim("link breaks", func(_ *world, s *simShim) bool {
		possible := breakable(s)
		if possible {
			s.lastLink().cut()
		}
		return possible
	})
	withShim("link breaks, and its last frames come late", func(w *world, s *simShim) bool {
		l, possible := s.lastLink(), breakable(s) && !s.process.closed && !w.daemon.stopped
		if possible {
			l.hung = true
			l.downClosed = true
			l.closeAtShim()
			w.after(hungLinkTimeout, nil, s.releaseHungLinks)
		}
		return possible
	})
	withShim("shim is killed", func(w *world, s *simShim) bool {
		w.reach(shimKilledInGap, w.daemon.dead && !s.process.closed)
		s.kill()
		return true
	})
	withShim("shim is paused", func(_ *world, s *simShim) bool {
		s.pause()
		return true
	})
	withShim("shim continues", func(_ *world, s *simShim) bool {
		possible := s.paused && !s.process.isAsleep()
		if possible {
			s.resume()
		}
		return possible
	})
	withShim("codec panics", func(_ *world, s *simShim) bool {
		s.process.codec.trapped = true
		return true
	})
}
