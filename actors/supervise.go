package actors

import (
	"cmp"
	"fmt"
	"runtime/debug"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/reeve-runtime/reeve/actors/internal/ledger"
	"github.com/reeve-runtime/reeve/actors/record"
)

// behaviour is what is particular to one kind of actor.
type behaviour interface {
	start(*self)
	receive(*self, any)
}

// self is what every actor has in common: how it is born, how it supervises its
// children, and how it dies. A behaviour sees none of that, and so cannot get it wrong.
type self struct {
	actor.Context
	*Tree
	node      string
	at        ledger.Place // zero for the root and the ledger
	behaviour behaviour

	children map[string]child // by actor id
	stopping bool
	timers   [timerCount]timer
	cleanUp  func() // runs however the actor ends
}

type child struct {
	pid  *actor.PID
	node string
	at   ledger.Place
}

// report is a new actor's first word to the ledger, which holds its mail until then.
type report struct {
	node string
	pid  *actor.PID
}

// props is the one place where actors are configured: children inherit nothing.
func (t *Tree) props(node string, at ledger.Place, b behaviour) *actor.Props {
	options := []actor.PropsOption{actor.WithSpawnFunc(spawnWithFlatID)}
	if t.config.ActorOptions != nil {
		options = append(options, t.config.ActorOptions(node)...)
	}
	return actor.PropsFromProducer(func() actor.Actor {
		s := &self{Tree: t, node: node, at: at, behaviour: b}
		t.config.Observer.Actors(s.kind(), 1)
		return s
	}, options...)
}

// By default an actor's id contains its parent's, which makes memory quadratic in depth.
func spawnWithFlatID(system *actor.ActorSystem, _ string, props *actor.Props, parent actor.SpawnerContext) (*actor.PID, error) {
	return actor.DefaultSpawner(system, system.ProcessRegistry.NextId(), props, parent)
}

// Receive implements actor.Actor.
func (s *self) Receive(ctx actor.Context) {
	s.Context = ctx
	defer s.stopOnPanic()
	switch ctx.Message().(type) {
	case *actor.Stopping:
		s.stopping = true
	case *actor.Stopped:
		s.config.Observer.Actors(s.kind(), -1)
		for name := range timerCount {
			s.clearTimer(name)
		}
		if s.cleanUp != nil {
			s.cleanUp()
		}
	default:
		// A stopping actor still gets mail while it waits for its children. It
		// must not spawn, which would hang it, and it stays silent about their
		// deaths, so that the nearest survivor ends the subtree once.
		if !s.stopping {
			s.handle(ctx.Message())
		}
	}
}

func (s *self) handle(mail any) {
	switch mail := mail.(type) {
	case *actor.Started:
		if s.at.Thread != "" {
			s.Send(s.ledger, report{node: s.node, pid: s.Self()})
		}
		s.behaviour.start(s)
	case rollCall:
		s.Send(s.auditor, s.answerRollCall())
	case timerFired:
		s.onTimer(mail)
	case ledger.Spawn:
		s.supervise(mail)
	case ledger.Retire:
		s.stop()
	case *actor.Terminated:
		// Every death takes this path. The ledger knows whether it was expected.
		if dead, mine := s.children[mail.Who.Id]; mine {
			delete(s.children, mail.Who.Id)
			s.Send(s.ledger, input{at: dead.at, proposal: ledger.Died{Node: dead.node}})
		}
		s.behaviour.receive(s, mail)
	default:
		s.behaviour.receive(s, mail)
	}
}

// stopOnPanic makes a failure a plain death. An actor is never restarted in
// place, since replaying a turn would repeat its side effects; and protoactor's
// own strategies can lose a Terminated when a failure races a stop.
func (s *self) stopOnPanic() {
	reason := recover()
	if reason == nil {
		return
	}
	s.config.Observer.ActorFailed(s.kind())
	s.config.Logger.Error("actor failed", "node", s.node, "panic", reason, "stack", string(debug.Stack()))
	if s.at.Thread == "" {
		s.fail(fmt.Errorf("the %s actor failed: %v", s.node, reason))
	}
	s.stop()
}

func (s *self) kind() string { return cmp.Or(record.KindOf(s.node).Name(), s.node) }

func (s *self) stop() {
	s.stopping = true
	s.Stop(s.Self())
}

// supervise starts the actor of a node that this one owns.
func (s *self) supervise(spawn ledger.Spawn) {
	pid := s.Spawn(s.props(spawn.Node, spawn.Place, behaviourOf(spawn)))
	if s.children == nil {
		s.children = map[string]child{}
	}
	s.children[pid.Id] = child{pid: pid, node: spawn.Node, at: spawn.Place}
}

func behaviourOf(spawn ledger.Spawn) behaviour {
	if spawn.IsAlarm {
		return alarmActor{spawn.Deadline}
	}
	switch spawn.Kind {
	case record.KindThread:
		return threadActor{}
	case record.KindSession:
		return &sessionActor{provider: spawn.Provider, worker: spawn.Worker, hasShim: spawn.HasShim}
	case record.KindSubagent:
		return subagentActor{}
	default:
		return deadlineActor{spawn.Deadline}
	}
}

// propose sends a fact straight to the ledger. Sent through a parent, it could
// be overtaken by this actor's own Terminated.
func (s *self) propose(proposal ledger.Proposal) {
	s.Send(s.ledger, input{at: s.at, proposal: proposal})
}
