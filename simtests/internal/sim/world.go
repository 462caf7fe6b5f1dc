// Package sim runs Reeve's production actors, ledger and shim in a simulated world,
// where one seed decides every ordering. The clock, ids, disk, links, providers and
// clients are simulated, and checkers that share no logic with the ledger watch
// them all.
//
// A world follows a script. A scenario is a script that someone wrote; a random
// run is one that is made up as it goes, and so can be shrunk and kept as a scenario.
package sim

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/reeve-runtime/reeve/actors"
	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
)

// maxSteps is far more than any script needs, so a world that takes more is in a loop.
const maxSteps = 500_000

// Simulator runs one world at a time. It keeps what is costly to make afresh.
type Simulator struct {
	system     *actor.ActorSystem
	coroutines []*coroutine
}

// New returns a simulator, which is for one goroutine.
func New() *Simulator { return &Simulator{system: actors.NewSystem()} }

// Close releases the simulator's coroutines.
func (s *Simulator) Close() {
	for _, c := range s.coroutines {
		c.stop()
	}
}

// Result is what became of one world.
type Result struct {
	Script  Script
	Seed    uint64
	Failure *Failure // nil if every check held
	Steps   int
	Hash    uint64 // of every delivery, commit and provider write, in order
	Reached map[Rarity]int
	Trace   []string // if it was asked for
}

// Failure is a check that did not hold.
type Failure struct {
	Check  string // what should have held
	Detail string
}

// Options say how a script is run.
type Options struct {
	// Strict fails a step that cannot be carried out, which is otherwise skipped.
	Strict bool
	Trace  bool
}

type world struct {
	scheduler
	system  *actor.ActorSystem
	options Options
	limits  actors.Limits
	result  Result

	daemon         *daemon // the latest
	disk           *disk
	person         person
	files          files
	checkouts      checkouts
	hasSetup       bool
	vices          map[vice]bool
	processes      []*process
	wasLaunched    map[string]bool   // by session, as far as the store knows
	boundsAtLaunch map[string]bounds // by session
	lacksLandlock  bool
	calls          []*toolCall
	races          int // so far
	clients        []*streamClient
	ids            map[record.Kind]int
	labelled       map[string]*stored // the latest record with each label
	truth          truth
	everPaused     bool // by a daemon, which then keeps no slots for the tasks of the last
	windingDown    bool

	workers   []*worker
	sleeping  bool                       // the daemon's machine
	hurriedAt time.Time                  // the end of the last time that passed while the daemon had work that it could not do
	rosters   map[*journal.Commit]roster // what the ledger knew as it made each commit that has yet to be stored
	roster    roster                     // that of the latest that is
}

func (s *Simulator) newWorld(seed uint64, options Options) *world {
	s.system.ProcessRegistry.SequenceID = 0 // with the same ids, each world's actors use the same few of the registry's 32,768 maps
	w := &world{
		system: s.system, options: options,
		scheduler: scheduler{
			rand: rand.New(rand.NewPCG(seed, 1)), //nolint:gosec // it is meant to be predictable
			now:  beginning, idle: &s.coroutines, hash: 14695981039346656037,
		},
		limits: actors.Limits{
			InterruptGrace: 5 * time.Second, KillGrace: 2 * time.Second, StartTimeout: time.Minute,
			IdleTimeout: 30 * time.Minute, SubagentSilence: 2 * time.Minute, MaxSessions: 3, MaxTaskDepth: 3,
		},
		result: Result{Seed: seed, Reached: map[Rarity]int{}},
		vices:  map[vice]bool{}, ids: map[record.Kind]int{}, labelled: map[string]*stored{}, truth: newTruth(), wasLaunched: map[string]bool{},
		boundsAtLaunch: map[string]bounds{}, rosters: map[*journal.Commit]roster{},
		checkouts: checkouts{edits: map[string][]edit{}, brackets: map[string]*bracket{}},
		files:     files{added: map[string]time.Time{}, programsAt: map[string]int{}},
	}
	w.napOdds = []int{0, 10, 40, 200}[w.rand.IntN(4)]
	w.disk = newDisk(&w.scheduler, w.checkCommit)
	w.disk.onNotes = w.checkCursor
	w.disk.onBegun = func(commit *journal.Commit) {
		w.roster = w.rosters[commit]
		delete(w.rosters, commit)
		w.checkRuleChanges(commit)
		w.checkSpent(commit)
	}
	return w
}

// Run follows a script under the schedule that a seed gives.
func (s *Simulator) Run(script Script, seed uint64, options Options) Result {
	w := s.newWorld(seed, options)
	return w.run(slices.Values(script.races()))
}

// Random makes up a script from a seed, and follows it under that seed's schedule.
func (s *Simulator) Random(seed uint64) Result {
	w := s.newWorld(seed, Options{})
	return w.run(newAuthor(w, seed).races)
}

func (w *world) run(races iter.Seq[Script]) Result {
	w.perform("daemon starts", "person opens t1")
	for race := range races {
		w.result.Script = append(w.result.Script, race...)
		w.play(race)
		if w.failed() {
			break
		}
	}
	w.converge()
	w.daemon.exit(true)
	w.result.Steps = w.steps
	w.result.Hash = w.hash
	return w.result
}

func (w *world) failed() bool { return w.result.Failure != nil }

// require fails the world, unless a check holds. Its arguments are copied to the heap even
// if it does, so the checks that run most often give it pointers, or call fail themselves.
func (w *world) require(holds bool, check, format string, args ...any) {
	if !holds {
		w.fail(check, format, args...)
	}
}

// fail keeps only a world's first failure.
func (w *world) fail(check, format string, args ...any) {
	if !w.failed() {
		w.result.Failure = &Failure{Check: check, Detail: fmt.Sprintf(format, args...)}
		w.tracef("FAILED")
	}
}

func (w *world) tracef(format string, args ...any) {
	if w.options.Trace && (!w.failed() || format == "FAILED") {
		w.result.Trace = append(w.result.Trace, fmt.Sprintf(format, args...))
	}
}

// reach counts a rarity, if it has happened in the course of the script.
func (w *world) reach(rarity Rarity, happened bool) {
	if happened && !w.windingDown {
		w.result.Reached[rarity]++
	}
}

func (w *world) newID(kind record.Kind) string {
	w.ids[kind]++
	return kind.ID(strconv.Itoa(w.ids[kind]))
}
