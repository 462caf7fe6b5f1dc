package inbox

import (
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/screen"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

// This file draws the inbox's list.

// marksWidth is that of the selection's mark, a row's own, and a space.
const marksWidth = 3

// listColumn is one that follows a thread's title, which has the room that is left.
type listColumn struct {
	heading  string
	width    int
	minWidth int // of a screen that has room for it
	cell     func(*threadRow) term.Cell
}

// listColumns takes the length of the longest name of a worker, which is zero if no thread has one.
func listColumns(width, longestWorker int) []listColumn {
	placeWidth, workerWidth := width/5, 0
	if longestWorker > 0 {
		placeWidth = width / 6
		workerWidth = max(min(longestWorker, width/8), len("WORKER"))
	}
	return slices.DeleteFunc([]listColumn{
		{"STATUS", len("waiting (9)"), 0, (*threadRow).statusCell},
		{"PROVIDER", len("opencode"), 100, func(r *threadRow) term.Cell { return term.Cell{Text: r.Provider} }},
		{"WORKER", workerWidth, 44, (*threadRow).workerCell},
		{"REPOSITORY", placeWidth, 60, func(r *threadRow) term.Cell { return term.Cell{Text: wording.Place(*r.Thread), Style: term.Dim} }},
		{"CHANGES", len("+999 -999"), 76, (*threadRow).changesCell},
		{"AGE", len("119m"), 44, func(r *threadRow) term.Cell {
			return term.Cell{Text: phrase.Span(time.Since(r.CreatedAt)), Style: term.Dim}
		}},
		{"COST", len("$99.99"), 68, func(r *threadRow) term.Cell { return term.Cell{Text: briefCost(r.TotalUsage().CostUSD)} }},
	}, func(c listColumn) bool { return c.minWidth > width || c.width == 0 })
}

// drawList gives the requests up to a third of the room, so that neither they nor the threads can crowd the other out.
func (d *desk) drawList(room int) []string {
	rows := d.drawRequests(max(room/3, 1))
	return append(rows, d.drawThreads(room-len(rows))...)
}

func (d *desk) drawRequests(room int) (rows []string) {
	waiting, window := d.waiting(), &d.list.requests
	if at := indexOfRequest(waiting, d.selected); at >= 0 {
		window.Reveal(at, room)
	}
	end := window.Clamp(len(waiting), room)
	nameWidth := d.width / 4
	for _, r := range waiting[window.Top:end] {
		thread, _ := d.view.Get(r.Thread).(record.Thread)
		mark, age := term.Cell{Text: "?", Style: term.Yellow}, phrase.Span(time.Since(r.CreatedAt))
		if d.card != nil && d.card.isClosed && d.card.request.ID == r.ID {
			mark = term.Cell{Text: "-", Style: term.Dim}
			age = "closed"
		}
		asks := wording.Summary(r)
		if r.Command != "" {
			asks = "$ " + asks
		}
		if thread.Worker != "" {
			asks = "on " + thread.Worker + ": " + asks
		}
		cells := []term.Cell{{Text: deskName(thread), Style: term.Bold}, {Text: asks, Style: mark.Style}, {Text: age, Style: term.Dim}}
		rows = append(rows, d.drawRow(r.ID, mark, cells, []int{nameWidth, d.width - marksWidth - nameWidth - len("  closed"), len("closed")}))
	}
	return rows
}

func (d *desk) drawThreads(room int) (rows []string) {
	list, window := d.list, &d.list.threads
	room--
	if at := list.indexOf(d.selected); at >= 0 {
		window.Reveal(at, room)
	}
	end := window.Clamp(len(list.rows), room)
	columns := listColumns(d.width, list.longestWorker)
	widths := []int{d.width - marksWidth}
	headings := []term.Cell{{Text: "THREAD " + window.Place(len(list.rows), room), Style: term.Dim}}
	for _, column := range columns {
		widths[0] -= column.width + 1
		widths = append(widths, column.width)
		headings = append(headings, term.Cell{Text: column.heading, Style: term.Dim})
	}
	rows = append(rows, d.drawRow("headings", term.Cell{Text: " "}, headings, widths))
	for _, row := range list.rows[window.Top:end] {
		cells := []term.Cell{row.titleCell()}
		for _, column := range columns {
			cells = append(cells, column.cell(row))
		}
		rows = append(rows, d.drawRow(row.ID, d.markOf(row), cells, widths))
	}
	if len(list.rows) == 0 && d.wasLive {
		words := "There are no threads yet. Press c to start one."
		if len(list.all) > 0 {
			words = "No thread passes the filter. Esc clears it."
		}
		rows = append(rows, term.Fit("   "+words, d.width))
	}
	return rows
}

func (d *desk) markOf(row *threadRow) term.Cell {
	switch draft := d.drafts[row.ID]; {
	case row.Unread:
		return term.Cell{Text: "•", Style: term.Cyan}
	case draft != nil && !draft.IsEmpty():
		return term.Cell{Text: "✎", Style: term.Yellow}
	}
	return term.Cell{Text: " "}
}

// drawRow makes its cells safe.
func (d *desk) drawRow(id string, mark term.Cell, cells []term.Cell, widths []int) string {
	var plain, painted []string
	for i, cell := range cells {
		text := screen.Cell(term.Line(cell.Text), widths[i])
		plain = append(plain, text)
		painted = append(painted, d.out.Paint(cell.Style, text))
	}
	if id == d.selected {
		return d.out.Paint(term.Reverse, "▸"+mark.Text+" "+strings.Join(plain, " "))
	}
	return " " + d.out.Paint(mark.Style, mark.Text) + " " + strings.Join(painted, " ")
}
