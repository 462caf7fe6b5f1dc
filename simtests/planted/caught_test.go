//go:build planted

package planted

import (
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// maxSeeds is how many random scripts a bug has to be caught in.
const maxSeeds = "10000"

var (
	failedSeed     = regexp.MustCompile(`Seed (\d+) fails`)
	failedSchedule = regexp.MustCompile(`Schedule (\d+) fails`)
	brokenCheck    = regexp.MustCompile(`Broken: (.*)\.`)
)

func TestEveryBugIsCaught(t *testing.T) {
	rig.DependOnSources(t)
	simulator := withEveryBug(t).build(t, "test", "-c", "-vet=off", "..")
	for _, b := range bugs {
		t.Run(b.name, func(t *testing.T) {
			t.Parallel()
			// catch returns the seed at which a test fails with the bug, and passes without it.
			catch := func(test string, failure *regexp.Regexp) (seed, check string) {
				out := run(t, simulator, b.name, "-test.run", test, "-seeds", maxSeeds, "-failures=1", "-shrink=false")
				failed, broken := failure.FindStringSubmatch(out), brokenCheck.FindStringSubmatch(out)
				if failed == nil || broken == nil {
					t.Fatalf("It was not caught by %s: %.300s", test, out)
				}
				if control := run(t, simulator, "", "-test.run", test, "-seed", failed[1], "-shrink=false"); control != "PASS\n" {
					t.Fatalf("The seed that caught it fails without it too: %.300s", control)
				}
				return failed[1], broken[1]
			}
			catch("^TestScenarios$/^"+b.scenario(t)+"$", failedSchedule)
			seed, check := catch("^TestRandom$", failedSeed)
			t.Logf("| %s | %s | %s |", b.name, seed, check)
		})
	}
}

// run runs the simulator with the bug of this name, or with none for "".
func run(t *testing.T, simulator, bug string, args ...string) string {
	cmd := exec.CommandContext(t.Context(), simulator, args...)
	cmd.Dir = ".."
	// The bugs run side by side. On one core each, none goes on with seeds past the one that catches it.
	cmd.Env = append(os.Environ(), chosenBug+"="+bug, "GOMAXPROCS=1")
	out, _ := cmd.CombinedOutput() // what it prints says whether it failed, and why
	return string(out)
}
