package actors

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/reeve-runtime/reeve/actors/internal/ledger"
)

const (
	rootNode    = ledger.Root
	ledgerNode  = "ledger"
	auditorNode = "auditor"
)

// rootActor starts the ledger and the auditor, and a thread's actor when the thread
// has work. It lasts exactly as long as both of the first two do.
type rootActor struct {
	decider *ledgerActor
	ledger  *actor.PID
}

func (r *rootActor) start(s *self) {
	s.cleanUp = func() {
		var err error
		if failure := s.failure.Load(); failure != nil {
			err = *failure
		}
		s.config.Done(err)
	}
	s.auditor = s.Spawn(s.props(auditorNode, ledger.Place{}, &auditorActor{}))
	r.ledger = s.Spawn(s.props(ledgerNode, ledger.Place{}, r.decider))
}

func (r *rootActor) receive(s *self, mail any) {
	if dead, died := mail.(*actor.Terminated); died && (dead.Who.Equal(r.ledger) || dead.Who.Equal(s.auditor)) {
		s.stop()
	}
}
