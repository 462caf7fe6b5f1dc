package simtests

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/simtests/internal/sim"
)

var schedules = flag.Uint64("schedules", 100, "how many schedules each scenario is run under")

func TestScenarios(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no scenarios: %v", err)
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".txt")
		t.Run(name, func(t *testing.T) {
			script := read(t, path)
			from, count := uint64(1), *schedules
			if *seed != 0 {
				from = *seed
				count = 1
			}
			run := func(s *sim.Simulator, seed uint64) sim.Result {
				return s.Run(script, seed, sim.Options{Strict: true, Trace: count == 1})
			}
			if failed := (search{from: from, count: count, maxFailures: 1, run: run, logf: t.Logf}).explore().failed; len(failed) > 0 {
				from = failed[0].Seed
				count = 1
				t.Errorf("Schedule %d fails. To replay it:\n\n\tgo test ./simtests -run 'TestScenarios/^%s$' -seed %[1]d\n", from, name)
			}
			if count == 1 {
				simulator := sim.New()
				defer simulator.Close()
				t.Log(run(simulator, from).Report())
			}
		})
	}
}

func read(t *testing.T, path string) sim.Script {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	script, err := sim.Parse(string(text))
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	return script
}

// A scenario must not pass because of a slip in it.
func TestAFaultyScenarioFails(t *testing.T) {
	simulator := sim.New()
	defer simulator.Close()
	for text, want := range map[string]string{ //nolint:gosec // "passes" is no password
		"person sends r1\nexpect r1 completed":           "but the facts are: running",
		"person sends r1\nexpect r1 running, cause idle": "line 2",
		"person sends r1\nexpect r2 running":             "not stored",
		"person sends r1\nagnet asks q1":                 "line 2: agnet asks q1",
		"person sends r1\n  meanwhile person stops r2":   "line 2: meanwhile person stops r2",
		"agent asks q1\nagent asks q1":                   "already taken",
		"agent asks q1 as a file-change":                 "is not one of [command file_change",
		"person dances":                                  "is not a step",
		"time passes soon":                               "is not a duration",
	} {
		script, err := sim.Parse(text)
		got := fmt.Sprint(err)
		if err == nil {
			got = simulator.Run(script, 1, sim.Options{Strict: true}).Report()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestTheManualListsEveryStep(t *testing.T) {
	manual, err := os.ReadFile("../docs/simulation.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, pattern := range sim.Verbs() {
		// The manual gives the subject once for a whole row.
		_, rest, _ := strings.Cut(strings.Replace(pattern, "client CLIENT", "client", 1), " ")
		if !strings.Contains(string(manual), rest+"`") {
			t.Errorf("docs/simulation.md does not have %q", pattern)
		}
	}
}
