package sim

import (
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
)

// verb is a kind of step. In its pattern, a word in capitals stands for any one
// word, and "…" for all the rest. do reports whether the step could be taken.
type verb struct {
	pattern []string
	do      action
}

type action func(*world, *move) bool

const restOfLine = "…"

func isPlaceholder(word string) bool { return word[0] >= 'A' && word[0] <= 'Z' }

func (v *verb) matches(words []string) bool {
	for i, want := range v.pattern {
		switch {
		case i == len(words):
			return false
		case want == restOfLine:
			return true
		case want != words[i] && !isPlaceholder(want):
			return false
		}
	}
	return len(words) == len(v.pattern)
}

// argsIn is for words that match.
func (v *verb) argsIn(words []string) (args []string) {
	for i, want := range v.pattern {
		if want == restOfLine {
			args = append(args, strings.Join(words[i:], " "))
		} else if want != words[i] {
			args = append(args, words[i])
		}
	}
	return args
}

// Verbs lists the pattern of every kind of step.
func Verbs() (patterns []string) {
	for _, v := range verbs {
		patterns = append(patterns, strings.Join(v.pattern, " "))
	}
	return patterns
}

var verbs []verb

func init() {
	define := func(pattern string, do action) { verbs = append(verbs, verb{strings.Fields(pattern), do}) }
	define("expect SUBJECT …", (*world).expect)
	definePersonVerbs(define)
	defineRuleVerbs(define)
	defineToolVerbs(define)
	defineNetworkVerbs(define)
	defineFaultVerbs(define)
	defineLinkVerbs(define)
	defineFileVerbs(define)
	defineCheckoutVerbs(define)
	defineSetupVerbs(define)
	defineReviewVerbs(define)
	defineSpendingVerbs(define)
	defineOutsideVerbs(define)
	defineWorkerVerbs(define)
	defineHubVerbs(define)
	definePlacementVerbs(define)
	defineClientVerbs(define)
	defineProviderVerbs(define)
	defineSpeakerVerbs(define)
}

// find returns the record that a word in a step names.
func (w *world) find(m *move, word string) *stored {
	switch word {
	case "thread":
		return w.labelled[m.thread]
	case "session":
		if thread := w.labelled[m.thread]; thread != nil {
			return w.lastSession(thread.ID)
		}
	}
	return w.labelled[word]
}

func (w *world) lastSession(thread string) *stored {
	for _, s := range slices.Backward(w.disk.ofThread[thread]) {
		if s.is(record.KindSession) {
			return s
		}
	}
	return nil
}

// processOf returns the process of a step's thread: the open one, or else the latest.
// A session that has been given up can still launch after its successor has.
func (w *world) processOf(m *move) (found *process) {
	if thread := w.labelled[m.thread]; thread != nil {
		for _, p := range w.processes {
			if p.launch.Thread == thread.ID && (found == nil || found.closed || !p.closed) {
				found = p
			}
		}
	}
	return found
}
