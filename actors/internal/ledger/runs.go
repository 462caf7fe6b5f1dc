package ledger

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// stoppable is shared by many records, and so is never changed in place.
var stoppable = []record.Action{record.ActionStop}

func (tx *tx) send(send record.Send) (command.Reply, error) {
	t := tx.thread
	if err := cmp.Or(checkFilled("prompt", send.Prompt), checkTimeout(send.TimeoutSeconds)); err != nil {
		return command.Reply{}, err
	}
	if send.Steer && t.canSteer() && len(send.Attachments) == 0 && t.session.turn.steering()+len(send.Prompt) <= maxSteering {
		tx.markRead("")
		tx.steer(t.session.turn, send.Prompt)
		return command.Reply{ID: t.session.turn.ID}, nil
	}
	if err := t.mayQueue(); err != nil {
		return command.Reply{}, err
	}
	n := tx.enqueue(record.OriginUser, send.Prompt)
	n.run.TimeoutSeconds = send.TimeoutSeconds
	tx.attach(n.run, send.Attachments)
	tx.markRead("")
	return command.Reply{ID: n.ID, Created: true}, nil
}

// attach leaves the contents to the store, from which they are read as the prompt is sent.
func (tx *tx) attach(run *record.Run, files []record.File) {
	if len(files) == 0 {
		return
	}
	attached := journal.Attached{Thread: run.Thread, Run: run.ID}
	for _, file := range files {
		run.Attachments = append(run.Attachments, file.Attachment)
		attached.Contents = append(attached.Contents, file.Data)
	}
	tx.commit.Attached = append(tx.commit.Attached, attached)
}

func (tx *tx) compact(c record.Compact) (command.Reply, error) {
	t := tx.thread
	if err := cmp.Or(record.CheckText("instructions", c.Instructions), t.mayQueue()); err != nil {
		return command.Reply{}, err
	}
	if t.Conversation == "" {
		return command.Reply{}, record.Invalid.Errorf("thread %s has no conversation yet, so there is nothing to compact", t.Handle())
	}
	return command.Reply{ID: tx.enqueue(record.OriginCompact, c.Instructions).ID, Created: true}, nil
}

func checkFilled(field, text string) error {
	if strings.TrimSpace(text) == "" {
		return record.Invalid.Errorf("the %s is empty", field)
	}
	return record.CheckText(field, text)
}

func checkTimeout(seconds int) error {
	if seconds < 0 || seconds > maxTimeout {
		return record.Invalid.Errorf("timeout_seconds must be between 1 and %d", maxTimeout)
	}
	return nil
}

// bar says why the thread's agent can be given no work at all, or gives nil.
func (t *thread) bar() error { return cmp.Or(t.ownBar(), t.removedError()) }

// ownBar is the part that its actions show. They are stored, and so would outlast the removal of a worker that is added again.
func (t *thread) ownBar() error {
	if t.Outside != "" {
		return t.outsideError()
	}
	return t.barToTasks()
}

// barToTasks says why the thread can delegate no work, or gives nil.
func (t *thread) barToTasks() error {
	switch {
	case t.Worktree.Removed:
		return t.prunedError()
	case t.Archived:
		return t.archivedError()
	case t.Outside == record.OutsideTerminal:
		return t.outsideError()
	case t.family.isOverBudget():
		return record.LimitReached.Errorf("%s", t.family.describeBudget())
	}
	return nil
}

func (t *thread) mayQueue() error {
	if err := t.bar(); err != nil || len(t.queue) < maxQueue {
		return err
	}
	return record.LimitReached.Errorf("thread %s already has %d queued runs", t.Handle(), maxQueue)
}

func (t *thread) canSteer() bool {
	s := t.openSession()
	return s != nil && s.Can.Steer && s.turn != nil && !s.turn.IsClosed()
}

// steering is the size of the messages that a run has yet to take.
func (n *node) steering() (size int) {
	for _, i := range n.items {
		size += len(i.ref.Steer)
	}
	return size
}

// enqueue adds a run to the queue. All but a person's are for the thread's task, if it has one.
func (tx *tx) enqueue(origin record.Origin, prompt string) *node {
	t := tx.thread
	n := tx.addRun(tx.newID(record.KindRun), origin)
	n.run.Prompt = prompt
	if origin == record.OriginTask || origin == record.OriginAnswer {
		n.run.Task = t.taskID()
	}
	t.queue = append(t.queue, n)
	if t.Title == "" {
		t.Title = record.TitleFrom(prompt)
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
	i := tx.openItem(run, id, journal.Ref{Name: id, Steer: text}, record.ItemSteer)
	tx.appendText(i, text)
	tx.tell(provider.Steer{Run: run.ID, Item: id, Text: text})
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
			i.Title = "too late for this turn; queued as " + tx.enqueue(record.OriginUser, i.ref.Steer).ID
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
