package main

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/option"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/stream"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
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
	return firstArgument(c.completeMoreIDs(kinds))
}

// completeMoreIDs is for any argument, and leaves out those that are given already.
func (c *cli) completeMoreIDs(kinds []record.Kind) cobra.CompletionFunc {
	return func(cmd *cobra.Command, given []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return c.completeFrom(func(ctx context.Context, offer func(string, string)) {
			state, _ := stream.Snapshot(ctx, c.daemon)
			for r := range state.All() {
				word := completionOf(r, typed)
				if slices.Contains(kinds, record.KindOf(r.Head().ID)) && !slices.Contains(given, word) && !slices.Contains(given, r.Head().ID) {
					offer(word, wording.Summary(r))
				}
			}
		})(cmd, given, typed)
	}
}

// completionOf prefers a thread's name, unless something else is being typed.
func completionOf(r record.Record, typed string) string {
	if t, _ := r.(record.Thread); t.Name != "" && strings.HasPrefix(t.Name, typed) {
		return t.Name
	}
	return r.Head().ID
}

// completeChanged offers the threads that are not archived, and those of their latest runs that changed files.
func (c *cli) completeChanged(kinds []record.Kind) cobra.CompletionFunc {
	return firstArgument(func(cmd *cobra.Command, given []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return c.completeFrom(func(ctx context.Context, offer func(string, string)) {
			state, _ := stream.Snapshot(ctx, c.daemon)
			// Each thread's runs take a call.
			mayBeRun := slices.Contains(kinds, record.KindRun) && (record.KindOf(typed) == record.KindRun || strings.HasPrefix(record.KindRun.ID(""), typed))
			for _, t := range state.Threads {
				if slices.Contains(kinds, record.KindThread) {
					offer(completionOf(t, typed), wording.Summary(t))
				}
				if mayBeRun && (t.Changes.Files > 0 || t.Worktree.Merged != "") {
					c.offerChangedRuns(ctx, t.ID, offer)
				}
			}
		})(cmd, given, typed)
	})
}

func (c *cli) offerChangedRuns(ctx context.Context, thread string, offer func(string, string)) {
	seen := 0
	for run, err := range c.daemon.Runs(ctx, thread, client.NewestFirst) {
		if err != nil || seen == completionRuns {
			return
		}
		seen++
		if run.Changes.Files > 0 {
			offer(run.ID, wording.Changes(run.Changes)+" · "+wording.Summary(run))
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
				offer(rule.ID, wording.Rule(rule))
			}
		}
	})(cmd, named, typed)
}

func (c *cli) completeProviders(cmd *cobra.Command) {
	option.Complete(cmd, "provider", c.completeFrom(c.offerProviders))
}

func (c *cli) offerProviders(ctx context.Context, offer func(string, string)) {
	providers, _ := c.daemon.Providers(ctx)
	for _, p := range providers {
		offer(p.Name, availability(p))
	}
}

// offerEfforts gives those that are known without starting a provider, and who takes each.
func (c *cli) offerEfforts(ctx context.Context, offer func(string, string)) {
	providers, _ := c.daemon.Providers(ctx)
	takers := map[string][]string{}
	for _, p := range providers {
		for _, level := range p.Efforts {
			takers[level] = append(takers[level], p.Name)
		}
	}
	for _, level := range slices.Sorted(maps.Keys(takers)) {
		offer(level, phrase.List(takers[level]))
	}
}
