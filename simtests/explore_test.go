package simtests

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/simtests/internal/sim"
)

// progressEvery is how many seeds pass between two lines of a long run's log.
const progressEvery = 20_000

// search is a range of seeds to run on every core.
type search struct {
	from, count uint64
	maxFailures int // it ends early at this many
	run         func(*sim.Simulator, uint64) sim.Result
	logf        func(format string, args ...any)
}

// tally is what many worlds came to.
type tally struct {
	began         time.Time
	worlds, steps int
	reached       map[sim.Rarity]int // in how many worlds
	failed        []sim.Result       // lowest seed first
}

func (t *tally) String() string {
	seconds := time.Since(t.began).Seconds()
	return fmt.Sprintf("%d seeds, of which %d failed, and %d steps in %.0f s on %d cores: %.0f seeds a second",
		t.worlds, len(t.failed), t.steps, seconds, runtime.GOMAXPROCS(0), float64(t.worlds)/seconds)
}

func (s search) explore() *tally {
	var (
		t       = &tally{began: time.Now(), reached: map[sim.Rarity]int{}}
		mu      sync.Mutex
		next    atomic.Uint64
		workers sync.WaitGroup
	)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			simulator := sim.New()
			defer simulator.Close()
			for n := next.Add(1) - 1; n < s.count; n = next.Add(1) - 1 {
				result := s.try(simulator, s.from+n)
				mu.Lock()
				s.note(t, result)
				if len(t.failed) >= s.maxFailures {
					next.Store(s.count)
				}
				mu.Unlock()
			}
		})
	}
	workers.Wait()
	slices.SortFunc(t.failed, func(a, b sim.Result) int { return cmp.Compare(a.Seed, b.Seed) })
	return t
}

// try takes a panic in the simulator itself for that seed's failure, so that a long run names the seed and goes on.
func (s search) try(simulator *sim.Simulator, seed uint64) (result sim.Result) {
	defer func() {
		if reason := recover(); reason != nil {
			detail := fmt.Sprintf("%v\n%s", reason, debug.Stack())
			result = sim.Result{Seed: seed, Failure: &sim.Failure{Check: noPanic, Detail: detail}}
			simulator.Close()
			*simulator = *sim.New() // the old one still has that world's actors
		}
	}()
	return s.run(simulator, seed)
}

const noPanic = "the simulator does not panic"

func (s search) note(t *tally, result sim.Result) {
	t.worlds++
	t.steps += result.Steps
	for rarity := range result.Reached {
		t.reached[rarity]++
	}
	if result.Failure != nil {
		t.failed = append(t.failed, result)
		s.logf("%d breaks %q: %s", result.Seed, result.Failure.Check, result.Failure.Detail)
	}
	if t.worlds%progressEvery == 0 {
		s.logf("So far %s", t)
	}
}

func TestASearchGoesOnPastFailuresUpToItsBound(t *testing.T) {
	faulty := func(simulator *sim.Simulator, seed uint64) sim.Result {
		if seed == 3 {
			panic("a slip in a checker")
		}
		result := simulator.Random(seed)
		if seed%5 == 0 {
			result.Failure = &sim.Failure{}
		}
		return result
	}
	s := search{from: 1, count: 12, maxFailures: 10, run: faulty, logf: func(string, ...any) {}}
	total := s.explore()
	if got := seedsOf(total.failed); total.worlds != 12 || !slices.Equal(got, []uint64{3, 5, 10}) {
		t.Errorf("of %d seeds, %v failed", total.worlds, got)
	}
	s.count = 1_000_000
	s.maxFailures = 2
	if failed := len(s.explore().failed); failed < 2 || failed > 2+runtime.GOMAXPROCS(0) { // each core finishes its seed
		t.Errorf("it ended after %d failures", failed)
	}
}

func seedsOf(results []sim.Result) (seeds []uint64) {
	for _, result := range results {
		seeds = append(seeds, result.Seed)
	}
	return seeds
}
