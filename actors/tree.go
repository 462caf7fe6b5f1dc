// Package actors is Reeve's supervision tree. Its actors own lifetimes: a
// link, a timer, a child. Every fact is decided by one of them, the ledger.
//
//	root
//	├─ ledger
//	├─ auditor
//	└─ thread
//	   ├─ session
//	   │  └─ run
//	   │     └─ subagent
//	   ├─ alarm
//	   └─ task
//
// It reaches the clock, ids, the store and shims only through Config, so
// that the same code runs under simulation. It knows nothing of HTTP, of bbolt
// or of any one provider.
package actors

import (
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/internal/ledger"
	"github.com/reeve-runtime/reeve/actors/record"
)

// Config is the world that a tree lives in. Only its flags, Roster and ActorOptions are optional.
type Config struct {
	System   *actor.ActorSystem
	Store    Store
	Shims    Shims
	Tools    Tools
	Clock    Clock
	NewID    func(record.Kind) string
	Limits   Limits
	Logger   *slog.Logger
	Observer Observer
	// Roster has the workers that there are at the start, which are all away.
	Roster  []record.Worker
	Workers Workers
	// Adopt says that the last tree meant its shims to outlast it. Otherwise all that it left live is ended.
	Adopt bool
	// Paused leaves the runs and wakes that an earlier tree left until their family's next command.
	Paused bool
	// OnlyToShutDown has the tree store what its shims have kept, but start, approve and accept nothing.
	OnlyToShutDown bool
	// Restored says that the store has been put back from a backup. What waits in it is then held for a person.
	Restored bool

	// Ready is called once recovery is durable. Only then may the tree be used.
	Ready func()
	// Done is called when every actor has stopped: with nil after Shutdown or HandOver,
	// or else with the failure, which leaves the shims to their leases. Commands that have no reply by then get none.
	Done func(error)

	// ActorOptions gives options for the actor of the named node, such as a dispatcher.
	ActorOptions func(node string) []actor.PropsOption
}

// Limits are the tree's settings. All but DetachGrace must be positive.
type Limits struct {
	DetachGrace     time.Duration
	InterruptGrace  time.Duration
	KillGrace       time.Duration
	StartTimeout    time.Duration
	IdleTimeout     time.Duration
	SubagentSilence time.Duration
	MaxSessions     int
	MaxTaskDepth    int
}

// HandOverLease is the least time for which shims wait for the next daemon after HandOver.
const HandOverLease = 2 * time.Minute

// Tree is a running supervision tree.
type Tree struct {
	config  Config
	ledger  *actor.PID // set by the ledger, before anything can need it
	auditor *actor.PID // set by the root, before the ledger starts
	failure atomic.Pointer[error]
	// handedOver is set by the ledger once it has decided its last.
	handedOver atomic.Bool
}

// NewSystem returns an actor system for trees to live in.
func NewSystem() *actor.ActorSystem {
	// All that protoactor would log is mail for actors that have stopped, which is
	// routine here. It throttles that log with a goroutine that lasts one interval.
	return actor.NewActorSystem(
		actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) }),
		actor.WithDeadLetterThrottleInterval(10*time.Millisecond))
}

// Start starts a tree, which first adopts or ends whatever the store has live.
func Start(config Config) (*Tree, error) {
	live, err := config.Store.LiveFamilies()
	if err != nil {
		return nil, fmt.Errorf("finding what to recover: %w", err)
	}
	rules, err := config.Store.Rules()
	if err != nil {
		return nil, fmt.Errorf("reading the rules: %w", err)
	}
	t := &Tree{config: config}
	config.System.Root.Spawn(t.props(rootNode, ledger.Place{}, &rootActor{decider: newLedgerActor(config, live, rules)}))
	return t, nil
}

// Submit hands the ledger a command. Once its outcome is durable, reply is
// called from an actor, and so must not block.
func (t *Tree) Submit(cmd command.Command, reply func(command.Reply, error)) {
	t.post(t.ledger, input{at: ledger.Place{Family: cmd.Family, Thread: cmd.Thread}, command: &cmd, reply: reply})
}

// Shutdown ends all live work, waits for its processes, and stops the tree. Queued runs stay queued.
func (t *Tree) Shutdown() { t.post(t.ledger, shutdown{}) }

// HandOver stops the tree, and leaves the shims for the next to adopt. It does nothing once a Shutdown has begun.
func (t *Tree) HandOver() { t.post(t.ledger, handOver{}) }

// HandedOver reports whether a tree that has stopped did so by HandOver.
func (t *Tree) HandedOver() bool { return t.handedOver.Load() }

// Drain starts no new work but what open tasks need, and shuts down once nothing is running.
func (t *Tree) Drain() { t.post(t.ledger, drain{}) }

// CancelDrain calls a drain off, and tells done whether that was in time.
func (t *Tree) CancelDrain(done func(inTime bool)) { t.post(t.ledger, cancelDrain{done}) }

// SetWorker gives the news of one.
func (t *Tree) SetWorker(worker record.Worker) { t.post(t.ledger, workerNews{Worker: worker}) }

// RemoveWorker ends all that is on one. It is called again once that is away.
func (t *Tree) RemoveWorker(worker record.Worker) { t.post(t.ledger, workerNews{worker, true}) }

// ChooseWorker finds the least loaded that will do for a new thread. reply is called from an actor, and so must not block.
func (t *Tree) ChooseWorker(needs command.Needs, reply func(worker string, _ error)) {
	t.post(t.ledger, chooseWorker{needs, reply})
}

// shimsOn returns those of a worker, or for "", of this machine.
func (t *Tree) shimsOn(worker string) Shims {
	if worker == "" {
		return t.config.Shims
	}
	return t.config.Workers.Shims(worker)
}

// Audit has the store compared with the living actors and the shims, unless that is already being done.
func (t *Tree) Audit() { t.post(t.auditor, audit{}) }

// post sends mail from outside any actor.
func (t *Tree) post(to *actor.PID, mail any) { t.config.System.Root.Send(to, mail) }

// fail notes why the tree is about to stop. The first reason stands.
func (t *Tree) fail(err error) { t.failure.CompareAndSwap(nil, &err) }
