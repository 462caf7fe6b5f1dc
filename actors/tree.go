// Package actors is Reeve's supervision tree. Its actors own lifetimes: a
// process, a timer, a child. Every fact is decided by one of them, the ledger.
//
//	root
//	├─ ledger
//	├─ auditor
//	└─ thread
//	   ├─ session
//	   │  └─ run
//	   │     └─ subagent
//	   └─ task
//
// It reaches the clock, ids, the store and processes only through Config, so
// that the same code runs under simulation. It knows nothing of HTTP, of bbolt
// or of any one provider.
package actors

import (
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/reeve-runtime/reeve/actors/internal/ledger"
	"github.com/reeve-runtime/reeve/actors/record"
)

// Config is the world that a tree lives in. Only Paused, Restored and ActorOptions are optional.
type Config struct {
	System   *actor.ActorSystem
	Store    Store
	Launcher Launcher
	Clock    Clock
	NewID    func(record.Kind) string
	Limits   Limits
	Logger   *slog.Logger
	Observer Observer
	// Paused leaves the runs and wakes that an earlier tree left until their family's next command.
	Paused bool
	// Restored says that the store has been put back from a backup. What waits in it is then held for a person.
	Restored bool

	// Ready is called once recovery is durable. Only then may the tree be used.
	Ready func()
	// Done is called when every actor has stopped: with nil after Shutdown,
	// or else with the failure. Commands that have no reply by then get none.
	Done func(error)

	// ActorOptions gives options for the actor of the named node, such as a dispatcher.
	ActorOptions func(node string) []actor.PropsOption
}

// Limits are the tree's settings. All must be positive.
type Limits struct {
	InterruptGrace  time.Duration
	KillGrace       time.Duration
	StartTimeout    time.Duration
	IdleTimeout     time.Duration
	SubagentSilence time.Duration
	MaxSessions     int
	MaxTaskDepth    int
}

// Tree is a running supervision tree.
type Tree struct {
	config  Config
	ledger  *actor.PID // set by the ledger, before anything can need it
	auditor *actor.PID // set by the root, before the ledger starts
	failure atomic.Pointer[error]
}

// NewSystem returns an actor system for trees to live in.
func NewSystem() *actor.ActorSystem {
	// All that protoactor would log is mail for actors that have stopped, which is
	// routine here. It throttles that log with a goroutine that lasts one interval.
	return actor.NewActorSystem(
		actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) }),
		actor.WithDeadLetterThrottleInterval(10*time.Millisecond))
}

// Start starts a tree, which first ends whatever the store has live.
func Start(config Config) (*Tree, error) {
	live, err := config.Store.LiveFamilies()
	if err != nil {
		return nil, fmt.Errorf("finding what to recover: %w", err)
	}
	t := &Tree{config: config}
	config.System.Root.Spawn(t.props(rootNode, ledger.Place{}, &rootActor{leftLive: live}))
	return t, nil
}

// Submit hands the ledger a command. Once its outcome is durable, reply is
// called from an actor, and so must not block.
func (t *Tree) Submit(cmd record.Command, reply func(record.Reply, error)) {
	t.post(t.ledger, input{at: ledger.Place{Family: cmd.Family, Thread: cmd.Thread}, command: &cmd, reply: reply})
}

// Shutdown ends all live work, waits for its processes, and stops the tree. Queued runs stay queued.
func (t *Tree) Shutdown() { t.post(t.ledger, shutdown{}) }

// Drain starts no new work but what open tasks need, and shuts down once nothing is running.
func (t *Tree) Drain() { t.post(t.ledger, drain{}) }

// Audit has the stored requests compared with the living actors, unless that is already being done.
func (t *Tree) Audit() { t.post(t.auditor, audit{}) }

// post sends mail from outside any actor.
func (t *Tree) post(to *actor.PID, mail any) { t.config.System.Root.Send(to, mail) }

// fail notes why the tree is about to stop. The first reason stands.
func (t *Tree) fail(err error) { t.failure.CompareAndSwap(nil, &err) }
