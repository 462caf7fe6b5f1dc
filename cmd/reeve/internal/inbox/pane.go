package inbox

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/reeve-runtime/reeve/cmd/reeve/internal/screen"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

// pane is a window on a timeline, and on the card that follows it.
type pane struct {
	order    feedOrder
	stopFeed context.CancelFunc
	page     feedPage
	history  int

	height    int
	top       int
	isBack    bool   // a person has scrolled back, and keeps that place
	lookingAt string // the unread run whose end is on the screen
}

func (p *pane) reset() {
	if p.stopFeed != nil {
		p.stopFeed()
	}
	*p = pane{}
}

func (p *pane) isAtEnd() bool { return p.page.thread != "" && p.page.err == nil && !p.isBack }

// feedPane starts a feed if another is needed. The rows of the last stay until it has some.
func (d *desk) feedPane() {
	p := &d.pane
	order := feedOrder{thread: d.thread.ID, width: d.width, history: max(p.history, firstHistory)}
	if order == p.order {
		return
	}
	if p.stopFeed != nil {
		p.stopFeed()
	}
	ctx, cancel := context.WithCancel(d.ctx)
	p.order = order
	p.stopFeed = cancel
	d.issue(func() tea.Msg {
		(&feed{feedOrder: order, daemon: d.daemon, out: d.out}).run(ctx, d.pages)
		return nil
	})
}

func (d *desk) awaitPage() {
	d.issue(func() tea.Msg {
		select {
		case page := <-d.pages:
			return sequel(func() {
				d.pane.take(page)
				d.awaitPage()
			})
		case <-d.ctx.Done():
			return nil
		}
	})
}

func (p *pane) take(page feedPage) {
	switch {
	case page.feedOrder != p.order:
		return
	case page.err != nil:
		p.page.err = page.err
		return
	case page.feedOrder == p.page.feedOrder:
		p.top -= page.dropped - p.page.dropped
	default: // it has been drawn afresh, and only its end is where it was
		p.top += len(page.rows) - len(p.page.rows)
	}
	p.page = page
}

// extent gives the rows of the timeline, and the top at which the pane has the card's start, or else its own end.
func (d *desk) extent() (timeline, home, lowest int) {
	timeline = len(d.pane.page.rows)
	if timeline > 0 && d.card != nil {
		timeline++ // an empty row parts the two
	}
	lowest = max(timeline+len(d.cardRows())-d.pane.height, 0)
	return timeline, min(timeline, lowest), lowest
}

func (d *desk) scroll(rows int) {
	p := &d.pane
	timeline, home, lowest := d.extent()
	top := min(max(p.top+rows, 0), lowest)
	if d.card != nil && rows > 0 && top-timeline > d.card.seen {
		// Keys that come faster than frames would pass rows that were never drawn.
		d.card.isHurried = true
		d.card.glance.Raise(glanceTime)
		return
	}
	p.top = top
	p.isBack = top < home
	if d.card != nil {
		d.card.offset = max(top-timeline, 0)
	}
	if top == 0 && rows < 0 && p.page.isPartial {
		p.history = deepHistory
	}
}

func (d *desk) drawPane(height int) (block screen.Block) {
	p := &d.pane
	if p.page.err != nil && d.view.Live() {
		block.Add(d.out.Paint(term.Red, term.Fit(term.Line("The timeline cannot be read: "+p.page.err.Error()), d.width)))
		height--
	}
	p.height = height
	card := d.cardRows()
	timeline, home, lowest := d.extent()
	if !p.isBack {
		p.top = home
		if d.card != nil {
			p.top += d.card.offset
		}
	}
	p.top = min(max(p.top, 0), lowest)
	end := p.top + height
	rows := p.page.rows
	block.Add(rows[min(p.top, len(rows)):min(end, len(rows))]...)
	if p.top <= len(rows) && len(rows) < min(timeline, end) {
		block.Add("")
	}
	from, to := max(p.top-timeline, 0), min(max(end-timeline, 0), len(card))
	block.Add(card[from:to]...)
	d.noteShown(from, to)
	if timeline+len(card) == 0 && p.isAtEnd() {
		block.Add(d.out.Paint(term.Dim, "   Nothing has been said yet."))
	}
	return block
}
