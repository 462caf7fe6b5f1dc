package listing

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/delay"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/outcome"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

const (
	// UnreadMark follows the status of a thread whose outcome nobody has read.
	UnreadMark = "•"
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

// threadRow is what ls says of a thread.
type threadRow struct {
	handle, status, changes term.Cell
	isUnread                bool
	notes                   []string // on its status

	provider, worker, mode, place, age, cost, title string
}

// MayWait reports whether a thread may have a retry planned, or be waiting for its worker.
func MayWait(t record.Thread) bool {
	return t.AutoResume && t.QueueHeld || t.Worker != "" && t.Status == record.Working
}

// Threads prints a table of them. It needs the state of what is live only if any of them MayWait.
func (p *Printer) Threads(ctx context.Context, threads []record.Thread, live record.State) {
	var listed []threadRow
	branches, queues := map[string]string{}, delay.ReadQueues(ctx, p.daemon)
	runs := lookup.RunsByThread(live)
	for _, t := range threads {
		if t.Parent != "" {
			branches[t.ID] = branches[t.Parent] + "↳ "
		}
		l := rowOf(t, runs[t.ID])
		if t.Status != record.Idle {
			l.notes = append(phrase.NonEmpty(cmp.Or(wording.Absence(t), queues.Why(t, runs[t.ID]))), l.notes...)
		}
		l.title = branches[t.ID] + t.Title
		listed = append(listed, l)
	}
	if headings, rows := wideTable(listed); !p.out.IsTerminal() || p.out.RoomForLast(headings, rows) >= minTitle {
		p.out.Table(headings, rows)
	} else {
		p.tabulateNarrowly(listed)
	}
	if slices.ContainsFunc(listed, func(l threadRow) bool { return l.isUnread }) {
		p.err.Hint(UnreadMark + " unread: 'reeve show THREAD' gives the outcome.")
	}
}

func wideTable(listed []threadRow) (headings []string, rows [][]term.Cell) {
	hasChanges := slices.ContainsFunc(listed, func(l threadRow) bool { return l.changes.Text != "" })
	headings = []string{"THREAD", "STATUS", "PROVIDER", "MODE", "AGE", "COST", "WHERE"}
	if hasChanges {
		headings = append(headings, "CHANGES")
	}
	var workers []string
	for _, l := range listed {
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
func (p *Printer) tabulateNarrowly(listed []threadRow) {
	var rows [][]term.Cell
	for _, l := range listed {
		l.handle.Text = term.Fit(l.handle.Text, maxHandle)
		rows = append(rows, []term.Cell{l.handle, l.statusWith(nil), {Text: l.age}, {Text: l.cost}, {Text: l.title}})
	}
	lines := p.out.TableLines([]string{"THREAD", "STATUS", "AGE", "COST", "TITLE"}, rows)
	p.out.Linef("%s", lines[0])
	for i, l := range listed {
		p.out.Linef("%s", lines[i+1])
		details := phrase.Dotted(phrase.List(l.notes), wording.OnWorker(l.provider, l.worker), l.mode, l.changes.Text, l.place)
		p.out.Linef("  %s", p.out.Paint(term.Dim, term.Fit(term.Line(details), p.out.Width()-2)))
	}
}

func (l threadRow) statusWith(notes []string) term.Cell {
	cell := l.status
	cell.Text = strings.Join(append([]string{cell.Text}, notes...), ", ")
	if l.isUnread {
		cell.Text += " " + UnreadMark
	}
	return cell
}

func rowOf(t record.Thread, live record.State) threadRow {
	l := threadRow{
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
