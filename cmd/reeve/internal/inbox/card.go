package inbox

import (
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/card"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/screen"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

// This file chooses the request that is shown, and keeps track of how much of it a person has seen.

const (
	// glanceTime is how long rows have to stand still to be sure of a frame.
	glanceTime = 25 * time.Millisecond
	// lingerTime is how long a card that was closed elsewhere stays, and takes the keys that were meant for it.
	lingerTime = 2 * time.Second
)

type shownCard struct {
	request  record.Request // whole, once that has been fetched
	streamed record.Ask
	isClosed bool
	closing  string // how, safe to print

	isFetching bool
	fetchAgain screen.Guard
	fetchError error

	rows         []string
	width        int // of rows, or 0 if they are to be drawn afresh
	offset       int // of the first that is on the screen
	from, to     int // those that are
	seen         int // how many have been, from the top and with no gap
	isWhollySeen bool
	isHurried    bool // a key has tried to pass rows that had not been
	glance       screen.Guard
	linger       screen.Guard

	answer
}

// candidates are the requests from the thread and from beneath it. Those that hold an agent up come first.
func (d *desk) candidates() []record.Request {
	var blocking, others []record.Request
	for _, r := range d.pending {
		switch {
		case !d.isWithin(r.Thread):
		case r.Blocking:
			blocking = append(blocking, r)
		default:
			others = append(others, r)
		}
	}
	return append(blocking, others...)
}

func (d *desk) isWithin(id string) bool {
	for id != "" && id != d.thread.ID {
		thread, _ := d.view.Get(id).(record.Thread)
		id = thread.Parent
	}
	return id != ""
}

// chooseCard never replaces one: a request that arrives waits its turn.
func (d *desk) chooseCard() {
	if d.card == nil {
		if at := indexOfRequest(d.pending, d.selected); at >= 0 {
			d.showCard(d.pending[at])
		} else if candidates := d.candidates(); len(candidates) > 0 {
			d.showCard(candidates[0])
		}
	}
	if c := d.card; c != nil && c.request.Truncated && !c.isClosed && !c.isFetching && !c.fetchAgain.IsUp() && d.view.Live() {
		d.fetchCard(c)
	}
}

func (d *desk) nextCard() {
	candidates := d.candidates()
	if d.card == nil || len(candidates) < 2 {
		d.warn("No other request is waiting here.")
		return
	}
	next := candidates[(indexOfRequest(candidates, d.card.request.ID)+1)%len(candidates)]
	d.putCardAway()
	d.showCard(next)
}

func (d *desk) showCard(r record.Request) {
	d.card = d.cards[r.ID]
	delete(d.cards, r.ID)
	if d.card == nil {
		d.card = &shownCard{request: r, streamed: r.Ask}
	}
	d.fresh.Raise(settleTime)
}

func (d *desk) putCardAway() {
	c := d.card
	if c == nil {
		return
	}
	d.card = nil
	d.leaveAnswer()
	c.hide()
	c.offset = 0
	c.wasOffered = false
	switch {
	case c.isClosed:
		d.fresh.Raise(settleTime)
		d.keepAsDraft(c)
	case c.typed() != "" || c.isSent:
		d.cards[c.request.ID] = c
	}
}

func (d *desk) cardLingers() bool {
	c := d.card
	return !c.isSent && (c.linger.IsUp() || d.focus == onAnswer && c.typed() != "")
}

// trackCards follows each event, so that a request which opens and closes within one batch is not missed.
func (d *desk) trackCards(event record.Event) {
	if event.Type == record.EventLive && d.card != nil {
		d.fresh.Raise(settleTime)
	}
	if d.card != nil {
		d.trackCard(d.card)
	}
	for id, c := range d.cards {
		d.trackCard(c)
		if c.isClosed {
			delete(d.cards, id)
			d.keepAsDraft(c)
		}
	}
}

func (d *desk) trackCard(c *shownCard) {
	r, isKnown := d.view.Get(c.request.ID).(record.Request)
	switch {
	case c.isClosed:
	case !isKnown: // it closed while the link was lost, or was deleted
		c.close("it has gone")
		d.fetchClosing(c)
	case r.IsClosed():
		c.close(closingWords(r))
	case !reflect.DeepEqual(r.Ask, c.streamed):
		c.streamed = r.Ask
		c.replace(r)
	}
}

func closingWords(r record.Request) string {
	if r.AnsweredWith != "" {
		return wording.Ending(r) + ", with the token " + term.Line(r.AnsweredWith)
	}
	return wording.Ending(r)
}

func (c *shownCard) close(how string) {
	c.isClosed = true
	c.closing = how
	c.linger.Raise(lingerTime)
}

// replace makes it a card that nobody has seen.
func (c *shownCard) replace(r record.Request) {
	c.request = r
	c.width = 0
	c.isWhollySeen = false
}

func (d *desk) fetchCard(c *shownCard) {
	c.isFetching = true
	id := c.request.ID
	d.call(func(ctx context.Context) sequel {
		whole, err := lookup.Request(ctx, d.daemon, id)
		return func() {
			c.isFetching = false
			c.fetchError = err
			c.fetchAgain.Raise(feedRetry)
			if err == nil && !whole.IsClosed() {
				c.replace(whole)
			}
		}
	})
}

func (d *desk) fetchClosing(c *shownCard) {
	id := c.request.ID
	d.call(func(ctx context.Context) sequel {
		r, err := lookup.Request(ctx, d.daemon, id)
		return func() {
			if err == nil && r.IsClosed() {
				c.closing = closingWords(r)
			}
		}
	})
}

// offered is the request as this token can answer it.
func (d *desk) offered(c *shownCard) record.Request {
	r := c.request
	if !d.mayAddRules {
		r.Proposed = nil
	}
	return r
}

func (d *desk) cardRows() []string {
	c := d.card
	if c == nil {
		return nil
	}
	if c.width != d.width {
		canvas := d.out.Canvas(d.width, 0)
		card.ShowBody(canvas.Console, d.offered(c), &d.view)
		c.rows = canvas.Rows()
		c.width = d.width
		// These are other rows, so the count begins again.
		c.hide()
		c.offset = 0
		c.seen = 0
		if c.isWhollySeen {
			c.seen = len(c.rows)
		}
	}
	return slices.Clip(c.rows)
}

func (c *shownCard) hide() {
	c.from = 0
	c.to = 0
}

func (c *shownCard) isOnScreen() bool { return c.to > c.from }

func (c *shownCard) isMoving() bool { return c.isHurried || c.glance.IsUp() }

// noteLull follows whatever is no key. On a busy machine a whole glance can pass between two keys of one burst,
// so hurried rows get another, during which the next key would come first.
func (c *shownCard) noteLull() {
	if c.isHurried && !c.glance.IsUp() {
		c.isHurried = false
		c.glance.Raise(glanceTime)
	}
}

// noteShown is told which of the card's rows are being drawn.
func (d *desk) noteShown(from, to int) {
	c := d.card
	if c == nil {
		return
	}
	if !c.isOnScreen() && to > from {
		d.fresh.Raise(settleTime)
	}
	if from != c.from || to != c.to {
		c.from = from
		c.to = to
		c.glance.Raise(glanceTime)
	}
	if !c.isMoving() && from <= c.seen {
		c.seen = max(c.seen, to)
		c.isWhollySeen = c.seen == len(c.rows) && !c.request.Truncated
	}
}
