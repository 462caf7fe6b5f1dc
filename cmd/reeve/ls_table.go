package main

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/delay"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/outcome"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

const (
	unreadMark = "•"
	// minTitle is the least width for titles with which a thread is given one line, and not two.
	minTitle = 24
	// maxHandle is how much of a name is shown where it takes two, and maxPlace how much of a repository and branch where it takes one.
	maxHandle = 28
	maxPlace  = 40
)

// failureNotes are for the causes that a person deals with in a way of their own.
var failureNotes = map[record.Cause]string{
	record.CauseBudget:     "budget spent",
	record.CauseRateLimit:  "rate limit",
	record.CauseTimeout:    "timed out",
	record.CauseWorkerLost: "worker lost",
}

// listing is what ls says of a thread.
type listing struct {
	handle, status, changes term.Cell
	isUnread                bool
	notes                   []string // on its status

	provider, worker, mode, place, age, cost, title string
}

// tabulate takes the state of what is live, if any of the threads has a retry planned or may wait for its worker.
func (c *cli) tabulate(ctx context.Context, threads []record.Thread, live record.State) {
	var listings []listing
	branches, queues := map[string]string{}, delay.ReadQueues(ctx, c.daemon)
	for _, t := range threads {
		if t.Parent != "" {
			branches[t.ID] = branches[t.Parent] + "↳ "
		}
		l := listingOf(t, live)
		if t.Status != record.Idle {
			l.notes = append(phrase.NonEmpty(cmp.Or(wording.Absence(t), queues.Why(t, live))), l.notes...)
		}
		l.title = branches[t.ID] + t.Title
		listings = append(listings, l)
	}
	if headings, rows := wideTable(listings); !c.out.IsTerminal() || c.out.RoomForLast(headings, rows) >= minTitle {
		c.out.Table(headings, rows)
	} else {
		c.tabulateNarrowly(listings)
	}
	if slices.ContainsFunc(listings, func(l listing) bool { return l.isUnread }) {
		c.hint(unreadMark + " unread: 'reeve show THREAD' gives the outcome.")
	}
}

func wideTable(listings []listing) (headings []string, rows [][]term.Cell) {
	hasChanges := slices.ContainsFunc(listings, func(l listing) bool { return l.changes.Text != "" })
	headings = []string{"THREAD", "STATUS", "PROVIDER", "MODE", "AGE", "COST", "WHERE"}
	if hasChanges {
		headings = append(headings, "CHANGES")
	}
	var workers []string
	for _, l := range listings {
		workers = append(workers, l.worker)
		row := []term.Cell{
			l.handle, l.statusWith(l.notes), {Text: l.provider}, {Text: l.mode}, {Text: l.age}, {Text: l.cost},
			{Text: term.Fit(term.Line(l.place), maxPlace), Style: term.Dim},
		}
		if hasChanges {
			row = append(row, l.changes)
		}
		rows = append(rows, append(row, term.Cell{Text: l.title}))
	}
	return withWorkers(append(headings, "TITLE"), rows, slices.Index(headings, "MODE"), workers)
}

// tabulateNarrowly gives each thread a second line, for what is not compared down a column.
func (c *cli) tabulateNarrowly(listings []listing) {
	var rows [][]term.Cell
	for _, l := range listings {
		l.handle.Text = term.Fit(l.handle.Text, maxHandle)
		rows = append(rows, []term.Cell{l.handle, l.statusWith(nil), {Text: l.age}, {Text: l.cost}, {Text: l.title}})
	}
	lines := c.out.TableLines([]string{"THREAD", "STATUS", "AGE", "COST", "TITLE"}, rows)
	c.out.Linef("%s", lines[0])
	for i, l := range listings {
		c.out.Linef("%s", lines[i+1])
		details := phrase.Dotted(phrase.List(l.notes), wording.OnWorker(l.provider, l.worker), l.mode, l.changes.Text, l.place)
		c.out.Linef("  %s", c.out.Paint(term.Dim, term.Fit(term.Line(details), c.out.Width()-2)))
	}
}

func (l listing) statusWith(notes []string) term.Cell {
	cell := l.status
	cell.Text = strings.Join(append([]string{cell.Text}, notes...), ", ")
	if l.isUnread {
		cell.Text += " " + unreadMark
	}
	return cell
}

func listingOf(t record.Thread, live record.State) listing {
	l := listing{
		handle: term.Cell{Text: wording.Handle(t)}, status: wording.StatusOrOutcome(t), changes: wording.ChangesCell(t), isUnread: t.Unread, notes: notesOn(t, live),
		provider: t.Provider, worker: t.Worker, mode: string(cmp.Or(t.AppliedMode, t.Mode)), place: wording.Place(t), age: phrase.Span(time.Since(t.CreatedAt)), cost: costOf(t),
	}
	if t.Unread {
		l.handle.Style = term.Bold
	}
	return l
}

func notesOn(t record.Thread, live record.State) []string {
	notes := []string{wording.Outside(t)}
	if t.IsReachedBy(t.TotalUsage()) {
		notes = append(notes, failureNotes[record.CauseBudget])
	} else if t.Status == record.Idle {
		notes = append(notes, failureNotes[t.LastRun.Cause])
	}
	if retry, isPlanned := outcome.PlannedRetry(live, t.ID); isPlanned {
		notes = append(notes, "resumes in "+phrase.Span(time.Until(retry.ResumesAt)))
	} else if t.QueueHeld {
		notes = append(notes, "queue held")
	}
	return phrase.NonEmpty(notes...)
}

func costOf(t record.Thread) string {
	spent := t.TotalUsage()
	if spent.CostUSD == 0 && spent.Tokens() > 0 {
		return phrase.Count(spent.Tokens()) + " tok"
	}
	return cmp.Or(phrase.Dollars(spent.CostUSD), "-")
}
