package main

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/runtime/client"
)

const (
	completionTimeout     = 2 * time.Second
	completionDescription = 60
	// completionRuns is how many of each thread's latest runs are looked at.
	completionRuns = 10
)

// completeFrom offers what the daemon suggests. Without a daemon there is nothing to offer, and no place for an error.
func (c *cli) completeFrom(suggest func(context.Context, func(word, description string))) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) (offers []cobra.Completion, _ cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
		defer cancel()
		if c.connect() == nil {
			suggest(ctx, func(word, description string) {
				if strings.HasPrefix(word, typed) {
					offers = append(offers, cobra.CompletionWithDesc(word, term.Fit(term.Line(description), completionDescription)))
				}
			})
		}
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
}

// completeIDs offers the records that are live, or for threads not archived.
func (c *cli) completeIDs(kinds []record.Kind) cobra.CompletionFunc {
	return firstArgument(c.completeFrom(func(ctx context.Context, offer func(string, string)) {
		state, _ := c.snapshot(ctx)
		for r := range state.All() {
			if slices.Contains(kinds, record.KindOf(r.Head().ID)) {
				offer(r.Head().ID, summary(r))
			}
		}
	}))
}

// completeChanged offers the threads that are not archived, and those of their latest runs that changed files.
func (c *cli) completeChanged(kinds []record.Kind) cobra.CompletionFunc {
	return firstArgument(c.completeFrom(func(ctx context.Context, offer func(string, string)) {
		state, _ := c.snapshot(ctx)
		for _, t := range state.Threads {
			if slices.Contains(kinds, record.KindThread) {
				offer(t.ID, summary(t))
			}
			if slices.Contains(kinds, record.KindRun) && (t.Changes.Files > 0 || t.Worktree.Merged != "") {
				c.offerChangedRuns(ctx, t.ID, offer)
			}
		}
	}))
}

func (c *cli) offerChangedRuns(ctx context.Context, thread string, offer func(string, string)) {
	seen := 0
	for run, err := range c.daemon.Runs(ctx, thread, client.NewestFirst) {
		if err != nil || seen == completionRuns {
			return
		}
		seen++
		if run.Changes.Files > 0 {
			offer(run.ID, changeWords(run.Changes)+" · "+summary(run))
		}
	}
}

func firstArgument(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return complete(cmd, args, typed)
	}
}

// completeRules offers those that are not named yet.
func (c *cli) completeRules(cmd *cobra.Command, named []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return c.completeFrom(func(ctx context.Context, offer func(string, string)) {
		rules, _ := c.daemon.Rules(ctx)
		for _, rule := range rules {
			if !slices.Contains(named, rule.ID) {
				offer(rule.ID, ruleWords(rule))
			}
		}
	})(cmd, named, typed)
}

func (c *cli) completeProviders(cmd *cobra.Command) {
	completeFlag(cmd, "provider", c.completeFrom(func(ctx context.Context, offer func(string, string)) {
		providers, _ := c.daemon.Providers(ctx)
		for _, p := range providers {
			offer(p.Name, availability(p))
		}
	}))
}

func completeFlag(cmd *cobra.Command, flag string, complete cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(flag, complete); err != nil {
		panic(err) // the flag is not defined
	}
}
