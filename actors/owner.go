package actors

import (
	"strings"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/reeve-runtime/reeve/actors/internal/ledger"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// owner is what runs and subagents share: each takes one speaker's output, and
// supervises the subagents that the speaker spawns.
type owner struct {
	session *actor.PID
	speaker provider.Speaker
}

func newOwner(spawn ledger.Spawn, session *actor.PID) behaviour {
	o := owner{session: session, speaker: spawn.Speaker}
	if spawn.Kind == record.KindRun {
		return runActor{o, deadline(spawn.Deadline)}
	}
	return &subagentActor{owner: o, job: spawn.Job}
}

func (o owner) start(s *self) {
	s.Send(o.session, hello{speaker: o.speaker, pid: s.Self()})
}

func (o owner) receive(s *self, mail any) {
	switch mail := mail.(type) {
	case ledger.Spawn:
		s.supervise(mail, newOwner(mail, o.session))
	case handoff:
		// In the other order, the next owner's batch could reach the ledger first.
		s.propose(coalesce(ledger.Heard(mail)))
		s.Send(o.session, taken{seq: mail.Seq})
	}
}

// coalesce joins consecutive text for one item, so that a thousand chunks cost
// the ledger, the store and every client one append.
func coalesce(batch ledger.Heard) ledger.Heard {
	var facts []provider.Fact
	for i := 0; i < len(batch.Facts); {
		first, isText := batch.Facts[i].(provider.ItemText)
		if !isText {
			facts = append(facts, batch.Facts[i])
			i++
			continue
		}
		var pieces []string
		for ; i < len(batch.Facts); i++ {
			next, isText := batch.Facts[i].(provider.ItemText)
			if !isText || next.Ref != first.Ref {
				break
			}
			pieces = append(pieces, next.Text)
		}
		facts = append(facts, provider.ItemText{Ref: first.Ref, Text: strings.Join(pieces, "")})
	}
	batch.Facts = facts
	return batch
}
