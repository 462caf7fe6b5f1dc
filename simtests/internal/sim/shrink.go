package sim

import (
	"fmt"
	"slices"
	"strings"
)

const (
	// shrinkSchedules is how many schedules a shorter script gets to fail in.
	// Taking a step out moves all that follows, so the old one seldom still does.
	shrinkSchedules = 60
	// shrinkRuns bounds the whole search.
	shrinkRuns = 30_000
)

// Shrink returns a traced failure of the same check, with as few steps and races as it can find.
func (s *Simulator) Shrink(failed Result) Result {
	runs := 0
	adopt := func(script Script) bool {
		for i := uint64(0); i < shrinkSchedules && runs < shrinkRuns; i++ {
			runs++
			if r := s.Run(script, failed.Seed+i, Options{}); r.Failure != nil && r.Failure.Check == failed.Failure.Check {
				failed = r // its script ends where it failed
				return true
			}
		}
		return false
	}
	for shrunk := true; shrunk; {
		shrunk = false
		for size := max(len(failed.Script)/2, 1); size > 0; size /= 2 {
			for at := len(failed.Script) - size; at >= 0; at = min(at, len(failed.Script)) - size {
				shrunk = adopt(slices.Concat(failed.Script[:at], failed.Script[at+size:])) || shrunk
			}
		}
		for i := 0; i < len(failed.Script); i++ { //nolint:intrange // adopting shortens the script
			if calmer := slices.Clone(failed.Script); calmer[i].joint != "" {
				calmer[i].joint = ""
				shrunk = adopt(calmer) || shrunk
			}
		}
	}
	return s.Run(failed.Script, failed.Seed, Options{Trace: true})
}

// Report describes a traced result for a person.
func (r Result) Report() string {
	verdict := "Every check held."
	if r.Failure != nil {
		verdict = fmt.Sprintf("Broken: %s.\n%s", r.Failure.Check, r.Failure.Detail)
	}
	return fmt.Sprintf("%s\n\nThe script:\n\n%s\nWhat happened to this script, under schedule %d:\n\n%s\n", verdict, r.Script, r.Seed, strings.Join(r.Trace, "\n"))
}
