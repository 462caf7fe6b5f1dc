package actors

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/link"
)

// backlog holds back what a timer has called for, until all that the provider had written by then is stored.
type backlog struct {
	syncing bool     // a Sync has had no reply
	asked   []func() // what waits for that reply
	later   []func() // what has come since, and needs the next
	heard   bool     // from the shim, since the timer was set
	stderr  string   // as of the last reply
}

type syncOverdue struct{}

func (b *backlog) isAwaited() bool { return len(b.asked)+len(b.later) > 0 }

func (a *sessionActor) afterBacklog(s *self, then func()) {
	b := &a.backlog
	if !a.hasShim || a.closed {
		then()
		return
	}
	if !b.isAwaited() {
		a.awaitSync(s)
	}
	b.later = append(b.later, then)
	if !b.syncing {
		a.syncAfresh()
	}
}

// syncAfresh asks on behalf of all that waits.
func (a *sessionActor) syncAfresh() {
	b := &a.backlog
	b.asked = append(b.asked, b.later...)
	b.later = nil
	b.syncing = true
	a.send(link.Sync{})
}

func (a *sessionActor) synced(s *self, reply link.Synced) {
	b := &a.backlog
	due := b.asked
	b.asked = nil
	b.syncing = false
	b.stderr = reply.Stderr
	for _, then := range due {
		then()
	}
	if len(b.later) > 0 {
		a.syncAfresh()
	} else {
		s.clearTimer(syncTimer)
	}
}

func (a *sessionActor) awaitSync(s *self) {
	a.backlog.heard = false
	s.setGraceTimer(syncTimer, s.config.Limits.InterruptGrace+a.lag(), syncOverdue{})
}

// checkSync waits on for as long as the backlog is moving, or is held up by the daemon's own disk.
func (a *sessionActor) checkSync(s *self) {
	if a.backlog.heard || a.link == nil || a.link.unacknowledged > 0 {
		a.awaitSync(s)
	} else {
		a.giveUpOnBacklog(s)
	}
}

// giveUpOnBacklog keeps a shim that is paused or hung from holding off every deadline.
func (a *sessionActor) giveUpOnBacklog(s *self) {
	b := &a.backlog
	due := slices.Concat(b.asked, b.later)
	b.asked = nil
	b.later = nil
	s.clearTimer(syncTimer)
	for _, then := range due {
		then()
	}
}
