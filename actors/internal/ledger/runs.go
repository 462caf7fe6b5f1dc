package ledger

import (
	"fmt"
	"strings"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// This file starts a run as its session's turn, and closes it when the provider ends that.

// stoppable is shared by many records, and so is never changed in place.
var stoppable = []record.Action{record.ActionStop}

func (tx *tx) addRun(id string, origin record.Origin) *node {
	n := newRun(&record.Run{Header: tx.header(id, record.Queued), Origin: origin, Actions: stoppable})
	tx.thread.nodes[id] = n
	tx.touch(n.record)
	return n
}

// advance starts what is due on the thread.
func (tx *tx) advance() {
	if s := tx.thread.openSession(); s != nil && !tx.paused {
		tx.advanceIn(s)
	}
}

func (tx *tx) advanceIn(s *session) {
	t := tx.thread
	mode := tx.thread.mode()
	if s.Widest.Narrower(mode) {
		s.Widest = mode
	}
	if mode == record.ModeReadOnly {
		s.grants.clear()
	}
	// An unfit session is given no prompt. A stale one is, for as long as it cannot be replaced.
	unfit := s.Model != t.Model || s.Effort != t.Effort || mode != s.Widest || t.isMisconfined(s)
	replaceable := s.Can.Resume && !s.inUse()
	switch {
	case s.isPreparing() && !t.hasDue():
		tx.endSession(record.CauseIdle, "") // it was asking, or setting up, for a run that has been stopped
	case s.Status != record.Ready || s.session.Detached || t.machine.isAway():
	case t.machine.Draining && t.task == nil && !s.inUse():
		tx.endSession(record.CauseIdle, "")
	case unfit && !s.inUse():
		tx.endSession(record.CauseReplaced, "")
	case unfit && s.turn == nil && t.hasDue() && !s.Explained:
		s.Explained = true
		tx.notice(s.ID, "The next prompt needs a new process, since the mode, the model or the effort has changed. "+
			"It waits for this one's subagents and background jobs: stop them to go on at once.")
	case unfit || s.turn != nil || !t.hasDue() || (tx.draining || t.machine.Draining) && t.task == nil:
	case replaceable && (s.Stale || s.hasManyFences()):
		tx.endSession(record.CauseReplaced, "")
	case replaceable && !tx.surveyed:
		tx.survey(s)
	case len(t.owed) > 0:
		tx.prompt(tx.wake())
	default:
		next := t.next()
		t.queue = without(t.queue, next)
		tx.prompt(next)
	}
}

func (tx *tx) prompt(n *node) {
	tx.thread.session.Output = 0
	tx.start(n)
	if n.run.Origin == record.OriginUser {
		tx.cancelRetry(record.CauseReplaced)
	}
	prompt := provider.Prompt{
		Run: n.ID, Text: n.run.Prompt, IsCut: n.run.PromptTruncated, Literal: n.run.Origin != record.OriginUser, Compact: n.run.Origin == record.OriginCompact,
	}
	for _, attachment := range n.run.Attachments {
		prompt.Attachments = append(prompt.Attachments, record.File{Attachment: attachment})
	}
	prompt = tx.withPreface(prompt)
	mustBeRead := n.run.Origin == record.OriginWake || tx.thread.session.Prefaced != ""
	tx.post(journal.Outgoing{Command: link.Command{Command: prompt, UntilRead: mustBeRead}})
}

// start makes a run the session's turn.
func (tx *tx) start(n *node) {
	s := tx.thread.session
	n.Status = record.Running
	n.run.Session = s.ID
	n.run.StartedAt = tx.now
	s.addChild(n)
	s.turn = n
	s.sharedWith = nil
	tx.noteSharing(s)
	tx.touch(n.record)
	tx.setConversation(s.Conversation)
	tx.spawnUnderOwner(n)
}

// turnStarted records a turn that the provider began by itself. If one of ours
// is already on its way to the provider, the two are one run.
func (tx *tx) turnStarted(s *session, id string, started provider.TurnStarted) {
	switch {
	case s.turn != nil:
		s.folded.put(id, s.turn.ID)
	case s.Status == record.Ready:
		n := tx.addRun(id, record.OriginProvider)
		tx.start(n)
		if started.Provoked {
			tx.end(n, record.CauseStopped, "")
		} else {
			n.run.Task = tx.thread.taskID()
		}
	}
}

func (tx *tx) turnEnded(s *session, id string, ended provider.TurnEnded) {
	n := s.turn
	if n != nil && id != n.ID && s.runOf(id) == n.ID && !n.IsClosed() {
		tx.foldedTurnEnded(s, id, ended)
	}
	if n == nil || n.ID != id {
		return
	}
	tx.deliverCarried(s)
	tx.prefaceWritten(s)
	if ended.Position != "" && len(ended.Position) <= maxTitle {
		n.run.Conversation = s.Conversation
		n.run.Position = ended.Position
		tx.touch(n.record)
	}
	s.turn = nil
	s.TurnEnded = tx.now
	s.quietSince = tx.awake
	tx.thread.failures = 0
	// What mends a failure, such as a new login or setting, is often read only as a process starts.
	s.Stale = s.Stale || ended.Status == record.Failed
	if n.IsClosed() {
		s.Status = record.Ready
		tx.touch(s.record)
		return
	}
	for _, i := range n.items {
		if i.Kind == record.ItemSteer {
			queued := tx.enqueue(record.OriginUser, i.ref.Steer)
			i.Title = "too late for this turn; queued as " + queued.ID
		}
	}
	if ended.Status == record.Failed && ended.RateLimited {
		tx.finish(n, record.Outcome{Status: record.Failed, Cause: record.CauseRateLimit, Error: ended.Error})
		// One that has reset since the run began may only have been heard of late. It gets one retry, and so none without end.
		resets := tx.thread.RateLimit.ResetsAt
		if resets.After(tx.now) || n.run.Origin != record.OriginRetry && resets.After(n.run.StartedAt) {
			tx.planRetry()
		}
		return
	}
	if ended.Status == record.Completed {
		tx.noteUnpriced(s, n.run)
	}
	tx.finishAsReported(n, ended.Status, ended.Error)
}

// foldedTurnEnded is for a turn of the provider's that was over before our prompt
// got there. All that the run has asked so far is that turn's, and ends with it.
func (tx *tx) foldedTurnEnded(s *session, id string, ended provider.TurnEnded) {
	for len(s.turn.requests) > 0 {
		tx.withdraw(s.turn.requests[0], record.CauseTurnEnded)
	}
	s.folded.remove(id)
	if ended.Status == record.Interrupted {
		s.fences.put(provider.Speaker{Run: id}, journal.Fence{Node: s.ID, Cause: record.CauseTurnEnded})
	}
}

// finishAsReported finishes a run or subagent as its provider says it ended.
func (tx *tx) finishAsReported(n *node, status record.Status, detail string) {
	o := record.Outcome{Status: status, Error: detail}
	if status == record.Interrupted {
		o.Cause = record.CauseTurnEnded
		// Some providers would still act on an allow for a cancelled turn.
		tx.fence(n, o.Cause, false)
	}
	tx.finish(n, o)
}

func (tx *tx) fellBack(owner *node, to provider.FellBack) {
	model := record.Cut(to.Model, maxName)
	if owner.run != nil {
		owner.run.FallbackModel = model
		tx.touch(owner.record)
	}
	text := fmt.Sprintf("%s has fallen back to the model %s. %s", tx.thread.Provider, model, record.Cut(to.Reason, maxText))
	tx.notice(owner.ID, strings.TrimSpace(text))
}
