package option

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
)

// This file reads rules as they are typed. The daemon judges their patterns.

// typedField is how a pattern says that it is not a command's, as in host:example.com.
var typedField = regexp.MustCompile(`^\s*(\w+):`)

// ParseRule reads a command's pattern, or another field's after its name and a colon.
func ParseRule(effect record.Decision, typed string) (record.Rule, error) {
	if match := typedField.FindStringSubmatch(typed); match != nil {
		return newRule(effect, match[1], typed[len(match[0]):])
	}
	return newRule(effect, "command", typed)
}

func newRule(effect record.Decision, field, pattern string) (rule record.Rule, err error) {
	rule.Effect = effect
	pattern = strings.TrimSpace(pattern)
	switch field {
	case "command":
		rule.Command = pattern
	case "tool":
		rule.Tool = pattern
	case "path":
		rule.Path, err = anchored(pattern)
	case "host":
		rule.Host = pattern
	default:
		// As a command it would match nothing, and a mistyped denial would guard nothing.
		return rule, exit.Usagef("a pattern cannot start with %q: give a command, or tool:NAME, path:PATH or host:NAME", field+":")
	}
	if pattern == "" {
		return rule, exit.Usagef("the %s is empty", field)
	}
	return rule, err
}

// anchored makes ./x and ../x absolute. A bare name stays, and so matches at any depth.
func anchored(path string) (string, error) {
	if first, _, _ := strings.Cut(filepath.ToSlash(path), "/"); first == "." || first == ".." {
		return filepath.Abs(path)
	}
	return path, nil
}

// Rules defines --allow and --deny.
func Rules(cmd *cobra.Command, rules *[]record.Rule) {
	for effect, usage := range map[record.Decision]string{
		record.Allow: "allow what matches this `pattern` without asking; repeat it for more",
		record.Deny:  "deny what matches this `pattern`, in every mode; repeat it for more",
	} {
		cmd.Flags().Func(string(effect), usage, func(typed string) error {
			rule, err := ParseRule(effect, typed)
			*rules = append(*rules, rule)
			return err
		})
		Complete(cmd, string(effect), cobra.FixedCompletions([]string{"tool:", "path:", "host:"}, cobra.ShellCompDirectiveNoSpace|cobra.ShellCompDirectiveNoFileComp))
	}
}
