package sim

import (
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
)

// This file is what a script can have a person do with rules. It writes one as Reeve shows it: "allow command go test * in /app".

func defineRuleVerbs(define func(string, action)) {
	define("person adds the rule …", func(w *world, m *move) bool {
		return w.give("", command.AddRule{Rule: parseRule(m.args[0])})
	})
	// The rule may have been removed already.
	define("person removes the rule …", func(w *world, m *move) bool {
		for _, rule := range slices.Backward(w.truth.rules) {
			if sameRule(rule, parseRule(m.args[0])) {
				return w.give("", command.RemoveRule{ID: rule.ID})
			}
		}
		return false
	})
	define("person opens THREAD in DIRECTORY with the rule …", func(w *world, m *move) bool {
		return w.openThread(m.args[0], m.args[1], parseRule(m.args[2]))
	})
}

// parseRule leaves it to Reeve to refuse what is no rule.
func parseRule(text string) record.Rule {
	text, cwd, _ := strings.Cut(text, " in ")
	effect, text, _ := strings.Cut(text, " ")
	field, pattern, _ := strings.Cut(text, " ")
	rule := record.Rule{Effect: record.Decision(effect), Cwd: cwd}
	switch field {
	case "command":
		rule.Command = pattern
	case "tool":
		rule.Tool = pattern
	case "path":
		rule.Path = pattern
	case "host":
		rule.Host = pattern
	}
	return rule
}

// sameRule reports whether two rules say the same.
func sameRule(a, b record.Rule) bool { return unnumbered(a) == unnumbered(b) }

func unnumbered(rule record.Rule) record.Rule {
	rule.ID = ""
	rule.CreatedAt = time.Time{}
	return rule
}

func hasSameRule(rules []record.Rule, rule record.Rule) bool {
	return slices.ContainsFunc(rules, func(other record.Rule) bool { return sameRule(rule, other) })
}

func hasRuleNamed(rules []record.Rule, id string) bool {
	return slices.ContainsFunc(rules, func(rule record.Rule) bool { return rule.ID == id })
}
