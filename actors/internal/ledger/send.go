package ledger

import (
	"cmp"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// This file takes a prompt: as a run in the queue, or as a message for the running turn.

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
	tx.addAttachments(n.run, send.Attachments)
	tx.markRead("")
	return command.Reply{ID: n.ID, Created: true}, nil
}

// addAttachments leaves the contents to the store, from which they are read as the prompt is sent.
func (tx *tx) addAttachments(run *record.Run, files []record.File) {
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

// mayWork says why the thread's agent can be given no work at all, or gives nil.
func (t *thread) mayWork() error { return cmp.Or(t.mayWorkIgnoringWorker(), t.removedError()) }

// mayWorkIgnoringWorker is the part of mayWork that the thread's actions show. They are stored, and so would outlast the removal of a worker that is added again.
func (t *thread) mayWorkIgnoringWorker() error {
	if t.Outside != "" {
		return t.outsideError()
	}
	return t.mayDelegate()
}

// mayDelegate says why the thread can delegate no work, or gives nil.
func (t *thread) mayDelegate() error {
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
	if err := t.mayWork(); err != nil || len(t.queue) < maxQueue {
		return err
	}
	return record.LimitReached.Errorf("thread %s already has %d queued runs", t.Handle(), maxQueue)
}

func (t *thread) canSteer() bool {
	return t.hasRunningTurn() && t.session.Can.Steer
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

// steer keeps the message as an open item until the provider has taken it.
func (tx *tx) steer(run *node, text string) {
	id := tx.newID(record.KindItem)
	i := tx.openItem(run, id, journal.Ref{Name: id, Steer: text}, record.ItemSteer)
	tx.appendText(i, text)
	tx.tell(provider.Steer{Run: run.ID, Item: id, Text: text})
}
