package ledger

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
)

// A result is owed from the commit that ends its task until the one that delivers or drops it.
// A wake only carries it: it is delivered once the provider has read that wake.

// endDelivery says what has become of an owed result, once and for all.
func (tx *tx) endDelivery(k *task, delivery record.Delivery, to string) {
	tx.thread.owed = without(tx.thread.owed, k)
	if s := tx.thread.session; s != nil {
		s.carried.remove(k.ID)
	}
	k.Delivery = delivery
	k.DeliveredTo = to
	k.WakeError = ""
	k.Actions = nil
	tx.touch(&k.Task)
}

// wakeDue reports whether a result is owed that is worth starting a provider for.
func (t *thread) wakeDue() bool {
	return t.Outside == "" && slices.ContainsFunc(t.owed, func(k *task) bool { return !k.isStalled() })
}

func (k *task) isStalled() bool { return k.WakeError != "" }

// wake makes the run that carries what is owed. It is never queued, so a Stop has nothing to chase.
func (tx *tx) wake() *node {
	t := tx.thread
	results := slices.Clone(t.owed[:min(len(t.owed), maxWakeResults)])
	n := tx.addRun(tx.newID(record.KindRun), record.OriginWake)
	n.run.Prompt = wakePrompt(results)
	if t.task != nil && slices.ContainsFunc(results, t.task.opened) {
		n.run.Task = t.task.ID
	}
	for _, k := range results {
		t.session.carried.put(k.ID, true)
	}
	return n
}

func (t *thread) carriedResults() []*task {
	return slices.DeleteFunc(slices.Clone(t.owed), func(k *task) bool { return t.session.carried.get(k.ID) == nil })
}

// deliverCarried is for a session whose provider has read the prompt of its turn.
func (tx *tx) deliverCarried(s *session) {
	for _, k := range tx.thread.carriedResults() {
		tx.endDelivery(k, record.Delivered, s.turn.ID)
	}
}

// releaseCarried is for a run that has just closed. What it carried and the provider never read waits for the next wake, unless it was stopped.
func (tx *tx) releaseCarried(n *node) {
	s := tx.thread.session
	if s == nil || s.turn != n || s.carried.len() == 0 {
		return
	}
	if n.Cause == record.CauseStopped {
		for _, k := range tx.thread.carriedResults() {
			tx.endDelivery(k, record.Dropped, "")
		}
	}
	s.carried.clear()
	if n.Status == record.Failed {
		tx.countFailure(n.Cause, n.run.Error)
	}
}

// collected delivers a result to the run that a tool has given it to, unless that is over and will never see it.
func (tx *tx) collected(reader *node, id string) {
	if reader.run != nil {
		tx.collect(id, reader.ID)
	}
}

func (tx *tx) collect(task, run string) {
	if k := tx.thread.taskNamed(task); k != nil && k.IsClosed() {
		tx.endDelivery(k, record.Delivered, run)
	}
}

// stallWake leaves results owed until the thread is resumed or has its next run, since no provider is to be started for them.
// Nobody is there to begin that run for a task, which fails instead.
func (tx *tx) stallWake(cause record.Cause, detail string) {
	t := tx.thread
	if t.Outside == record.OutsideAgent { // it is never woken, and can still ask for them
		return
	}
	for _, k := range slices.Clone(t.owed) {
		if t.task != nil && t.task.opened(k) {
			tx.endDelivery(k, record.Dropped, "")
			tx.noteSoFar(record.Failed, cause, detail)
		} else if !k.isStalled() {
			k.WakeError = record.Cut(string(cause)+": "+detail, maxText)
			tx.touch(&k.Task)
		}
	}
}
