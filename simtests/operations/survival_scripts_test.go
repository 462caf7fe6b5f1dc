//go:build live && linux

package operations

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/stub"
)

// This file writes the turns of the survival soak, each with the one text that it may give.

const (
	maxSteps  = 5
	maxChunks = 60
	chunkSize = 8
	// maxDepth is of tasks within tasks.
	maxDepth = 2
)

// scripts is safe for concurrent use.
type scripts struct {
	serial atomic.Int64

	mu    sync.Mutex
	turns map[string]*turn // by name
}

// turn is a script for the stub. Its name, which no other has, is the first thing that it says.
type turn struct {
	directives []string
	pattern    string   // of all that it says
	breaks     []int    // the places in the pattern at which a kill can end its text
	commands   []string // that it asks leave to run
	delegated  []string // the names of the turns that it delegates
}

func newScripts() *scripts { return &scripts{turns: map[string]*turn{}} }

func (s *scripts) name(kind string) string { return fmt.Sprintf("%s-%d.", kind, s.serial.Add(1)) }

// nameIn returns the name of the turn that a prompt is the script of.
func nameIn(prompt string) string { return turnName.FindString(prompt) }

var turnName = regexp.MustCompile(`turn-\d+\.`)

func (s *scripts) prompt(gapFile string) string { return s.compose(gapFile, 0) }

func (s *scripts) compose(gapFile string, depth int) string {
	name := s.name("turn")
	t := &turn{}
	t.add("say "+name, name)
	if below(8) == 0 {
		t.add("escape", "") // which leaves a process for someone to end, whoever has been killed
	}
	for range 1 + below(maxSteps) {
		switch dice := below(10); {
		case dice < 4:
			t.stream(oneOf("stream", "drip", "drip"), 1+below(maxChunks))
		case dice < 7:
			t.ask(s.name(string(oneOf(record.Allow, record.Deny))))
		case dice < 9 || depth == maxDepth:
			t.add("until "+gapFile, "")
		default:
			t.delegate(s.compose(gapFile, depth+1))
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.turns[name] = t
	return strings.Join(t.directives, "; ")
}

func (t *turn) add(directive, text string) {
	t.directives = append(t.directives, directive)
	t.say(text)
}

func (t *turn) say(text string) {
	t.breaks = append(t.breaks, len(t.pattern))
	t.pattern += regexp.QuoteMeta(text)
}

// cutPattern matches what the turn has said, wherever it was cut.
func (t *turn) cutPattern() string {
	pattern := t.pattern
	for _, at := range slices.Backward(t.breaks) {
		pattern = pattern[:at] + "(?:" + pattern[at:] + ")?"
	}
	return pattern
}

func (t *turn) stream(verb string, chunks int) {
	t.add(fmt.Sprint(verb, " ", chunks, " ", chunkSize), "")
	for i := range chunks {
		t.say(stub.Chunk(i, chunkSize))
	}
}

func (t *turn) ask(command string) {
	t.commands = append(t.commands, command)
	t.add("ask "+command, "outcome: "+string(decisionFor(command))+"\n")
}

// decisionFor returns the answer that a command is to get, which it is named for.
func decisionFor(command string) record.Decision {
	decision, _, _ := strings.Cut(command, "-")
	return record.Decision(decision)
}

// delegate makes the task's title a directive. The stub follows a wake's prompt too, and so says it each time that it is woken for the task.
func (t *turn) delegate(script string) {
	t.delegated = append(t.delegated, nameIn(script))
	t.add(delegation(record.Delegate{Title: "; say " + heard + nameIn(script) + ";", Task: script}), "")
	t.pattern += `\{.*"tsk_\w+".*\}\n` // the tool's reply
}
