package actors

import (
	"time"

	"github.com/reeve-runtime/reeve/actors/internal/ledger"
)

// alarmNap is how often an alarm looks at the wall clock. A timer stops while the machine sleeps, and a rate limit does not.
const alarmNap = time.Minute

// alarmActor waits for the time of a thread's retry.
type alarmActor struct{ at time.Time }

type napOver struct{}

func (a alarmActor) start(s *self) {
	if left := a.at.Sub(s.config.Clock.Now()); left > 0 {
		s.setTimer(ownTimer, min(left, alarmNap), napOver{})
	} else {
		s.propose(ledger.Rang{Alarm: s.node})
	}
}

func (a alarmActor) receive(s *self, mail any) {
	if _, isOver := mail.(napOver); isOver {
		a.start(s)
	}
}
