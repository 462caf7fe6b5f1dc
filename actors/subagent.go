package actors

import "github.com/reeve-runtime/reeve/actors/internal/ledger"

// subagentActor is the lifetime of a native subagent, and times its silence.
type subagentActor struct{}

func (subagentActor) start(*self) {}

func (subagentActor) receive(s *self, mail any) {
	switch mail := mail.(type) {
	case ledger.Listen:
		s.setTimer(ownTimer, mail.For, ledger.Silent{Subagent: s.node})
	case ledger.Silent:
		s.propose(mail)
	}
}
