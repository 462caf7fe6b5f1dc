package actors

import "github.com/reeve-runtime/reeve/actors/internal/ledger"

// threadActor opens a session when a run is due, and outlives it to report its
// death: the proof that its processes are gone, and that the next may open.
type threadActor struct{}

func (threadActor) start(*self) {}

func (threadActor) receive(s *self, mail any) {
	if spawn, ok := mail.(ledger.Spawn); ok {
		s.supervise(spawn, &sessionActor{})
	}
}
