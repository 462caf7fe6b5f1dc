package wording

import (
	"fmt"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
)

// This file puts spending and limits into words. Each function gives "" where there is nothing to say.

// Spent gives the tokens and the cost.
func Spent(u record.Usage) string {
	if u.Tokens() == 0 {
		return phrase.Dollars(u.CostUSD)
	}
	return phrase.List(phrase.NonEmpty(phrase.Count(u.Tokens())+" tokens", phrase.Dollars(u.CostUSD)))
}

// SpentInFull gives each kind of token apart, and the cost.
func SpentInFull(u record.Usage) string {
	if u.Tokens() == 0 {
		return phrase.Dollars(u.CostUSD)
	}
	in, cost := phrase.Count(u.InputTokens)+" tokens in", phrase.Dollars(u.CostUSD)
	if u.CachedInputTokens > 0 {
		in += " (" + phrase.Count(u.CachedInputTokens) + " cached)"
	}
	if cost == "" {
		cost = "no cost reported"
	}
	return phrase.Dotted(in+", "+phrase.Count(u.OutputTokens)+" out", cost)
}

// Budget says how much of a thread's has been spent.
func Budget(t record.Thread) string {
	var parts []string
	spent := t.TotalUsage()
	if t.MaxTokens > 0 {
		parts = append(parts, phrase.Count(spent.Tokens())+" of "+phrase.Count(t.MaxTokens)+" tokens")
	}
	if t.MaxCost > 0 && spent.CostUSD > 0 {
		parts = append(parts, phrase.Dollars(spent.CostUSD)+" of "+phrase.Dollars(t.MaxCost))
	} else if t.MaxCost > 0 {
		parts = append(parts, "none reported of "+phrase.Dollars(t.MaxCost))
	}
	if t.IsReachedBy(spent) {
		parts = append(parts, "reached")
	}
	return phrase.List(parts)
}

// Context says how full an agent's is.
func Context(c record.Context) string {
	switch {
	case c.Used == 0:
		return ""
	case c.Size == 0:
		return phrase.Count(c.Used) + " tokens"
	}
	return fmt.Sprintf("%s of %s tokens (%.0f%%)", phrase.Count(c.Used), phrase.Count(c.Size), 100*float64(c.Used)/float64(c.Size))
}

// RateLimit says how much of one is used, and when it resets.
func RateLimit(limit record.RateLimit) string {
	used := ""
	switch {
	case !limit.ResetsAt.IsZero() && limit.ResetsAt.Before(time.Now()):
		return ""
	case limit.Reached:
		used = "reached"
	case limit.UsedPercent > 0:
		used = fmt.Sprintf("%d%% used", limit.UsedPercent)
	}
	return phrase.List(phrase.NonEmpty(used, phrase.Labelled("resets", phrase.At(limit.ResetsAt))))
}
