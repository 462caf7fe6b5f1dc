package simtests

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/simtests/internal/sim"
)

var (
	seeds    = flag.Uint64("seeds", 2000, "how many random scripts to run")
	first    = flag.Uint64("first", 1, "the seed of the first random script")
	seed     = flag.Uint64("seed", 0, "run only this seed, of the random scripts or of a scenario, and print its trace")
	failures = flag.Int("failures", 20, "how many random scripts may fail before the run ends early")
	shrink   = flag.Bool("shrink", true, "shrink a random script that fails")
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(800) // a world is small and short-lived, and collecting them took two fifths of the time
	m.Run()
}

func TestRandom(t *testing.T) {
	simulator := sim.New()
	defer simulator.Close()
	random := search{from: *first, count: *seeds, maxFailures: *failures, run: (*sim.Simulator).Random, logf: t.Logf}
	if *seed != 0 {
		random.from = *seed
		random.count = 1
	}
	total := random.explore()
	if len(total.failed) > 0 {
		t.Errorf("%s. Those that failed: %v", total, seedsOf(total.failed))
		failed := total.failed[0]
		t.Fatalf("Seed %d fails. To replay it:\n\n\tgo test ./simtests -run TestRandom -seed %[1]d\n\n%s", failed.Seed, explain(simulator, failed))
	}
	if *seed != 0 {
		t.Log(simulator.Run(simulator.Random(*seed).Script, *seed, sim.Options{Trace: true}).Report())
		return
	}

	var table strings.Builder
	for _, rarity := range sim.Rarities() {
		fmt.Fprintf(&table, "%7d  %s\n", total.reached[rarity], rarity)
		if total.reached[rarity] == 0 {
			t.Errorf("never reached in %d seeds: %s", total.worlds, rarity)
		}
	}
	t.Logf("The number of seeds in which each rarity happened:\n%s", &table)
	t.Log(total)
}

func explain(simulator *sim.Simulator, failed sim.Result) string {
	switch {
	case failed.Failure.Check == noPanic:
		return failed.Failure.Detail
	case *shrink:
		return simulator.Shrink(failed).Report()
	}
	return simulator.Run(failed.Script, failed.Seed, sim.Options{Trace: true}).Report()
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
