package inbox

import (
	"fmt"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/screen"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

// This file lays the screen out. From the top it has a header, the list, a thread's facts, its pane, the line and a footer.

const (
	// On a smaller screen than this, too little of a request would be seen at once.
	minDeskWidth  = 30
	minDeskHeight = 10
	// roomyHeight is the least that has rows to spare.
	roomyHeight = 20
	// minTypingRoom is what a line keeps beside its label, in columns.
	minTypingRoom = 16
	minPaneRows   = 2
	minListRows   = 3
)

func (d *desk) isTooSmall() bool { return d.width < minDeskWidth || d.height < minDeskHeight }

func (d *desk) showsPane() bool { return !d.isTooSmall() && d.overlay == nil }

func (d *desk) draw() {
	d.frame = screen.Block{}
	if d.card != nil && !d.showsPane() {
		d.card.hide()
	}
	if d.isTooSmall() {
		d.frame.Add(term.Fit("Too small", d.width), term.Fit(fmt.Sprintf("It needs %d×%d", minDeskWidth, minDeskHeight), d.width))
		d.frame.Rows = d.frame.Rows[:min(d.height, len(d.frame.Rows))]
		return
	}
	d.frame.Add(d.drawHeader())
	warning := d.wrapped(term.Yellow, d.warning, d.height/5)
	end := d.height - max(len(warning), 1)
	if d.overlay != nil {
		d.frame.Join(d.overlay.draw(end - 1))
	} else {
		d.drawBody(end)
	}
	d.frame.Fill(end)
	d.frame.Add(warning...)
	if len(warning) == 0 {
		d.frame.Add(d.drawFooter())
	}
}

func (d *desk) drawBody(end int) {
	line, facts := d.drawLine(), d.drawFacts()
	spare := end - len(d.frame.Rows) - len(line.Rows) - len(facts) - minPaneRows
	if !d.isOpen && spare >= minListRows {
		d.frame.Add(d.drawList(min(d.height*5/12, spare))...)
	}
	d.frame.Add(facts...)
	end -= len(line.Rows)
	d.frame.Join(d.drawPane(max(end-len(d.frame.Rows), 1)))
	d.frame.Fill(end)
	d.frame.Join(line)
}

func (d *desk) drawHeader() string {
	var counts []string
	count := func(n int, style term.Style, word string) {
		if n > 0 {
			counts = append(counts, d.out.Paint(style, fmt.Sprint(n, " ", word)))
		}
	}
	count(len(d.pending), term.Yellow, "waiting")
	if d.list != nil {
		working, unread := 0, 0
		for _, row := range d.list.all {
			if row.Status == record.Working {
				working++
			}
			if row.Unread {
				unread++
			}
		}
		count(working, term.Cyan, "working")
		count(unread, term.Plain, "unread")
		counts = append(counts, d.out.Paint(term.Dim, phrase.Plural(len(d.list.all), "thread")))
		if !d.list.filter.IsEmpty() {
			counts = append(counts, d.out.Paint(term.Cyan, "/"+term.Line(d.list.filter.Text())))
		}
	} else {
		counts = append([]string{d.out.Paint(term.Dim, d.scope)}, counts...)
	}
	link := d.drawHints([]string{"? keys"}, d.width)
	switch {
	case !d.wasLive:
		counts = nil
		link = d.out.Paint(term.Dim, "connecting… ")
	case !d.view.Live():
		link = d.out.Paint(term.Red, "not live: reconnecting… ")
	}
	return screen.Spread(" "+d.out.Paint(term.Bold, "reeve")+"  "+strings.Join(counts, d.out.Paint(term.Dim, " · ")), link, d.width)
}

func (d *desk) windowTitle() string {
	if len(d.pending) > 0 {
		return fmt.Sprintf("(%d) reeve", len(d.pending))
	}
	return "reeve"
}

// drawLine has a row for a card's question even when no answer has been begun, so that beginning one hides nothing.
func (d *desk) drawLine() (block screen.Block) {
	maxRows := max(d.height/5, 1)
	prompt := func(style term.Style) string { return d.out.Paint(style, "›") + " " }
	switch {
	case d.confirming != nil:
		block.Add(d.wrapped(term.Bold, d.confirming.question, maxRows)...)
	case d.focus == onFilter:
		block.Join(d.list.filter.Draw(" "+d.out.Paint(term.Cyan, "/")+" ", d.width, 1))
	case d.focus == onDraft:
		if d.card != nil && d.card.isClosed && !d.card.isSent {
			block.Add(screen.Spread("  "+d.answerLabel(d.card), "", d.width))
		}
		if d.height >= roomyHeight {
			block.Add(d.rule(""))
		}
		block.Join(d.draft().Draw(prompt(term.Cyan), d.width, maxRows))
	case d.card != nil:
		label := "  " + d.answerLabel(d.card) + " "
		if term.Columns(label) > d.width-minTypingRoom {
			canvas := d.out.Canvas(d.width, 0)
			canvas.Linef("%s", strings.TrimSuffix(label, " "))
			rows := canvas.Rows()
			block.Add(rows[:min(len(rows), maxRows)]...)
			label = "  "
			maxRows = max(maxRows-len(block.Rows), 1)
		}
		if d.focus == onAnswer {
			block.Join(d.card.line().Draw(label+prompt(term.Yellow), d.width, maxRows))
		} else {
			block.Add(label)
		}
	}
	return block
}

// wrapped makes text safe, and gives its first rows.
func (d *desk) wrapped(style term.Style, text string, maxRows int) []string {
	canvas := d.out.Canvas(d.width, 0)
	canvas.Block(" ", style, term.Line(text))
	rows := canvas.Rows()
	return rows[:min(len(rows), maxRows)]
}

func (d *desk) drawFooter() string {
	aside := term.Cell{Style: term.Yellow}
	switch c := d.card; {
	case d.overlay != nil:
	case d.pane.isBack && c != nil && !c.isClosed:
		aside.Text = "↓ a request waits"
	case d.pane.isBack:
		_, _, lowest := d.extent()
		aside.Text = "↓ " + phrase.Plural(lowest-d.pane.top, "row")
	case c != nil && c.to < len(c.rows):
		if !c.isMoving() {
			aside.Text = "PgDn ↓ " + phrase.Plural(len(c.rows)-c.to, "more row")
		}
	case d.noticed.IsUp():
		aside = term.Cell{Text: term.Fit(term.Line(d.news), d.width*3/4), Style: term.Green}
	}
	right := d.out.Paint(aside.Style, aside.Text)
	return screen.Spread(d.drawHints(d.hints(), d.width-term.Columns(right)-2), right, d.width-1)
}
