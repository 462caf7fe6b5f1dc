package demo

import (
	"strings"
	"sync"
)

// The prompts that the demo gives its own children.
const (
	fixTask    = "Fix the failing test in ./stats"
	reviewTask = "Review what has changed since v1.3.2"
)

func prepareRelease(s stage) {
	s.say("I am Reeve's scripted demo, not a model, and I touch none of your files. A release needs two things done, " +
		"so I will **delegate** both:\n\n1. fix the failing test in `./stats`\n2. review what has changed\n\n")
	s.call("delegate_task", object{"task": fixTask})
	s.call("delegate_task", object{"task": reviewTask})
	s.call("ask_user", object{"question": "Which version should this release be?", "options": []string{"v1.4.0", "v1.3.3"}})
	s.say("My turn ends here. Reeve wakes me as each result comes in, and when you answer my question.")
}

func review(s stage) {
	s.say("I will split the review between two subagents.")
	var (
		both          sync.WaitGroup
		read, audited bool
	)
	both.Go(func() { read = s.spawn("Read the diff", readDiff) })
	both.Go(func() { audited = s.spawn("Audit the dependencies", auditDependencies) })
	both.Wait()
	s.think("Both have reported.")
	if read && audited {
		s.say("Scripted demo: the review found one new function, `Median`, and one new dependency.")
	} else {
		s.say("Scripted demo: a subagent was stopped, so the review is incomplete.")
	}
}

func readDiff(s stage) {
	s.read("stats/median.go", "package stats\n\n// Median returns the middle value.\nfunc Median(values []float64) float64")
	s.say("Median is new, and nothing was removed.")
}

func auditDependencies(s stage) {
	s.read("go.mod", "module stats\n\nrequire golang.org/x/text v0.20.0")
	s.spawn("Check for known vulnerabilities", func(s stage) {
		if s.run("govulncheck ./...", "completed", "No vulnerabilities found.") {
			s.say("Nothing is known against it.")
		} else {
			s.say("You denied the scan, so it is unchecked.")
		}
	})
	s.say("There is one new dependency.")
}

// reportOn repeats the outcomes and quotations in a wake.
func reportOn(wake string) string {
	var report strings.Builder
	report.WriteString("Scripted demo: I was woken with this.\n")
	for line := range strings.Lines(wake) {
		if _, ending, named := strings.Cut(line, "): "); named && strings.HasPrefix(line, "Task ") {
			report.WriteString("\nA task has ended as " + ending)
		} else if strings.HasPrefix(line, "> ") {
			report.WriteString("\n" + line)
		}
	}
	return report.String()
}
