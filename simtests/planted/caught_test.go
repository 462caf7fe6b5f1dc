//go:build planted

package planted

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// maxSeeds is how many random scripts a bug has to be caught in.
const maxSeeds = "10000"

var (
	failedSeed     = regexp.MustCompile(`Seed (\d+) fails`)
	brokenCheck    = regexp.MustCompile(`Broken: (.*)\.`)
	failedScenario = regexp.MustCompile(`--- FAIL: TestScenarios/(\S+)`)
)

func TestEveryBugIsCaught(t *testing.T) {
	rig.DependOnSources(t)
	sound := filepath.Join(t.TempDir(), "sound")
	if out, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-ldflags=-s", "-o", sound, "..").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, b := range bugs {
		t.Run(b.name, func(t *testing.T) {
			t.Parallel()
			simulator := build(t, b, "test", "-c", "-vet=off", "..")
			random := run(t, simulator, "-test.run", "^TestRandom$", "-seeds", maxSeeds, "-shrink=false")
			// Most bugs show under any schedule, and the whole set of them is slow.
			scenarios := ""
			for _, schedules := range []string{"3", "200"} {
				scenarios = run(t, simulator, "-test.run", "^TestScenarios$", "-test.failfast", "-schedules", schedules)
				if failedScenario.MatchString(scenarios) {
					break
				}
			}
			seed, check, scenario := failedSeed.FindStringSubmatch(random), brokenCheck.FindStringSubmatch(random), failedScenario.FindStringSubmatch(scenarios)
			if seed == nil || check == nil || scenario == nil {
				t.Fatalf("It was not caught by both.\nRandom scripts: %.300s\nScenarios: %.300s", random, scenarios)
			}
			if control := run(t, sound, "-test.run", "^TestRandom$", "-seed", seed[1], "-shrink=false"); failedSeed.MatchString(control) {
				t.Fatalf("The seed that caught it fails without it too: %.300s", control)
			}
			t.Logf("| %s | %s | %s | `%s` |", b.name, seed[1], check[1], scenario[1])
		})
	}
}

// unasserted goes with every bug, or the ledger's own assertions would catch many before the checks that are being tested.
var unasserted = bug{"the ledger asserts nothing", rules + "assert.go", "if !holds {", "if false {"}

// build runs a go command that makes a program, with a bug laid over the source.
func build(t *testing.T, planted bug, command ...string) (binary string) {
	dir := t.TempDir()
	write := func(name string, content []byte) string {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(dir, name)
	}
	replacements := map[string]string{}
	for _, b := range []bug{planted, unasserted} {
		path, source := b.plant(t)
		replacements[path] = write(filepath.Base(path), []byte(source))
	}
	overlay := write("overlay.json", rig.Must(json.Marshal(map[string]any{"Replace": replacements})))
	binary = filepath.Join(dir, "reeve")
	// A bug that does not compile would otherwise look caught.
	cmd := exec.CommandContext(t.Context(), "go", slices.Insert(command, 1, "-ldflags=-s", "-overlay", overlay, "-o", binary)...)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("the bug no longer compiles: %v\n%s", err, out)
	}
	return binary
}

func run(t *testing.T, simulator string, args ...string) string {
	cmd := exec.CommandContext(t.Context(), simulator, args...)
	cmd.Dir = ".."
	out, _ := cmd.CombinedOutput() // what it prints says whether it failed, and why
	return string(out)
}
