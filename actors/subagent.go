package actors

import (
	"time"

	"github.com/reeve-runtime/reeve/actors/internal/ledger"
)

// subagentActor owns a native subagent's output, and notices when there is none.
// Whether its whole subtree is silent, and what follows from that, is for the ledger.
type subagentActor struct {
	owner
	job   bool
	heard time.Time // zero for a job, whose time runs out however much it prints
}

type listen struct{}

func (a *subagentActor) start(s *self) {
	a.owner.start(s)
	s.setTimer(a.interval(s.config.Limits), listen{})
}

// interval is how long it goes between reports.
func (a *subagentActor) interval(limits Limits) time.Duration {
	if a.job {
		return min(limits.SubagentSilence, limits.IdleTimeout)
	}
	return limits.SubagentSilence
}

func (a *subagentActor) receive(s *self, mail any) {
	switch mail.(type) {
	case handoff:
		if !a.job {
			a.heard = s.config.Clock.Now()
		}
	case listen:
		silence := a.interval(s.config.Limits)
		wait := silence - s.config.Clock.Now().Sub(a.heard)
		if wait <= 0 {
			s.propose(ledger.Silent{Subagent: s.node})
			wait = silence
		}
		s.setTimer(wait, listen{})
	}
	a.owner.receive(s, mail)
}
