package actors

import (
	"time"

	"github.com/reeve-runtime/reeve/actors/internal/ledger"
	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/shim"
)

// This file is a session's wait for a worker that is away.

const (
	// noticeWithin bounds how long a cut goes unnoticed. If it is one way, each side has first to miss the other.
	noticeWithin = 3 * link.Silence
	// driftDivisor lets a worker's clock be 2% slower than the daemon's, by which 49 of its seconds take 50.
	driftDivisor = 49
)

// lag is added to each wait for the shim, so that it is not blamed for a cut.
func (a *sessionActor) lag() time.Duration {
	if a.worker == "" {
		return 0
	}
	return noticeWithin
}

// shimEndsWithin is how long a shim's processes can last after its worker was last heard from.
func shimEndsWithin(lease, killGrace time.Duration) time.Duration {
	byItsClock := lease + link.Silence + shim.UnheardEvery + killGrace + endMargin
	return byItsClock + byItsClock/driftDivisor
}

func (a *sessionActor) awaitWorker(s *self, away ledger.Away) {
	a.away = true
	a.attempts = 0
	s.clearTimer(ownTimer)
	if a.link != nil {
		a.dropLink()
		s.propose(ledger.LinkBroke{Session: s.node})
	}
	limits := s.config.Limits
	s.setTimer(shimTimer, shimEndsWithin(max(away.Lease, limits.DetachGrace), limits.KillGrace), ledger.WorkerLost{Session: s.node, Absence: away.Absence})
}

func (a *sessionActor) workerIsBack(s *self) {
	a.away = false
	s.clearTimer(shimTimer)
}
