package sim

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

// Script is what happens in a world, a step to a line.
type Script []Step

// Step is one line of a script.
type Step struct {
	line     int
	joint    joint
	text     string // without the joint
	verb     *verb
	args     []string
	duration time.Duration
	thread   string // a label
	names    string // the label that it gives to something new, if any
}

// joint says how a step is timed. With none, it waits until all is quiet.
type joint string

const (
	meanwhile joint = "meanwhile" // at any moment during the steps before
	then      joint = "then"      // after the step before, but without waiting for its effects
)

// maxDelay is how many scheduler steps may pass before a racing step is taken.
const maxDelay = 120

// Parse reads a script. A # starts a comment.
func Parse(text string) (script Script, _ error) {
	for i, line := range strings.Split(text, "\n") {
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		step, err := parseStep(line)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		if step.names != "" && slices.ContainsFunc(script, func(s Step) bool { return s.names == step.names }) {
			return nil, fmt.Errorf("line %d: the label %s is already taken", i+1, step.names)
		}
		step.line = i + 1
		script = append(script, step)
	}
	return script, nil
}

func parseStep(line string) (Step, error) {
	step, words := Step{thread: "t1"}, strings.Fields(line)
	if j := joint(words[0]); j == meanwhile || j == then {
		step.joint = j
		words = words[1:]
	}
	step.text = strings.Join(words, " ")
	if n := len(words); n > 2 && words[n-2] == "on" {
		step.thread = words[n-1]
		words = words[:n-2]
	}
	for i := range verbs {
		if v := &verbs[i]; v.matches(words) {
			step.verb = v
			step.args = v.argsIn(words)
			err := step.checkWords(words)
			return step, err
		}
	}
	return step, fmt.Errorf("%q is not a step; docs/simulation.md lists them", line)
}

func (s *Step) checkWords(words []string) (err error) {
	for i, placeholder := range s.verb.pattern {
		switch word := words[i]; {
		case placeholder == "DURATION":
			s.duration, err = time.ParseDuration(word)
			if err != nil {
				return fmt.Errorf("%q is not a duration, such as 5s", word)
			}
		case placeholder == "COUNT" && strings.Trim(word, "0123456789") != "":
			return fmt.Errorf("%q is not a count", word)
		case placeholder == "KIND" && !slices.Contains(record.RequestKinds(), record.RequestKind(word)):
			return fmt.Errorf("%q is not one of %v", word, record.RequestKinds())
		case placeholder == "MODE" && !slices.Contains(record.Modes(), record.Mode(word)):
			return fmt.Errorf("%q is not one of %v", word, record.Modes())
		case i > 1 && slices.Contains([]string{"sends", "steers", "asks", "spawns", "delegates", "leaves", "dials", "keeping"}, words[i-1]), placeholder == "SUBAGENT":
			s.names = word
		}
	}
	return nil
}

func (s Step) String() string { return strings.TrimSpace(string(s.joint) + " " + s.text) }

func (s Script) String() string {
	var text strings.Builder
	for _, step := range s {
		if step.joint != "" {
			text.WriteString("  ")
		}
		text.WriteString(step.String() + "\n")
	}
	return text.String()
}

// races cuts a script into the groups of steps that happen together.
func (s Script) races() (races []Script) {
	for _, step := range s {
		if step.joint == "" || len(races) == 0 {
			races = append(races, nil)
		}
		races[len(races)-1] = append(races[len(races)-1], step)
	}
	return races
}

// move is a step that is being taken.
type move struct {
	Step
	after    *move // the one that it follows
	due      int   // in scheduler steps
	done     bool
	deadline time.Time // of a step that takes time; set by its verb
	ongoing  bool      // it has acted, and has more to do
}

// perform plays steps of the world's own, one after another.
func (w *world) perform(lines ...string) {
	for _, line := range lines {
		step, err := parseStep(line)
		if err != nil {
			panic(err)
		}
		w.play(Script{step})
	}
}

// play takes the steps of one race, and runs the world until all is quiet. A step
// that cannot be taken yet is tried again for as long as anything else is happening.
func (w *world) play(race Script) {
	moves := make([]*move, len(race))
	for i, step := range race {
		moves[i] = &move{Step: step}
		if i > 0 && step.joint == then {
			moves[i].after = moves[i-1]
		} else if len(race) > 1 {
			moves[i].due = w.steps + w.delay()
		}
	}
	w.races++
	w.person.alone = len(race) == 1 && !w.disk.stalled && (w.daemon == nil || !w.daemon.stopped)
	for pending := slices.Clone(moves); !w.failed(); {
		acted := w.act(pending, len(race) > 1)
		if acted {
			pending = slices.DeleteFunc(pending, func(m *move) bool { return m.done })
		}
		if !w.quiet() {
			w.step()
			w.require(w.steps < maxSteps, "the world settles", "it is still busy after %d steps", maxSteps)
		} else if !acted {
			break
		}
	}
	for _, m := range moves {
		w.require(m.done || !w.options.Strict || m.line == 0, "a scenario's steps can be taken", "line %d: %s", m.line, m.Step)
	}
	w.checkLeases()
	w.checkQuiet()
}

// delay is mostly short, since that is where the races are.
func (w *world) delay() int { return w.rand.IntN(1 + w.rand.IntN(maxDelay)) }

// act takes one move that is due, if there is one. Once all is quiet, every move is due.
func (w *world) act(pending []*move, racing bool) (acted bool) {
	if len(pending) == 0 {
		return false
	}
	quiet, start := w.quiet(), w.rand.IntN(len(pending))
	for i := range pending {
		m := pending[(start+i)%len(pending)]
		if m.after != nil && !m.after.done || !quiet && (!racing || m.due > w.steps) {
			continue
		}
		place, begun := len(w.result.Trace), m.ongoing
		m.ongoing = false
		if !m.verb.do(w, m) {
			m.due = w.steps + 1 + w.rand.IntN(4)
			continue
		}
		w.mix(m.text)
		if w.options.Trace && !begun {
			w.result.Trace = slices.Insert(w.result.Trace, place, m.text)
		}
		m.done, m.due = !m.ongoing, w.steps+w.delay()
		for _, next := range pending {
			if next.after == m {
				next.due = w.steps + w.delay()/4
			}
		}
		return true
	}
	return false
}
