package actors

import (
	"fmt"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/internal/ledger"
	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
)

const (
	// endMargin is how long past the kill grace a shim has to exit, before its processes are killed without it.
	endMargin = 500 * time.Millisecond
	// killMargin is how long past the kill grace a session waits for its processes. Only one stuck in the kernel outlasts SIGKILL.
	killMargin = 5 * time.Second
)

// sessionActor is the daemon's end of a shim. It owns the link, and keeps the session's deadlines.
type sessionActor struct {
	provider string
	worker   string
	shims    Shims // of its machine
	away     bool  // its worker has no connection
	hasShim  bool  // it has one, or once had
	closed   bool  // by the ledger
	lost     bool  // its shim will not be heard from again

	link     *connection // nil while there is none
	attempts int         // to attach, since it last caught up
	backlog  backlog
}

type (
	surveyed      provider.Findings
	phaseOver     ledger.Entered
	endOverdue    struct{}
	killOverdue   struct{}
	processesGone struct{}
)

func (a *sessionActor) start(s *self) {
	a.shims = s.shimsOn(a.worker)
	s.cleanUp = func() { a.releaseShim(s) }
}

func (a *sessionActor) receive(s *self, mail any) {
	switch mail := mail.(type) {
	case ledger.Survey:
		tree := s.Tree
		pid := s.Self()
		survey := Survey{Provider: a.provider, Cwd: mail.Cwd, Conversation: mail.Conversation, Env: mail.Env, Worktree: mail.Worktree}
		a.shims.Survey(survey, func(found provider.Findings) { tree.post(pid, surveyed(found)) })
	case surveyed:
		s.propose(ledger.Surveyed{Session: s.node, Findings: provider.Findings(mail)})
	case ledger.Launch:
		a.launch(s, mail)
	case ledger.Attach:
		a.attach(s, mail)
	case ledger.Away:
		a.awaitWorker(s, mail)
	case ledger.Back:
		a.workerIsBack(s)
	case ledger.WorkerLost:
		s.propose(mail)
	case link.Command:
		a.send(mail)
	case link.Ack:
		a.acknowledge(mail)
	case ledger.CatchUp:
		a.afterBacklog(s, func() { s.Send(s.ledger, input{at: mail.At, proposal: mail.Then}) })
	case ledger.Adopted:
		s.config.Observer.Adopted()
	case ledger.AnswerMoot:
		s.config.Observer.AnswerMoot(mail.Request)
	case ledger.Entered:
		a.enter(s, mail)
	case phaseOver:
		a.expire(s, mail)
	case fromLink:
		a.takeFromLink(s, mail)
	case syncOverdue:
		a.checkSync(s)
	case attachOverdue:
		a.loseShim(s, "its shim does not answer")
	case endOverdue:
		a.shims.Kill(s.node)
		a.ensureEnd(s)
	case killOverdue:
		s.config.Logger.Error("a process outlasted SIGKILL", "thread", s.at.Thread, "session", s.node)
		s.stop()
	case processesGone:
		s.stop()
	}
}

// canAnswer reports whether the session could still pass an answer on, or has yet to tell the ledger that it cannot.
func (a *sessionActor) canAnswer() bool { return !a.closed && !a.lost }

// enter keeps the deadline of a new phase. The stop ladder is two of these:
// PhaseStopping runs out, and the ledger answers with PhaseClosed.
//
// A grace starts afresh under a new daemon, since the last may not have sent what the provider is to act on.
func (a *sessionActor) enter(s *self, entered ledger.Entered) {
	if a.away && entered.Phase != journal.PhaseClosed {
		return
	}
	limits := s.config.Limits
	over := phaseOver(entered)
	switch entered.Phase {
	case journal.PhaseStarting, journal.PhaseSurveying:
		s.setGraceTimer(ownTimer, limits.StartTimeout, over)
	case journal.PhaseWorking:
		s.clearTimer(ownTimer)
	case journal.PhaseStopping:
		s.setGraceTimer(ownTimer, limits.InterruptGrace, over)
	case journal.PhaseExpecting:
		s.setTimer(ownTimer, max(limits.SubagentSilence-entered.Elapsed, 0), over)
	case journal.PhaseIdle:
		s.setTimer(ownTimer, max(limits.IdleTimeout-entered.Elapsed, 0), over)
	case journal.PhaseClosed:
		a.close(s)
	}
}

func (a *sessionActor) expire(s *self, over phaseOver) {
	a.afterBacklog(s, func() {
		expired := ledger.Expired{Session: s.node, Epoch: over.Epoch}
		if over.Phase == journal.PhaseStarting {
			expired.Error = strings.TrimSpace(fmt.Sprintf("%s was not ready within %s\n%s", a.provider, s.config.Limits.StartTimeout, a.backlog.stderr))
		}
		s.propose(expired)
	})
}

// close keeps the actor, and so its slot, until the processes are gone.
func (a *sessionActor) close(s *self) {
	a.closed = true
	s.clearTimer(ownTimer)
	a.giveUpOnBacklog(s)
	switch {
	case !a.hasShim:
		s.stop()
	case a.away:
	case a.link != nil && !a.lost:
		a.send(link.End{})
		s.setGraceTimer(shimTimer, s.config.Limits.KillGrace+endMargin, endOverdue{})
	default:
		s.clearTimer(shimTimer)
		a.ensureEnd(s)
	}
}

// ensureEnd takes nothing on trust: a link also breaks when its shim is killed, and leaves descendants behind.
func (a *sessionActor) ensureEnd(s *self) {
	tree := s.Tree
	pid := s.Self()
	a.shims.End(s.node, func() { tree.post(pid, processesGone{}) })
	s.setGraceTimer(ownTimer, s.config.Limits.KillGrace+killMargin+a.lag(), killOverdue{})
}

// releaseShim runs however the actor ends. The shim goes on only if the daemon is leaving, and not the session.
func (a *sessionActor) releaseShim(s *self) {
	handedOver := s.handedOver.Load()
	detaches := !a.closed && (handedOver || s.failure.Load() != nil)
	switch {
	case !detaches:
		a.send(link.End{})
	case handedOver:
		a.send(link.HandOver{Lease: max(s.config.Limits.DetachGrace, HandOverLease)})
	}
	a.dropLink()
	if !detaches {
		a.shims.End(s.node, nil)
	}
}
