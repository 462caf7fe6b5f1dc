package inbox

import (
	"context"
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
)

// This file keeps the selection on one record, whatever happens to the rows around it.

// waiting is the requests that have a row: those that are pending, and one that has closed under the selection.
func (d *desk) waiting() []record.Request {
	if d.card == nil || !d.card.isClosed || d.selected != d.card.request.ID {
		return d.pending
	}
	at, _ := slices.BinarySearchFunc(d.pending, d.card.request, func(a, b record.Request) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return slices.Insert(slices.Clone(d.pending), at, d.card.request)
}

// position counts the requests' rows, and then the threads'. It is -1 if the selection has no row.
func (d *desk) position() int {
	waiting := d.waiting()
	if record.KindOf(d.selected) == record.KindRequest {
		return indexOfRequest(waiting, d.selected)
	}
	if at := d.list.indexOf(d.selected); at >= 0 {
		return len(waiting) + at
	}
	return -1
}

func indexOfRequest(requests []record.Request, id string) int {
	return slices.IndexFunc(requests, func(r record.Request) bool { return r.ID == id })
}

// idAt gives the row that is nearest to a position, or "" if there are none.
func (d *desk) idAt(position int) string {
	waiting := d.waiting()
	position = min(max(position, 0), len(waiting)+len(d.list.rows)-1)
	switch {
	case position < 0:
		return ""
	case position < len(waiting):
		return waiting[position].ID
	}
	return d.list.rows[position-len(waiting)].ID
}

// move is a person's choice of a row.
func (d *desk) move(position int) {
	d.choose(d.idAt(position))
	if d.shuffled.IsUp() {
		d.moved.Raise(settleTime)
	}
}

func (d *desk) choose(id string) {
	if id != d.selected {
		d.putCardAway()
		d.selected = id
		d.moved.Lower()
	}
}

// keepSelection moves it only once its row has gone, and never from under a line that is being typed.
func (d *desk) keepSelection() {
	if d.card != nil && d.card.isClosed && !d.cardLingers() {
		d.putCardAway()
	}
	if d.list == nil || !d.wasLive {
		return
	}
	isBusy := d.isOpen || d.focus == onDraft || d.focus == onAnswer
	if id := d.list.awaited; id != "" && d.list.indexOf(id) >= 0 {
		d.list.awaited = ""
		if !isBusy {
			d.choose(id)
		}
	}
	at := d.position()
	isRequest := record.KindOf(d.selected) == record.KindRequest
	next := d.idAt(d.list.lastPosition)
	switch {
	case at >= 0:
		d.list.lastPosition = at
		return
	case isBusy && d.thread.ID != "":
		d.selected = d.thread.ID
		return
	case isRequest && len(d.pending) > 0:
		next = d.pending[min(d.list.lastPosition, len(d.pending)-1)].ID
	case isRequest && d.list.indexOf(d.thread.ID) >= 0:
		next = d.thread.ID
	}
	d.choose(next)
	if d.thread.ID != "" && d.threadOf(next) != d.thread.ID {
		d.moved.Raise(settleTime)
		d.confirming = nil
	}
}

// threadOf takes a request that the view has lost for one of the thread that is shown.
func (d *desk) threadOf(id string) string {
	if r := d.view.Get(id); r != nil {
		return r.Head().ThreadID()
	}
	if record.KindOf(id) == record.KindRequest {
		return d.thread.ID
	}
	return id
}

// hasThread reports whether one is selected that a key can have been meant for.
func (d *desk) hasThread() bool {
	switch {
	case d.thread.ID == "":
		d.refuseKey("No thread is selected.")
	case d.focus == onList && d.moved.Blocks():
		d.refuseKey("The list has only just moved: look at it first.")
	default:
		return true
	}
	return false
}

// followSelection shows the selected thread, or that of the selected request.
func (d *desk) followSelection() {
	id := d.threadOf(d.selected)
	if id != d.thread.ID {
		d.thread = record.Thread{Header: record.Header{ID: id}}
		d.pane.reset()
	}
	if thread, isKnown := d.view.Get(id).(record.Thread); isKnown {
		d.thread = thread
	}
	if id != "" && d.view.Live() && d.width > 0 {
		d.feedPane()
	}
}

// markRead does that once the end of a thread has been in front of a person for a moment.
func (d *desk) markRead() {
	thread := d.thread
	isInView := d.view.Live() && d.pane.isAtEnd() && d.showsPane() && !d.isBlurred
	if !thread.Unread || !isInView || d.marked == thread.LastRun {
		d.pane.lookingAt = ""
		return
	}
	if d.pane.lookingAt != thread.LastRun.ID {
		d.pane.lookingAt = thread.LastRun.ID
		d.looking.Raise(settleTime)
	}
	if d.looking.IsUp() {
		return
	}
	d.marked = thread.LastRun
	d.call(func(ctx context.Context) sequel {
		_, _ = d.daemon.MarkRead(ctx, thread.ID, thread.LastRun.ID) // a token that only reads may not, and the mark then stays
		return func() {}
	})
}
