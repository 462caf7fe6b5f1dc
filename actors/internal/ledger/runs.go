package ledger

import (
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// maxDefaultTitle is how much of its first prompt names a thread that was given no title.
const maxDefaultTitle = 80

// stoppable is shared by many records, and so is never changed in place.
var stoppable = []record.Action{record.ActionStop}

func (tx *tx) send(send record.Send) (record.Reply, error) {
	t := tx.thread
	switch {
	case strings.TrimSpace(send.Prompt) == "":
		return record.Reply{}, record.Invalid.Errorf("the prompt is empty")
	case send.TimeoutSeconds < 0 || send.TimeoutSeconds > maxTimeout:
		return record.Reply{}, record.Invalid.Errorf("timeout_seconds must be between 1 and %d", maxTimeout)
	case send.Steer && t.canSteer():
		tx.steer(t.session.turn, send.Prompt)
		return record.Reply{ID: t.session.turn.ID}, nil
	case t.canQueue():
		return record.Reply{ID: tx.enqueue(send).ID, Created: true}, nil
	case t.Archived:
		return record.Reply{}, t.archivedError()
	}
	return record.Reply{}, record.LimitReached.Errorf("thread %s already has %d queued runs", t.ID, maxQueue)
}

func (t *thread) canQueue() bool { return !t.Archived && len(t.queue) < maxQueue }

func (t *thread) canSteer() bool {
	s := t.openSession()
	return s != nil && s.can.Steer && s.turn != nil && !s.turn.IsClosed()
}

func (tx *tx) enqueue(send record.Send) *node {
	t := tx.thread
	n := tx.addRun(tx.newID(record.KindRun), record.OriginUser)
	n.run.Prompt, n.run.TimeoutSeconds = send.Prompt, send.TimeoutSeconds
	t.queue = append(t.queue, n)
	if t.Title == "" {
		line, _, _ := strings.Cut(strings.TrimSpace(send.Prompt), "\n")
		t.Title = strings.TrimSpace(record.Cut(line, maxDefaultTitle))
		tx.touch(&t.Thread)
	}
	return n
}

func (tx *tx) addRun(id string, origin record.Origin) *node {
	n := newRun(&record.Run{Header: tx.header(id, record.Queued), Origin: origin, Actions: stoppable})
	tx.thread.nodes[id] = n
	tx.touch(n.record)
	return n
}

// steer keeps the message as an open item until the provider has taken it.
func (tx *tx) steer(run *node, text string) {
	id := tx.newID(record.KindItem)
	i := tx.openItem(run, id, id, record.ItemSteer)
	i.steer = text
	tx.appendText(i, text)
	tx.tell(provider.Steer{Run: run.ID, Item: id, Text: text})
}

// advance starts what is due on the thread.
func (tx *tx) advance() {
	t := tx.thread
	if s := t.openSession(); s != nil && s.Status == record.Ready && !tx.resting {
		outdated := s.model != t.Model || t.Mode.Narrower(s.widest)
		switch {
		case outdated && !s.inUse():
			tx.endSession(record.CauseReplaced, "")
		case !outdated && s.turn == nil && len(t.queue) > 0:
			next := t.queue[0]
			t.queue = slices.Delete(t.queue, 0, 1)
			tx.start(next)
			tx.tell(provider.Prompt{Run: next.ID, Text: next.run.Prompt})
		}
	}
	tx.slots.want(t, t.session == nil && len(t.queue) > 0 && !tx.resting)
}

// start makes a run the session's turn.
func (tx *tx) start(n *node) {
	t, s := tx.thread, tx.thread.session
	n.Status, n.run.Session, n.run.StartedAt = record.Running, s.ID, tx.now
	s.adopt(n)
	s.turn = n
	tx.touch(n.record)
	tx.mail(s.ID, Spawn{
		Kind: record.KindRun, Node: n.ID, Thread: t.ID, Speaker: n.speaker,
		Timeout: time.Duration(n.run.TimeoutSeconds) * time.Second,
	})
}

// turnStarted records a turn that the provider began by itself. If one of ours
// is already on its way to the provider, the two are one run.
func (tx *tx) turnStarted(s *session, id string, started provider.TurnStarted) {
	switch {
	case s.turn != nil:
		s.folded[id] = s.turn.ID
	case s.Status == record.Ready:
		n := tx.addRun(id, record.OriginProvider)
		tx.start(n)
		if started.Provoked {
			tx.end(n, record.CauseStopped, "")
		}
	}
}

func (tx *tx) turnEnded(s *session, id string, ended provider.TurnEnded) {
	n := s.turn
	if n != nil && s.folded[id] == n.ID && !n.IsClosed() {
		tx.foldedTurnEnded(s, id, ended)
	}
	if n == nil || n.ID != id {
		return
	}
	s.turn, tx.thread.strikes = nil, 0
	if n.IsClosed() {
		s.Status = record.Ready
		tx.touch(s.record)
		return
	}
	for _, i := range n.items {
		if i.Kind == record.ItemSteer {
			i.Title = "too late for this turn; queued as " + tx.enqueue(record.Send{Prompt: i.steer}).ID
		}
	}
	tx.finishAsReported(n, ended.Status, ended.Error)
}

// foldedTurnEnded is for a turn of the provider's that was over before our prompt
// got there. All that the run has asked so far is that turn's, and ends with it.
func (tx *tx) foldedTurnEnded(s *session, id string, ended provider.TurnEnded) {
	for len(s.turn.requests) > 0 {
		tx.withdraw(s.turn.requests[0], record.CauseTurnEnded)
	}
	delete(s.folded, id)
	if ended.Status == record.Interrupted {
		s.stopped[provider.Speaker{Run: id}] = &fence{node: s.ID, cause: record.CauseTurnEnded}
	}
}

// finishAsReported finishes a run or subagent as its provider says it ended.
func (tx *tx) finishAsReported(n *node, status record.Status, detail string) {
	o := outcome{status: status, error: detail}
	if status == record.Interrupted {
		o.cause = record.CauseTurnEnded
		// Some providers would still act on an allow for a cancelled turn.
		tx.fence(n, o.cause)
	}
	tx.finish(n, o)
}

func (o Overdue) apply(tx *tx) {
	if n := tx.thread.nodes[o.Run]; n != nil && !n.IsClosed() {
		tx.end(n, record.CauseTimeout, "")
	}
}
