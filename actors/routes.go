package actors

import (
	"maps"
	"slices"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/reeve-runtime/reeve/actors/internal/ledger"
)

// routes is how the ledger's mail reaches the actors, by node. A route opens
// with the node's Spawn and closes with its Retire.
type routes map[string]*route

type route struct {
	family string
	pid    *actor.PID // nil until the actor has reported
	queued []any
}

func (r routes) send(s *self, effect ledger.Effect) {
	to := r[effect.To]
	switch mail := effect.Mail.(type) {
	case ledger.Spawn:
		r[mail.Node] = &route{family: mail.Family}
	case ledger.Retire:
		delete(r, effect.To)
	}
	switch {
	case to == nil:
	case to.pid == nil:
		to.queued = append(to.queued, effect.Mail)
	default:
		s.Send(to.pid, effect.Mail)
	}
}

func (r routes) report(s *self, born report) {
	to := r[born.node]
	if to == nil {
		s.Send(born.pid, ledger.Retire{}) // its node was over before it reported
		return
	}
	for _, mail := range to.queued {
		s.Send(born.pid, mail)
	}
	to.pid = born.pid
	to.queued = nil
}

// retireAll retires the actors of a family that the ledger has forgotten.
func (r routes) retireAll(s *self, family string) {
	for _, node := range slices.Sorted(maps.Keys(r)) {
		if r[node].family == family {
			r.send(s, ledger.Effect{To: node, Mail: ledger.Retire{}})
		}
	}
}
