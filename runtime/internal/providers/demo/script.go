package demo

import "strings"

// scriptFor is all the understanding that the demo has.
func scriptFor(prompt string) func(stage) {
	switch {
	case prompt == reviewTask:
		return review
	case strings.HasPrefix(prompt, "This message is from Reeve"):
		return func(s stage) { s.say(reportOn(prompt)) }
	case strings.HasPrefix(prompt, "The user has responded"):
		_, answer, _ := strings.Cut(prompt, "Their answer: ")
		answer, _, _ = strings.Cut(answer, "\n")
		return func(s stage) { s.say("Scripted demo: your answer was: " + answer) }
	case strings.Contains(strings.ToLower(prompt), "delegat"):
		return prepareRelease
	}
	return fixTheFailingTest
}

const faultySource = `package stats

// Mean returns the average of the values.
func Mean(values []float64) float64 {
	sum := 0.0
	for _, v := range values[1:] {
		sum += v
	}
	return sum / float64(len(values))
}
`

const failingTest = `--- FAIL: TestMean (0.00s)
    mean_test.go:9: Mean([2 4 6]) = 3.33, want 4
FAIL	stats	0.002s`

func fixTheFailingTest(s stage) {
	steps := []string{"See what fails", "Fix it", "Check the fix"}
	s.say("I am Reeve's scripted demo, not a model. I act out one small job, " +
		"and touch none of your files. First I will see what fails.")
	s.plan(steps, 0)
	if !s.run("go test ./stats", "failed", failingTest) {
		s.say("Scripted demo: you denied the test run, so I have stopped there.")
		return
	}
	s.plan(steps, 1)
	s.read("stats/mean.go", faultySource)
	s.think("The loop starts at the second value, but the sum is divided by the full count.")
	if !s.edit("stats/mean.go", faultySource, strings.Replace(faultySource, "values[1:]", "values", 1)) {
		s.say("Scripted demo: Mean skips its first value. You denied the edit, so the test still fails.")
		return
	}
	s.plan(steps, 2)
	if !s.run("go test ./stats", "completed", "ok  	stats	0.002s") {
		s.say("Scripted demo: I fixed the loop in Mean. You denied the test run, so the fix is unchecked.")
		return
	}
	s.plan(steps, len(steps))
	s.say("Scripted demo: Mean skipped its first value. I fixed the loop, and the test passes.")
}
