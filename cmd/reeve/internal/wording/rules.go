package wording

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

// Rule is all of a rule, safe to print. An agent may have chosen its pattern.
func Rule(rule record.Rule) string {
	field, pattern := rule.Pattern()
	text := fmt.Sprintf("%s %s %s", rule.Effect, field, pattern)
	if rule.Cwd != "" {
		text += " · in " + rule.Cwd // with no mark, that could be the end of a command
	}
	return term.ExactLine(text)
}

// RuleWithID is Rule, after the rule's id.
func RuleWithID(rule record.Rule) string { return term.Line(rule.ID) + "  " + Rule(rule) }

// namesOfRules gives their patterns as they would be typed, safe to print.
func namesOfRules(rules []record.Rule) string {
	var names []string
	for _, rule := range rules {
		field, pattern := rule.Pattern()
		names = append(names, `"`+term.ExactLine(cmp.Or(rule.Command, field+":"+pattern))+`"`)
	}
	if len(names) == 1 {
		return "the rule " + names[0]
	}
	return "the rules " + strings.Join(names, ", ")
}
