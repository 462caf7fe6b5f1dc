package actors

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/reeve-runtime/reeve/actors/internal/ledger"
	"github.com/reeve-runtime/reeve/actors/provider"
)

// relay carries a session's events to the ledger in the provider's order, each
// batch by way of the actor that owns it. Two actors' proposals could arrive in
// either order, so only one batch is with an owner at a time.
type relay struct {
	session  string
	owners   map[provider.Speaker]*actor.PID
	speakers map[string]provider.Speaker // by actor id
	queue    []ledger.Heard              // bounded by the read window
	holder   *actor.PID                  // the owner that has the first batch, if one does
	seq      uint64
	pushed   int
}

type (
	// hello is an owner's offer to take its speaker's events.
	hello struct {
		speaker provider.Speaker
		pid     *actor.PID
	}
	handoff ledger.Heard
	taken   struct{ seq uint64 }
)

func (r *relay) push(event provider.Event) {
	r.pushed++
	if last := len(r.queue) - 1; last >= 0 && (last > 0 || r.holder == nil) {
		if batch := &r.queue[last]; batch.From == event.From && !batch.Credit {
			batch.Facts = append(batch.Facts, event.Fact)
			return
		}
	}
	r.seq++
	r.queue = append(r.queue, ledger.Heard{Session: r.session, Seq: r.seq, From: event.From, Facts: []provider.Fact{event.Fact}})
}

// askForCredit has the ledger return a read's credit once all that was pushed is committed.
func (r *relay) askForCredit() { r.queue[len(r.queue)-1].Credit = true }

func (r *relay) receive(s *self, mail any) {
	switch mail := mail.(type) {
	case hello:
		r.owners[mail.speaker], r.speakers[mail.pid.Id] = mail.pid, mail.speaker
		s.Watch(mail.pid) // even a child, whose Terminated may have overtaken this
	case taken:
		if r.holder != nil && r.queue[0].Seq == mail.seq {
			r.holder = nil
			r.pop()
		}
	case *actor.Terminated:
		speaker := r.speakers[mail.Who.Id]
		delete(r.speakers, mail.Who.Id)
		if mail.Who.Equal(r.owners[speaker]) {
			delete(r.owners, speaker)
		}
		// It may or may not have proposed its batch. Doing so twice is harmless.
		if mail.Who.Equal(r.holder) {
			r.holder = nil
		}
	}
}

func (r *relay) flush(s *self) {
	for r.holder == nil && len(r.queue) > 0 {
		batch := r.queue[0]
		if r.holder = r.owners[batch.From]; r.holder != nil {
			s.Send(r.holder, handoff(batch))
		} else {
			s.propose(coalesce(batch))
			r.pop()
		}
	}
}

func (r *relay) pop() {
	r.queue[0] = ledger.Heard{}
	r.queue = r.queue[1:]
}
