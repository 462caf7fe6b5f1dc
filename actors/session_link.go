package actors

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/internal/ledger"
	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
)

// This file is a session's link to its shim. Whatever is sent while there is none is dropped:
// the ledger answers a break with an Attach, which has all that the shim may have missed.

// maxAttempts is how many links in a row may break before their session has caught up.
const maxAttempts = 20

// connection is one link, and what is under way on it. It is also that link's Watcher.
type connection struct {
	Link
	tree    *Tree
	session *actor.PID

	unacknowledged int               // batches
	calls          map[uint64]func() // cancels each that is being served
}

// fromLink is mail about one connection: a link.Up, a link.Result for it, or one of the types below.
type fromLink struct {
	on   *connection
	news any
}

type (
	linkBroke       struct{}
	shimUnreachable struct{ reason string }
	attachOverdue   struct{}
)

func (c *connection) post(news any) { c.tree.post(c.session, fromLink{c, news}) }

func (c *connection) Received(frame link.Up)    { c.post(frame) }
func (c *connection) Broke()                    { c.post(linkBroke{}) }
func (c *connection) Unreachable(reason string) { c.post(shimUnreachable{reason}) }

func (a *sessionActor) connect(s *self, attach link.Attach, open func(Watcher) Link) {
	c := &connection{tree: s.Tree, session: s.Self(), calls: map[uint64]func(){}}
	a.hasShim = true
	c.Link = open(c)
	a.link = c
	attach.Lease = s.config.Limits.DetachGrace
	a.send(attach)
}

func (a *sessionActor) launch(s *self, launch ledger.Launch) {
	a.connect(s, link.Attach{Generation: launch.Generation}, func(w Watcher) Link {
		return a.shims.Launch(Launch{Provider: a.provider, Thread: s.at.Thread, Open: launch.Open}, w)
	})
}

func (a *sessionActor) attach(s *self, attach ledger.Attach) {
	a.connect(s, link.Attach{Generation: attach.Generation, Cursor: attach.Cursor}, func(w Watcher) Link {
		return a.shims.Connect(s.node, w)
	})
	for _, unwritten := range attach.Outbox {
		a.send(unwritten)
	}
	if a.attempts == 0 {
		s.setGraceTimer(shimTimer, max(s.config.Limits.DetachGrace, s.config.Limits.StartTimeout)+a.lag(), attachOverdue{})
	}
	a.attempts++
	if a.backlog.isAwaited() {
		a.awaitSync(s) // the time without a link was not the shim's
	}
	a.syncAfresh()
}

// caughtUp is for each Synced, of which the first on a link ends an attach.
func (a *sessionActor) caughtUp(s *self) {
	if a.attempts > 0 && !a.closed {
		a.attempts = 0
		s.clearTimer(shimTimer)
		s.propose(ledger.Attached{Session: s.node})
	}
}

func (a *sessionActor) send(frame link.Down) {
	if a.link != nil {
		a.link.Send(frame)
	}
}

func (a *sessionActor) acknowledge(ack link.Ack) {
	if a.link != nil {
		a.link.unacknowledged--
		a.link.Send(ack)
	}
}

func (a *sessionActor) takeFromLink(s *self, mail fromLink) {
	if mail.on != a.link {
		return
	}
	a.backlog.heard = true
	switch news := mail.news.(type) {
	case link.Batch:
		a.link.unacknowledged++
		a.logPanic(s, news)
		s.propose(ledger.Heard{Session: s.node, Batch: news})
	case link.Synced:
		a.caughtUp(s)
		a.synced(s, news)
	case link.Call:
		caller := command.Caller{Thread: s.at.Thread, Session: s.node, Run: news.Run}
		c := a.link
		c.calls[news.Number] = s.config.Tools.Call(caller, news, func(result link.Result) { c.post(result) })
	case link.HungUp:
		if cancel := a.link.calls[news.Call]; cancel != nil {
			cancel()
		}
	case link.Result:
		delete(a.link.calls, news.Call)
		a.send(news)
	case link.Refused:
		a.loseShim(s, "its shim refused the daemon, since "+news.Reason)
	case shimUnreachable:
		a.loseShim(s, news.reason)
	case linkBroke:
		a.onBreak(s)
	}
}

func (a *sessionActor) logPanic(s *self, batch link.Batch) {
	for _, event := range batch.Events {
		if panicked, is := event.Fact.(provider.Panicked); is {
			s.config.Observer.ActorFailed(s.kind())
			s.config.Logger.Error("actor failed", "node", s.node, "panic", panicked.Reason, "stack", panicked.Stack)
		}
	}
}

func (a *sessionActor) onBreak(s *self) {
	if a.closed || a.attempts >= maxAttempts {
		a.loseShim(s, "its shim keeps dropping the link")
		return
	}
	a.dropLink()
	s.propose(ledger.LinkBroke{Session: s.node})
}

// loseShim is for a shim that will not be heard from again.
func (a *sessionActor) loseShim(s *self, reason string) {
	a.lost = true
	a.dropLink()
	if a.closed {
		a.ensureEnd(s)
	} else {
		s.propose(ledger.ShimLost{Session: s.node, Reason: reason})
	}
}

func (a *sessionActor) dropLink() {
	if a.link == nil {
		return
	}
	for _, cancel := range a.link.calls {
		cancel()
	}
	a.link.Close()
	a.link = nil
}
