package actors

import (
	"time"

	"github.com/reeve-runtime/reeve/actors/internal/ledger"
)

// subagentActor owns a native subagent's output, and notices when there is none.
// Whether its whole subtree is silent, and what follows from that, is for the ledger.
type subagentActor struct {
	owner
	heard time.Time
}

type listen struct{}

func (a *subagentActor) start(s *self) {
	a.owner.start(s)
	s.setTimer(s.config.Limits.SubagentSilence, listen{})
}

func (a *subagentActor) receive(s *self, mail any) {
	switch mail.(type) {
	case handoff:
		a.heard = s.config.Clock.Now()
	case listen:
		silence := s.config.Limits.SubagentSilence
		wait := silence - s.config.Clock.Now().Sub(a.heard)
		if wait <= 0 {
			s.propose(ledger.Silent{Subagent: s.node})
			wait = silence
		}
		s.setTimer(wait, listen{})
	}
	a.owner.receive(s, mail)
}
