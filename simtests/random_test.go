package simtests

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/simtests/internal/sim"
)

var (
	seeds  = flag.Uint64("seeds", 2000, "how many random scripts to run")
	first  = flag.Uint64("first", 1, "the seed of the first random script")
	seed   = flag.Uint64("seed", 0, "run only this seed, of the random scripts or of a scenario, and print its trace")
	shrink = flag.Bool("shrink", true, "shrink a random script that fails")
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(800) // a world is small and short-lived, and collecting them took two fifths of the time
	m.Run()
}

// tally is what many worlds came to.
type tally struct {
	worlds, steps int
	busy          time.Duration
	reached       map[sim.Rarity]int // in how many worlds
	failed        *sim.Result        // the one with the lowest seed
}

// explore runs a range of seeds on every core, up to the first that fails.
func explore(from, count uint64, run func(*sim.Simulator, uint64) sim.Result) *tally {
	var (
		t       = tally{reached: map[sim.Rarity]int{}}
		mu      sync.Mutex
		next    atomic.Uint64
		workers sync.WaitGroup
	)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			simulator := sim.New()
			defer simulator.Close()
			for n := next.Add(1) - 1; n < count; n = next.Add(1) - 1 {
				began := time.Now()
				result := run(simulator, from+n)
				mu.Lock()
				t.worlds++
				t.steps += result.Steps
				t.busy += time.Since(began)
				for rarity := range result.Reached {
					t.reached[rarity]++
				}
				if result.Failure != nil && (t.failed == nil || result.Seed < t.failed.Seed) {
					t.failed = &result
					next.Store(count)
				}
				mu.Unlock()
			}
		})
	}
	workers.Wait()
	return &t
}

func TestRandom(t *testing.T) {
	simulator := sim.New()
	defer simulator.Close()
	from, count := *first, *seeds
	if *seed != 0 {
		from = *seed
		count = 1
	}
	total := explore(from, count, (*sim.Simulator).Random)
	switch failed := total.failed; {
	case failed != nil && *shrink:
		t.Fatalf("Seed %d fails. To replay it:\n\n\tgo test ./simtests -run TestRandom -seed %[1]d\n\n%s", failed.Seed, simulator.Shrink(*failed).Report())
	case failed != nil:
		t.Fatalf("Seed %d fails.\n%s", failed.Seed, simulator.Run(failed.Script, failed.Seed, sim.Options{Trace: true}).Report())
	case *seed != 0:
		t.Log(simulator.Run(simulator.Random(*seed).Script, *seed, sim.Options{Trace: true}).Report())
		return
	}

	var table strings.Builder
	for _, rarity := range sim.Rarities() {
		fmt.Fprintf(&table, "%7d  %s\n", total.reached[rarity], rarity)
		if total.reached[rarity] == 0 {
			t.Errorf("never reached in %d seeds: %s", count, rarity)
		}
	}
	t.Logf("%d seeds, %d steps, %.0f steps a second on each core. The number of seeds in which each rarity happened:\n%s",
		total.worlds, total.steps, float64(total.steps)/total.busy.Seconds(), &table)
}

const hashedSeeds = 100

func hashes(order func(int) uint64) []uint64 {
	simulator := sim.New()
	defer simulator.Close()
	hashes := make([]uint64, hashedSeeds)
	for i := range hashedSeeds {
		hashes[order(i)] = simulator.Random(order(i)).Hash
	}
	return hashes
}

func TestASeedGivesOneTraceInAnyProcess(t *testing.T) {
	const child = "PRINT_TRACE_HASHES"
	if os.Getenv(child) != "" {
		// In the other order, so that nothing can carry over from one world to the next.
		fmt.Println(hashes(func(i int) uint64 { return uint64(hashedSeeds - 1 - i) }))
		return
	}
	want := hashes(func(i int) uint64 { return uint64(i) })
	distinct := map[uint64]bool{}
	for _, hash := range want {
		distinct[hash] = true
	}
	if len(distinct) != hashedSeeds {
		t.Errorf("%d seeds gave only %d hashes", hashedSeeds, len(distinct))
	}
	for _, procs := range []string{"1", "7"} {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^"+t.Name()+"$")
		cmd.Env = []string{child + "=1", "GOMAXPROCS=" + procs, "GOCOVERDIR=" + t.TempDir()}
		if got, err := cmd.Output(); err != nil || !strings.HasPrefix(string(got), fmt.Sprint(want)) {
			t.Errorf("with GOMAXPROCS=%s: %v\n got %s\nwant %v", procs, err, got, want)
		}
	}
}

func TestARandomScriptReplaysFromItsText(t *testing.T) {
	simulator := sim.New()
	defer simulator.Close()
	for seed := range uint64(50) {
		random := simulator.Random(seed)
		script, err := sim.Parse(random.Script.String())
		if err != nil {
			t.Fatal(err)
		}
		if replay := simulator.Run(script, seed, sim.Options{Trace: true}); replay.Hash != random.Hash {
			t.Errorf("seed %d: the hash is %x, and was %x", seed, replay.Hash, random.Hash)
		}
	}
}
