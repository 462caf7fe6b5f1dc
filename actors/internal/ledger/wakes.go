package ledger

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
)

// A result is owed from the commit that ends its task until the one that delivers or drops it.

// deliver settles an owed result, once and for all.
func (tx *tx) deliver(k *task, delivery record.Delivery, to string) {
	tx.thread.owed = without(tx.thread.owed, k)
	k.Delivery, k.DeliveredTo, k.WakeError, k.Actions = delivery, to, "", nil
	tx.touch(&k.Task)
}

// wakeDue reports whether a result is owed that is worth starting a provider for.
func (t *thread) wakeDue() bool {
	return slices.ContainsFunc(t.owed, func(k *task) bool { return !k.isStalled() })
}

func (k *task) isStalled() bool { return k.WakeError != "" }

// wake makes the run that delivers what is owed. It is never queued, so a Stop has nothing to chase.
func (tx *tx) wake() *node {
	t := tx.thread
	results := slices.Clone(t.owed[:min(len(t.owed), maxWakeResults)])
	n := tx.addRun(tx.newID(record.KindRun), record.OriginWake)
	n.run.Prompt = wakePrompt(results)
	if t.task != nil && slices.ContainsFunc(results, t.task.opened) {
		n.run.Task = t.task.ID
	}
	for _, k := range results {
		tx.deliver(k, record.Delivered, n.ID)
	}
	return n
}

// collect delivers a result to the run that asked for it, unless that is over and would never see it.
func (tx *tx) collect(id string, caller record.Caller) {
	k, reader := tx.thread.taskNamed(id), tx.thread.nodes[caller.Run]
	if k != nil && k.IsClosed() && reader != nil && reader.Status == record.Running {
		tx.deliver(k, record.Delivered, reader.ID)
	}
}

// stallWake leaves results owed until the thread is resumed or has its next run, since no provider is to be started for them.
// Nobody is there to begin that run for a task, which fails instead.
func (tx *tx) stallWake(cause record.Cause, detail string) {
	t := tx.thread
	for _, k := range slices.Clone(t.owed) {
		if t.task != nil && t.task.opened(k) {
			tx.deliver(k, record.Dropped, "")
			tx.noteSoFar(record.Failed, cause, detail)
		} else if !k.isStalled() {
			k.WakeError = record.Cut(string(cause)+": "+detail, maxText)
			tx.touch(&k.Task)
		}
	}
}
