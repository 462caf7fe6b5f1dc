package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/screen"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

// This file draws what stands above a timeline.

// maxFactRows is how many rows a thread's spending and limits can take.
const maxFactRows = 2

func (d *desk) drawFacts() []string {
	t := d.thread
	if t.Provider == "" {
		return []string{d.rule("")}
	}
	status := standing(t)
	if how := putAside(t); how != "" {
		status.Text = how
	}
	setup := strings.Join(strings.Fields(t.Provider+" "+t.Model+" "+t.Effort), " ")
	place := homeRelative(cmp.Or(t.Worktree.Repository, t.Cwd))
	if t.Worktree.Branch != "" {
		place = "a worktree of " + place + " on " + t.Worktree.Branch
	}
	about := fmt.Sprintf("· %s · %s · %s", setup, cmp.Or(t.AppliedMode, t.Mode), place)
	title := d.out.Paint(term.Bold, term.Fit(deskName(t), d.width/3)) + " " + d.out.Paint(status.Style, status.Text)
	rows := []string{d.rule(title + " " + d.out.Paint(term.Dim, term.Line(about)))}

	line := ""
	for _, fact := range threadFacts(t) {
		text := d.out.Paint(fact.Style, fact.Text)
		switch joined := line + d.out.Paint(term.Dim, " · ") + text; {
		case line == "":
			line = "   " + text
		case term.Columns(joined) <= d.width || len(rows) == maxFactRows || d.height < roomyHeight:
			line = joined
		default:
			rows = append(rows, line)
			line = "   " + text
		}
	}
	if line != "" {
		rows = append(rows, screen.Spread(line, "", d.width))
	}
	return rows
}

// rule is a line across the screen, with a painted title in it.
func (d *desk) rule(title string) string {
	if title != "" {
		title = " " + title + " "
	}
	start := d.out.Paint(term.Dim, "──") + title
	return screen.Spread(start+d.out.Paint(term.Dim, strings.Repeat("─", max(d.width-term.Columns(start), 0))), "", d.width)
}

// threadFacts has what holds a thread up first, in case the rest is cut.
func threadFacts(t record.Thread) (facts []term.Cell) {
	add := func(style term.Style, text string) { facts = append(facts, term.Cell{Text: text, Style: style}) }
	if t.Outside != "" {
		add(term.Yellow, "an outside "+string(t.Outside)+" has it")
	}
	if limit := t.RateLimit; limit.ResetsAt.After(time.Now()) || limit.ResetsAt.IsZero() && limit != (record.RateLimit{}) {
		style, text := term.Dim, fmt.Sprintf("rate limit %d%% used", limit.UsedPercent)
		if limit.Reached {
			style = term.Yellow
			text = "rate limit reached"
		}
		if !limit.ResetsAt.IsZero() {
			text += ", resets " + clockTime(limit.ResetsAt)
		}
		add(style, text)
	}
	used, style := t.TotalUsage(), term.Dim
	if t.IsReachedBy(used) {
		style = term.Yellow
		add(style, "its budget is spent")
	}
	if t.Context.Size > 0 {
		add(term.Dim, fmt.Sprintf("context %d%% of %s", 100*t.Context.Used/t.Context.Size, briefCount(t.Context.Size)))
	} else if t.Context.Used > 0 {
		add(term.Dim, "context "+briefCount(t.Context.Used))
	}
	if t.MaxTokens > 0 {
		add(style, briefCount(used.Tokens())+" of "+briefCount(t.MaxTokens)+" tokens")
	} else if used.Tokens() > 0 {
		add(term.Dim, briefCount(used.Tokens())+" tokens")
	}
	if t.MaxCost > 0 {
		add(style, cmp.Or(briefCost(used.CostUSD), "$0")+" of "+briefCost(t.MaxCost))
	} else if used.CostUSD > 0 {
		add(term.Dim, briefCost(used.CostUSD))
	}
	return facts
}

func clockTime(at time.Time) string {
	if time.Until(at) < 12*time.Hour {
		return at.Local().Format("at 15:04")
	}
	return at.Local().Format("on Jan 2 at 15:04")
}

func briefCount(n int64) string {
	switch {
	case n < 10_000:
		return fmt.Sprint(n)
	case n < 1_000_000:
		return fmt.Sprintf("%dk", n/1000)
	}
	return fmt.Sprintf("%.1fM", float64(n)/1e6)
}

// briefCost is "" where none has been reported.
func briefCost(dollars float64) string {
	switch {
	case dollars == 0:
		return ""
	case dollars < 0.01:
		return "<$0.01"
	case dollars < 100:
		return fmt.Sprintf("$%.2f", dollars)
	}
	return fmt.Sprintf("$%.0f", dollars)
}
