package actors

import (
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/internal/ledger"
	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
)

// maxRecoveries is how often in a row recovering one family may panic before the daemon gives up.
const maxRecoveries = 3

// ledgerActor is the one decider. Its mailbox puts all commands and proposals
// in one order, and it lets nothing be seen before it is durable.
type ledgerActor struct {
	core   *ledger.Ledger
	routes routes
	// undurable holds outcomes that wait for the store, in order. The first always has a commit.
	undurable []release
	// loading holds the inputs that wait for their family to be loaded, in order.
	loading    map[string][]input
	held       []input  // wait, in order, for a forgotten family to be recovered
	leftLive   []string // the families that the last daemon left with live records
	recoveries int      // how many of the loads are for a Recover
	audited    bool     // the auditor waits for the ledger to catch up
	ready      bool
	closing    bool
	leaving    bool // for a HandOver
}

// input is a command or an actor's proposal.
type input struct {
	at       ledger.Place
	command  *command.Command
	reply    func(command.Reply, error)
	proposal ledger.Proposal
	attempt  int // of a Recover, from 1
}

// changesRules reports whether it is a command about a person's rules, which are in no family.
func (in input) changesRules() bool { return in.at.Family == "" }

// release is what may happen once an outcome is durable.
type release struct {
	ledger.Outcome
	input input
}

type (
	committed struct{ err error }
	loaded    struct {
		family string
		state  journal.Family
		err    error
	}
	drain       struct{}
	cancelDrain struct{ done func(inTime bool) }
	handOver    struct{}
	shutdown    struct{}
	workerNews  struct {
		record.Worker
		removed bool
	}
	chooseWorker struct {
		command.Needs
		reply func(string, error)
	}
)

func newLedgerActor(config Config, leftLive []string, rules []record.Rule) *ledgerActor {
	limits := ledger.Limits{
		MaxSessions:     config.Limits.MaxSessions,
		DetachGrace:     config.Limits.DetachGrace,
		MaxTaskDepth:    config.Limits.MaxTaskDepth,
		IdleTimeout:     config.Limits.IdleTimeout,
		SubagentSilence: config.Limits.SubagentSilence,
	}
	core := ledger.New(limits, config.NewID, rules)
	for _, worker := range config.Roster {
		core.SetWorker(worker, false)
	}
	return &ledgerActor{core: core, loading: map[string][]input{}, leftLive: leftLive}
}

func (l *ledgerActor) start(s *self) {
	s.ledger = s.Self()
	l.routes = routes{rootNode: {pid: s.Parent()}}
	if s.config.OnlyToShutDown {
		l.core.Close()
	}
	recovery := ledger.Recover{Cause: record.CauseDaemonRestart, Pause: s.config.Paused, Restored: s.config.Restored}
	if s.config.Adopt {
		recovery.Shims = map[string]bool{}
		for _, session := range s.config.Shims.List() {
			if s.config.Shims.IsRunning(session) {
				recovery.Shims[session] = true
			}
		}
	}
	for _, family := range l.leftLive {
		l.beginRecovery(s, ledger.Place{Family: family, Thread: family}, recovery, 1)
	}
	l.proceed(s)
}

func (l *ledgerActor) receive(s *self, mail any) {
	switch mail := mail.(type) {
	case input:
		if l.hasForgottenFamily() {
			l.held = append(l.held, mail)
		} else {
			l.take(s, mail)
		}
	case loaded:
		l.resume(s, mail)
	case committed:
		l.durable(s, mail.err)
	case report:
		l.routes.report(s, mail)
	case catchUp:
		l.audited = true
	case recoverFamily:
		l.reload(s, ledger.Place(mail))
	case drain:
		l.core.SetDraining(true)
	case cancelDrain:
		l.core.SetDraining(false)
		l.proposeToAll(s, ledger.Proceed{})
		mail.done(!l.closing)
	case shutdown:
		l.shutDown(s)
	case workerNews:
		for _, at := range l.core.SetWorker(mail.Worker, mail.removed) {
			l.take(s, input{at: at, proposal: ledger.WorkerChanged{}})
		}
	case chooseWorker:
		mail.reply(l.core.Choose(s.config.Clock.Awake(), mail.Needs))
	case handOver:
		l.proposeToAll(s, ledger.HandingOver{Lease: HandOverLease})
		l.leaving = !l.closing
	}
	l.takeHeld(s)
	if !l.closing && l.recoveries == 0 && l.core.Drained() {
		l.shutDown(s)
	}
	l.proceed(s)
}

func (l *ledgerActor) shutDown(s *self) {
	if l.leaving {
		return
	}
	l.closing = true
	l.core.Close()
	l.proposeToAll(s, ledger.Shutdown{})
}

func (l *ledgerActor) proposeToAll(s *self, proposal ledger.Proposal) {
	for _, family := range l.core.Families() {
		l.take(s, input{at: ledger.Place{Family: family, Thread: family}, proposal: proposal})
	}
}

// reload is for a family that the core has got wrong. Its recovery is the load that is under way, or comes after it.
func (l *ledgerActor) reload(s *self, at ledger.Place) {
	waiting := l.loading[at.Family]
	if len(waiting) == 0 {
		l.afterPanic(s, input{at: at})
	} else if waiting[0].attempt == 0 {
		l.recoveries++
		l.loading[at.Family] = slices.Insert(waiting, 0, input{at: at, proposal: ledger.Recover{Cause: record.CauseActorFailed}, attempt: 1})
	}
}

// proceed does what has become possible: serving, sharing out slots, stopping.
func (l *ledgerActor) proceed(s *self) {
	quiet := len(l.loading) == 0 && len(l.undurable) == 0
	switch {
	case s.stopping, !l.ready && !quiet:
		return
	case l.leaving:
		if quiet {
			s.handedOver.Store(true)
			s.stop()
		}
		return
	case l.closing && quiet && l.core.Empty():
		s.stop()
		return
	case !l.ready:
		l.ready = true
		s.Send(s.auditor, audit{}) // for the shims that were not adopted
		s.config.Ready()
	}
	if l.audited && l.recoveries == 0 {
		l.audited = false
		s.Send(s.auditor, caughtUp{})
	}
	// A family that is being recovered may hold a slot, or a place in the line, that the core has forgotten.
	for l.recoveries == 0 && !s.stopping {
		at, proposal := l.core.Due()
		if proposal == nil {
			break
		}
		l.apply(s, input{at: at, proposal: proposal}, nil)
	}
}

func (l *ledgerActor) take(s *self, in input) {
	// From here on a hand-over is a crash, at a moment when nothing is half written. The shims keep what is not acknowledged.
	if l.leaving {
		if in.reply != nil {
			in.reply(command.Reply{}, record.Unavailable.Errorf("the daemon is restarting: try again"))
		}
		return
	}
	if in.changesRules() {
		l.apply(s, in, nil)
		return
	}
	if waiting, loading := l.loading[in.at.Family]; loading {
		l.loading[in.at.Family] = append(waiting, in)
		return
	}
	if in.command != nil && !l.core.IsLoaded(in.at.Family) {
		if _, creates := in.command.Intent.(record.CreateThread); !creates {
			l.load(s, in)
			return
		}
	}
	l.apply(s, in, nil)
}

// hasForgottenFamily holds from a panic until its recovery. An input that was taken meanwhile would overlook that family's
// slots, and its turns in a shared checkout. A worker's news does not wait, or a session could miss an absence that is over by then.
func (l *ledgerActor) hasForgottenFamily() bool { return l.ready && l.recoveries > 0 }

func (l *ledgerActor) takeHeld(s *self) {
	for len(l.held) > 0 && !l.hasForgottenFamily() {
		in := l.held[0]
		l.held = l.held[1:]
		l.take(s, in)
	}
	if len(l.held) == 0 {
		l.held = nil // or it would keep the prompts that it has had
	}
}

func (l *ledgerActor) load(s *self, in input) {
	l.loading[in.at.Family] = []input{in}
	tree := s.Tree
	s.config.Store.Load(in.at.Family, func(state journal.Family, err error) {
		tree.post(tree.ledger, loaded{family: in.at.Family, state: state, err: err})
	})
}

func (l *ledgerActor) resume(s *self, done loaded) {
	waiting := l.loading[done.family]
	delete(l.loading, done.family)
	if waiting[0].attempt > 0 {
		l.recoveries--
	} else if l.hasForgottenFamily() {
		l.held = slices.Concat(waiting, l.held) // and so it is loaded again
		return
	}
	l.held = slices.Concat(waiting[1:], l.held)
	switch first := waiting[0]; {
	case done.err == nil:
		l.apply(s, first, &done.state)
	case first.command != nil:
		first.reply(command.Reply{}, record.Unavailable.Errorf("thread %s cannot be read: %v", done.family, done.err))
	default:
		l.fail(s, fmt.Errorf("recovering thread %s: %w", done.family, done.err))
	}
}

// apply runs the core on one input, first giving it the family if that was just loaded.
func (l *ledgerActor) apply(s *self, in input, state *journal.Family) {
	if s.stopping {
		return
	}
	outcome, panicked := l.decide(s, in, state)
	if first := outcome.First; first.Proposal != nil {
		l.apply(s, input{at: first.At, proposal: first.Proposal}, nil)
	}
	l.publish(s, in, outcome)
	if panicked && !in.changesRules() {
		l.afterPanic(s, in)
	}
}

// publish has an outcome stored, and then released.
func (l *ledgerActor) publish(s *self, in input, outcome ledger.Outcome) {
	if outcome.Commit != nil {
		tree := s.Tree
		s.config.Store.Commit(outcome.Commit, func(err error) { tree.post(tree.ledger, committed{err}) })
	}
	// A refusal waits too: it may rest on a change that a crash would still lose.
	if outcome.Commit != nil || len(l.undurable) > 0 {
		l.undurable = append(l.undurable, release{outcome, in})
	} else {
		l.release(s, release{outcome, in})
	}
	if outcome.Commit != nil && len(outcome.Commit.Rules) > 0 {
		l.proposeToAll(s, ledger.Reconsider{})
	}
}

func now(s *self) ledger.Time {
	return ledger.Time{Wall: s.config.Clock.Now().UTC().Truncate(time.Microsecond), Awake: s.config.Clock.Awake()}
}

func (l *ledgerActor) decide(s *self, in input, state *journal.Family) (outcome ledger.Outcome, panicked bool) {
	defer func() {
		if reason := recover(); reason != nil {
			s.config.Observer.ActorFailed(s.kind())
			s.config.Logger.Error("rules failed", "thread", in.at.Thread, "panic", reason, "stack", string(debug.Stack()))
			effect := "has ended the live work of the thread and its family"
			if in.changesRules() {
				effect = "has changed no rule"
			}
			outcome.Err = record.Unavailable.Errorf("Reeve failed on this command, and %s; its log has the details", effect)
			panicked = true
		}
	}()
	if state != nil {
		l.core.Load(*state)
	}
	if in.changesRules() {
		return l.core.ChangeRules(now(s), *in.command), false
	}
	if in.command != nil {
		return l.core.Do(now(s), *in.command), false
	}
	return l.core.Consider(now(s), in.at, in.proposal), false
}

// afterPanic treats a family as a restart would, since a panic may have left it half changed.
func (l *ledgerActor) afterPanic(s *self, cause input) {
	if cause.attempt >= maxRecoveries {
		l.fail(s, fmt.Errorf("thread %s cannot be recovered; the log has the details", cause.at.Family))
		return
	}
	recovery := ledger.Recover{Cause: record.CauseActorFailed, Failures: l.core.Forget(cause.at.Family)}
	if failed, again := cause.proposal.(ledger.Recover); again {
		recovery = failed
	}
	l.beginRecovery(s, cause.at, recovery, cause.attempt+1)
}

func (l *ledgerActor) beginRecovery(s *self, at ledger.Place, recovery ledger.Recover, attempt int) {
	l.recoveries++
	l.load(s, input{at: at, proposal: recovery, attempt: attempt})
}

// durable releases the oldest commit's outcome, and those behind it that changed nothing.
func (l *ledgerActor) durable(s *self, err error) {
	if err != nil {
		l.fail(s, fmt.Errorf("the store failed: %w", err)) // memory is now ahead of the disk
		return
	}
	n := 1
	for n < len(l.undurable) && l.undurable[n].Commit == nil {
		n++
	}
	for _, r := range l.undurable[:n] {
		l.release(s, r)
	}
	clear(l.undurable[:n])
	l.undurable = l.undurable[n:]
}

func (l *ledgerActor) release(s *self, r release) {
	if r.input.reply != nil {
		r.input.reply(r.Reply, r.Err) // first, since a large Stop has thousands of effects
	}
	if r.input.attempt > 0 {
		// First, since whatever goes on gets a new actor.
		l.routes.retireAll(s, r.input.at.Family)
	}
	for _, effect := range r.Effects {
		l.routes.send(s, effect)
	}
}

func (l *ledgerActor) fail(s *self, err error) {
	s.fail(err)
	s.stop()
}
