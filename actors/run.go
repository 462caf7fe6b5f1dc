package actors

import (
	"time"

	"github.com/reeve-runtime/reeve/actors/internal/ledger"
)

// runActor owns one turn's output and its deadline.
type runActor struct {
	owner
	timeout time.Duration // zero for none
}

func (r *runActor) start(s *self) {
	r.owner.start(s)
	if r.timeout > 0 {
		s.setTimer(r.timeout, ledger.Overdue{Run: s.node})
	}
}

func (r *runActor) receive(s *self, mail any) {
	if overdue, ok := mail.(ledger.Overdue); ok {
		s.propose(overdue)
		return
	}
	r.owner.receive(s, mail)
}
