package actors

import (
	"time"

	"github.com/reeve-runtime/reeve/actors/internal/ledger"
)

// overdueRepeat is how often a passed deadline is proposed. The first can be lost with the session that was catching up for it.
const overdueRepeat = time.Minute

// deadlineActor is the lifetime of a run or a task, and keeps its deadline. A task's child
// thread is not beneath it, since a person's run there must survive the task.
type deadlineActor struct{ at time.Time } // zero for never

func (d deadlineActor) start(s *self) {
	if !d.at.IsZero() {
		s.setTimer(ownTimer, max(d.at.Sub(s.config.Clock.Now()), 0), ledger.Overdue{Node: s.node})
	}
}

func (deadlineActor) receive(s *self, mail any) {
	if overdue, isOverdue := mail.(ledger.Overdue); isOverdue {
		s.propose(overdue)
		s.setTimer(ownTimer, overdueRepeat, overdue)
	}
}
