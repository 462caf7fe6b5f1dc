package inbox

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/screen"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

// This file draws what stands above a timeline.

// maxFactRows is how many rows a thread's spending and limits can take.
const maxFactRows = 2

func (d *desk) drawFacts() []string {
	t := d.thread
	if t.Provider == "" {
		return []string{d.rule("")}
	}
	status := wording.Standing(t)
	if how := wording.PutAside(t); how != "" {
		status.Text = how
	}
	setup := strings.Join(strings.Fields(wording.OnWorker(t.Provider, t.Worker)+" "+t.Model+" "+t.Effort), " ")
	place := wording.PathOn(t.Worker, t.Cwd)
	if t.Worktree.Branch != "" {
		place = "a worktree of " + wording.PathOn(wording.Origin(t)) + " on " + t.Worktree.Branch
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
	add := func(text string, holdsUp bool) {
		switch {
		case text == "":
		case holdsUp:
			facts = append(facts, term.Cell{Text: text, Style: term.Yellow})
		default:
			facts = append(facts, term.Cell{Text: text, Style: term.Dim})
		}
	}
	add(term.Line(wording.Absence(t)), true)
	add(wording.Outside(t), true)
	add(phrase.Labelled("rate limit", wording.RateLimit(t.RateLimit)), t.RateLimit.Reached)
	add(phrase.Labelled("budget", wording.Budget(t)), t.IsReachedBy(t.TotalUsage()))
	add(phrase.Labelled("context", wording.Context(t.Context)), false)
	add(phrase.Labelled("spent", wording.Spent(t.TotalUsage())), false)
	return facts
}

// briefCost fits the list's column. It is "" where none has been reported.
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
