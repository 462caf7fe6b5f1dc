package actors

import (
	"github.com/reeve-runtime/reeve/actors/internal/ledger"
	"github.com/reeve-runtime/reeve/actors/record"
)

// threadActor supervises a thread's session and its tasks, which therefore survive
// the session. It outlives that to report its death: the proof that its
// processes are gone, and that the next may open.
type threadActor struct{}

func (threadActor) start(*self) {}

func (threadActor) receive(s *self, mail any) {
	switch spawn, _ := mail.(ledger.Spawn); spawn.Kind {
	case record.KindSession:
		s.supervise(spawn, &sessionActor{})
	case record.KindTask:
		s.supervise(spawn, taskActor{deadline(spawn.Deadline)})
	default:
	}
}
