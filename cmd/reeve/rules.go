package main

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/option"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

const quoteThePattern = "quote the pattern, or the shell splits and expands it, as in 'go test *' or --path '*.pem'"

func (c *cli) rulesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "rules",
		Short:   "Add, list and remove the rules that answer requests for you",
		Example: "  reeve rules add allow 'go test *' --cwd .\n  reeve rules ls\n  reeve rules rm rul_8c",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return exit.Usagef("say add, ls or rm") },
	}
	cmd.AddCommand(c.addRuleCommand(), c.listRulesCommand(), c.removeRulesCommand())
	return cmd
}

// ruleFlags are those of rules add.
type ruleFlags struct {
	patterns []string // each with its field, as option.ParseRule takes them
	cwd      *string
}

func (f *ruleFlags) define(cmd *cobra.Command) {
	for field, usage := range map[string]string{
		"tool": "in place of a command, a tool's `name`; a last * stands for any ending",
		"path": "in place of a command, a file or folder to change; a `path` that is a bare name matches at any depth",
		"host": "in place of a command, a host's `name`, with a port or for any; *.example.com is all beneath",
	} {
		cmd.Flags().Func(field, usage, func(pattern string) error {
			f.patterns = append(f.patterns, field+":"+pattern)
			return nil
		})
	}
	// It has no -C, or an unquoted "make -C lib" would pass for a rule about make.
	cmd.Flags().Func("cwd", "apply it only in this `directory` and beneath, in any worktree of its repository", func(dir string) error {
		f.cwd = &dir
		return nil
	})
	option.Complete(cmd, "tool", cobra.NoFileCompletions)
	option.Complete(cmd, "host", cobra.NoFileCompletions)
	option.Complete(cmd, "cwd", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
}

func (f *ruleFlags) rule(args []string) (rule record.Rule, err error) {
	effect, patterns := record.Decision(args[0]), slices.Concat(f.patterns, args[1:])
	switch {
	case effect != record.Allow && effect != record.Deny:
		return rule, exit.Usagef("say allow or deny first, and not %q", effect)
	case len(patterns) == 0:
		return rule, exit.Usagef("give a command's PATTERN, or --tool, --path or --host")
	case len(f.patterns) > 1:
		return rule, exit.Usagef("a rule is about one command, tool, path or host: add one for each")
	case len(patterns) > 1:
		return rule, exit.Usagef("unexpected argument %q; a rule has one pattern: %s", patterns[1], quoteThePattern)
	case f.cwd != nil && *f.cwd == "":
		return rule, exit.Usagef("--cwd is empty: give a directory, or leave it out for a rule that applies everywhere")
	}
	rule, err = option.ParseRule(effect, patterns[0])
	if err == nil && f.cwd != nil {
		rule.Cwd, err = filepath.Abs(*f.cwd)
	}
	return rule, err
}

func (c *cli) addRuleCommand() *cobra.Command {
	var flags ruleFlags
	cmd := offline(&cobra.Command{
		Use:   "add allow|deny [PATTERN]",
		Short: "Add a rule for all threads",
		Long: `Add a rule for all threads, and print it as it is stored. It also decides what is pending.

A pattern is a command's words, with a last * for any further arguments. Quote it.
A line is allowed only if each of its commands is. Deny beats allow and every mode, and
no rule widens read-only.`,
		Example: `  reeve rules add allow 'go test *' --cwd .
  reeve rules add deny 'git push *'
  reeve rules add deny --path .env
  reeve rules add allow --host registry.example.com`,
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) (effects []cobra.Completion, _ cobra.ShellCompDirective) {
			if len(args) == 0 {
				effects = []cobra.Completion{string(record.Allow), string(record.Deny)}
			}
			return effects, cobra.ShellCompDirectiveNoFileComp
		},
	}, func(ctx context.Context, args []string) error {
		rule, err := flags.rule(args)
		if err != nil {
			return err
		}
		return c.withAnyDaemon(ctx, func() error {
			stored, err := c.daemon.AddRule(ctx, rule)
			if err != nil {
				return err
			}
			return c.report(stored, func() { c.out.Linef("%s", wording.RuleWithID(stored)) })
		})
	})
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return exit.Usagef("say allow or deny, and give a pattern")
		}
		return nil // a pattern that the shell has split is explained with the rest
	}
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if _, unknown := errors.AsType[*pflag.NotExistError](err); unknown {
			return exit.Usagef("%w; if it is the command's own, %s", err, quoteThePattern)
		}
		return err
	})
	flags.define(cmd)
	return cmd
}

// listedRule has a thread if it is for that one's family alone.
type listedRule struct {
	record.Rule
	Thread string `json:"thread,omitempty"`
}

func (c *cli) listRulesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "ls",
		Short:   "List the rules, oldest first",
		Example: "  reeve rules ls\n  reeve rules ls --thread thr_7x",
	}
	thread := cmd.Flags().String("thread", "", "also list the rules that are for this `thread`'s family alone")
	option.Complete(cmd, "thread", c.completeIDs(aThread))
	return offline(cmd, func(ctx context.Context, _ []string) error {
		return c.withAnyDaemon(ctx, func() error {
			rules, err := c.listRules(ctx, option.IfGiven(cmd, "thread", *thread))
			if err != nil {
				return err
			}
			return c.report(rules, func() { c.showRules(rules) })
		})
	})
}

func (c *cli) listRules(ctx context.Context, thread *string) ([]listedRule, error) {
	forAll, err := c.daemon.Rules(ctx)
	if err != nil {
		return nil, err
	}
	listed := []listedRule{}
	for _, rule := range forAll {
		listed = append(listed, listedRule{Rule: rule})
	}
	if thread == nil {
		return listed, nil
	}
	top, err := c.topOfFamily(ctx, *thread)
	for _, rule := range top.Rules {
		listed = append(listed, listedRule{Rule: rule, Thread: top.ID})
	}
	return listed, err
}

func (c *cli) topOfFamily(ctx context.Context, start string) (record.Thread, error) {
	id, err := c.resolve(ctx, aThread, start)
	if err != nil {
		return record.Thread{}, err
	}
	r, err := c.daemon.Get(ctx, id)
	if member, _ := r.(record.Thread); member.Family != "" {
		r, err = c.daemon.Get(ctx, member.Family)
	}
	top, _ := r.(record.Thread)
	return top, err
}

// showRules draws no table, which would cut a long rule short.
func (c *cli) showRules(rules []listedRule) {
	if len(rules) == 0 {
		c.hint("There are no rules yet: 'reeve rules add' makes one.")
	}
	for _, rule := range rules {
		line := wording.RuleWithID(rule.Rule)
		if rule.Thread != "" {
			line += " · for the family of " + rule.Thread
		}
		c.out.Linef("%s", line)
	}
}

func (c *cli) removeRulesCommand() *cobra.Command {
	return offline(&cobra.Command{
		Use:               "rm ID...",
		Short:             "Remove rules",
		Long:              "Remove rules, and print them. If any id is wrong, none is removed. A family's own last as long as its thread.",
		Example:           "  reeve rules rm rul_8c",
		ValidArgsFunction: c.completeRules,
	}, func(ctx context.Context, args []string) error {
		return c.withAnyDaemon(ctx, func() error { return c.removeRules(ctx, args) })
	})
}

func (c *cli) removeRules(ctx context.Context, starts []string) error {
	all, err := c.daemon.Rules(ctx)
	if err != nil {
		return err
	}
	var chosen []record.Rule
	for _, start := range starts {
		rule, err := findRule(all, start)
		if err != nil {
			return err
		}
		if !slices.Contains(chosen, rule) {
			chosen = append(chosen, rule)
		}
	}
	for _, rule := range chosen {
		if err := c.daemon.RemoveRule(ctx, rule.ID); err != nil {
			return err
		}
		if !c.json {
			c.out.Linef("removed %s", wording.RuleWithID(rule))
		}
	}
	return c.report(chosen, func() {})
}

// findRule returns the one whose id has this start.
func findRule(rules []record.Rule, start string) (found record.Rule, _ error) {
	prefix := record.KindRule.ID(start)
	if prefix == record.KindRule.ID("") {
		return found, exit.Usagef("the id is empty")
	}
	var ids []string
	for _, rule := range rules {
		if strings.HasPrefix(rule.ID, prefix) {
			found = rule
			ids = append(ids, rule.ID)
		}
	}
	switch {
	case len(ids) == 0:
		return found, record.NotFound.Errorf("no rule for all threads has an id that starts with %q: 'reeve rules ls' lists them", start)
	case len(ids) > 1:
		return found, lookup.Ambiguous(start, ids)
	}
	return found, nil
}
