package inbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/card"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/delay"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/screen"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

// answer is what is being typed for a card, in the words of the dialog that run has.
type answer struct {
	lines      []screen.Editor // one for each field, or for the decision
	at         int
	wasOffered bool // its line has had the keys, or a draft has kept them
	isSent     bool
}

func (a *answer) line() *screen.Editor {
	for len(a.lines) <= a.at {
		a.lines = append(a.lines, screen.Editor{})
	}
	return &a.lines[a.at]
}

func (a *answer) typed() string {
	var texts []string
	for _, line := range a.lines {
		texts = append(texts, line.Text())
	}
	return strings.TrimSpace(strings.Join(texts, "\n"))
}

// offerAnswer gives the keys to a card that has settled, in a thread that fills the screen. A draft keeps them.
func (d *desk) offerAnswer() {
	c := d.card
	if c == nil || !d.isOpen || c.wasOffered || c.isClosed || c.isSent || !c.isOnScreen() || d.fresh.IsUp() || d.confirming != nil {
		return
	}
	c.wasOffered = true
	if d.draft().IsEmpty() {
		d.focus = onAnswer
	}
}

func (d *desk) leaveAnswer() {
	switch {
	case d.focus != onAnswer:
	case d.isOpen:
		d.focus = onDraft
	default:
		d.focus = onList
	}
}

// beginAnswer is for a key that was pressed at the list. It only begins the line.
func (d *desk) beginAnswer(key string) {
	c := d.card
	switch {
	case c == nil:
		d.refuseKey("No request is shown.")
		return
	case c.isClosed || c.isSent:
		c.linger.Blocks()
		d.refuseKey("That request has closed.")
		return
	case d.fresh.Blocks():
		d.refuseKey("That request has only just appeared: read it first.")
		return
	}
	d.focus = onAnswer
	d.pane.isBack = false
	isForm := len(card.Fields(c.request)) > 0
	isDigit := unicode.IsDigit(rune(key[0]))
	switch {
	case !card.IsBareAnswer(strings.TrimSpace(c.line().Text())): // what was typed before is not for one key to replace
	case isForm && key == "n":
		c.line().Set(card.DeclineWord)
	case !isForm || isDigit:
		c.line().Set(key)
	}
}

func (d *desk) pressAnswer(key tea.KeyPressMsg) {
	c := d.card
	c.linger.Blocks()
	switch name := key.String(); {
	case (name == "esc" || name == "tab") && c.isClosed:
		d.putCardAway()
	case name == "tab":
		d.focus = onDraft
	case name == "esc":
		if c.request.Kind.Approval() && card.IsBareAnswer(c.typed()) {
			c.answer = answer{wasOffered: true}
		}
		d.close()
	case name == "shift+tab":
		c.at = max(c.at-1, 0)
	case name == "enter":
		d.enterAnswer(c)
	case name == "space" && c.line().IsEmpty():
		d.scroll(screen.Scroll("pgdown", d.pane.height))
	default:
		d.edit(c.line(), key)
	}
}

func (d *desk) enterAnswer(c *shownCard) {
	switch {
	case c.isClosed:
		d.warn("That request has closed, so nothing was sent. Esc goes on.")
		return
	case !d.isLive():
		return
	case !c.isOnScreen():
		d.pane.isBack = false
		d.warn("Here is the request: read it first.")
		return
	case d.fresh.Blocks():
		d.warn("That request has only just appeared: read it first.")
		return
	}
	verdict, err := d.hear(c)
	if err == nil && verdict != nil {
		err = c.check(*verdict)
	}
	if err != nil {
		d.warn(err.Error())
	} else if verdict != nil {
		d.sendAnswer(c, *verdict)
	}
}

// hear gives a new dialog the lines so far. So they are all still there if it has to begin again.
func (d *desk) hear(c *shownCard) (verdict *record.Verdict, err error) {
	dialog := card.NewDialog(d.offered(c))
	count := dialog.FieldsLeft()
	c.line()
	for _, line := range c.lines[:c.at+1] {
		verdict, err = dialog.Hear(strings.TrimSpace(line.Text()))
		if verdict != nil || err != nil {
			break
		}
	}
	c.at = count - dialog.FieldsLeft()
	return verdict, err
}

func (c *shownCard) check(verdict record.Verdict) error {
	switch {
	case verdict.Message != "" && !slices.Contains(c.request.NoteWith, verdict.Decision):
		return fmt.Errorf("%s takes no note with this answer: cut it with Ctrl-U, and Ctrl-Y puts it back", c.request.Provider)
	case verdict.Decision == record.Deny || c.isWhollySeen:
		return nil
	case c.request.Truncated:
		return errors.New("it cannot be allowed until all of it has been fetched")
	}
	return fmt.Errorf("you have not seen all of it: PgDn shows the other %s", phrase.Plural(len(c.rows)-c.seen, "row"))
}

func (d *desk) sendAnswer(c *shownCard, verdict record.Verdict) {
	c.isSent = true
	d.leaveAnswer()
	d.fresh.Raise(settleTime)
	id := c.request.ID
	d.call(func(ctx context.Context) sequel {
		r, err := d.daemon.Answer(ctx, id, verdict)
		if err != nil {
			return func() { d.takeAnswerBack(c, err) }
		}
		how := delay.AnswerWords(ctx, d.daemon, r)
		return func() {
			c.lines = nil
			d.tell(how + " · " + wording.Summary(r))
		}
	})
}

func (d *desk) takeAnswerBack(c *shownCard, err error) {
	c.isSent = false
	c.wasOffered = false
	why := err.Error()
	if problem, _ := errors.AsType[*record.Problem](err); problem != nil && problem.Request != nil {
		why = "Your answer came too late. It was " + closingWords(*problem.Request) + "."
	}
	if c.isClosed && c != d.card {
		d.keepAsDraft(c)
	}
	d.warn(why)
}

// keepAsDraft saves what was written for a request that has closed without it.
func (d *desk) keepAsDraft(c *shownCard) {
	text := c.typed()
	if c.isSent || card.IsBareAnswer(text) {
		return
	}
	c.lines = nil
	thread := c.request.Thread
	if d.isWithin(thread) {
		thread = d.thread.ID
	}
	draft := d.draftOf(thread)
	draft.Set(strings.TrimSpace(draft.Text() + "\n" + text))
	d.warn("What you typed for a request that has closed is kept, as its thread's draft.")
}

// answerLabel is what stands before the line of a card.
func (d *desk) answerLabel(c *shownCard) string {
	switch {
	case c.isSent:
		return d.out.Paint(term.Dim, "Answering…")
	case c.isClosed:
		return d.out.Paint(term.Yellow, "Closed · "+c.closing)
	case !d.view.Live():
		return d.out.Paint(term.Dim, "It cannot be answered until the daemon is back.")
	case c.request.Truncated && c.fetchError != nil:
		return d.out.Paint(term.Red, term.Line("The rest of it cannot be fetched: "+c.fetchError.Error()))
	case c.request.Truncated:
		return d.out.Paint(term.Dim, "Fetching the rest of it…")
	}
	dialog := card.NewDialog(d.offered(c))
	dialog.Skip(c.at)
	return dialog.Label(d.out)
}
