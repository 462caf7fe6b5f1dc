package actors

import (
	"time"

	"github.com/reeve-runtime/reeve/actors/internal/ledger"
)

// deadline is what runs and tasks share: the time at which one is overdue, or zero for never.
type deadline time.Time

func (d deadline) start(s *self) {
	if at := time.Time(d); !at.IsZero() {
		s.setTimer(max(at.Sub(s.config.Clock.Now()), 0), ledger.Overdue{Node: s.node})
	}
}

func (deadline) receive(s *self, mail any) {
	if overdue, ok := mail.(ledger.Overdue); ok {
		s.propose(overdue)
	}
}
