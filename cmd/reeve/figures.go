package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

// This file puts spending and limits into words. Each function gives "" where there is nothing to say.

// shortCount has three digits at most, as in 950, 1.25k, 12.5k and 125M. It never rounds up, so no budget looks reached too soon.
func shortCount(n int64) string {
	unit, suffix := int64(1), ""
	for _, next := range []string{"k", "M", "B", "T"} {
		if n/unit >= 1000 {
			unit *= 1000
			suffix = next
		}
	}
	step := max(unit/100, 1)
	for n/step >= 1000 {
		step *= 10
	}
	return fmt.Sprintf("%g%s", float64(n/step*step)/float64(unit), suffix)
}

func dollarsOf(cost float64) string {
	switch {
	case cost == 0:
		return ""
	case cost < 0.0001:
		return "<$0.0001"
	case cost < 0.01:
		return fmt.Sprintf("$%.4f", cost)
	}
	return fmt.Sprintf("$%.2f", cost)
}

func spentInBrief(u record.Usage) string {
	if u.Tokens() == 0 {
		return dollarsOf(u.CostUSD)
	}
	return words(nonEmpty(shortCount(u.Tokens())+" tokens", dollarsOf(u.CostUSD)))
}

func spentInFull(u record.Usage) string {
	if u.Tokens() == 0 {
		return dollarsOf(u.CostUSD)
	}
	in, cost := shortCount(u.InputTokens)+" tokens in", dollarsOf(u.CostUSD)
	if u.CachedInputTokens > 0 {
		in += " (" + shortCount(u.CachedInputTokens) + " cached)"
	}
	if cost == "" {
		cost = "no cost reported"
	}
	return dotted(in+", "+shortCount(u.OutputTokens)+" out", cost)
}

func budgetUsed(t record.Thread) string {
	var parts []string
	spent := t.TotalUsage()
	if t.MaxTokens > 0 {
		parts = append(parts, shortCount(spent.Tokens())+" of "+shortCount(t.MaxTokens)+" tokens")
	}
	if t.MaxCost > 0 && spent.CostUSD > 0 {
		parts = append(parts, dollarsOf(spent.CostUSD)+" of "+dollarsOf(t.MaxCost))
	} else if t.MaxCost > 0 {
		parts = append(parts, "none reported of "+dollarsOf(t.MaxCost))
	}
	if t.IsReachedBy(spent) {
		parts = append(parts, "reached")
	}
	return words(parts)
}

func contextUsed(c record.Context) string {
	switch {
	case c.Used == 0:
		return ""
	case c.Size == 0:
		return shortCount(c.Used) + " tokens"
	}
	return fmt.Sprintf("%s of %s tokens (%.0f%%)", shortCount(c.Used), shortCount(c.Size), 100*float64(c.Used)/float64(c.Size))
}

func rateLimitUsed(limit record.RateLimit) string {
	used := ""
	switch {
	case !limit.ResetsAt.IsZero() && limit.ResetsAt.Before(time.Now()):
		return ""
	case limit.Reached:
		used = "reached"
	case limit.UsedPercent > 0:
		used = fmt.Sprintf("%d%% used", limit.UsedPercent)
	}
	return words(nonEmpty(used, labelled("resets", atTime(limit.ResetsAt))))
}

// atTime says when something will be, with the day if that is not today.
func atTime(t time.Time) string {
	now, layout := time.Now(), "at 15:04"
	switch {
	case t.IsZero():
		return ""
	case t.Before(now):
		return "now"
	case t.Local().Format(time.DateOnly) != now.Format(time.DateOnly):
		layout = "on Mon 2 Jan at 15:04"
	}
	return t.Local().Format(layout) + " (in " + span(t.Sub(now)) + ")"
}

func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + " " + text
}

// dotted joins those that are not empty.
func dotted(parts ...string) string { return strings.Join(nonEmpty(parts...), " · ") }

func nonEmpty(parts ...string) []string {
	return slices.DeleteFunc(parts, func(part string) bool { return part == "" })
}
