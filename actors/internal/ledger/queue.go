package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

// A prompt is written in the belief that those before it will be done. When one is not, the
// rest are held: they stay queued until a person resumes or stops them, and newer ones pass them.

func (n *node) isHeld() bool { return n.run.HeldBy != "" }

// next returns the queued run that is to start first, or nil.
func (t *thread) next() *node {
	for _, n := range t.queue {
		if !n.isHeld() {
			return n
		}
	}
	return nil
}

func (t *thread) hasHeld() bool { return slices.ContainsFunc(t.queue, (*node).isHeld) }

func (tx *tx) holdRun(n *node, cause record.Cause) {
	if !n.isHeld() {
		n.run.HeldBy = cause
		tx.touch(n.record)
	}
}

func (tx *tx) releaseRun(n *node) {
	if n.isHeld() {
		n.run.HeldBy = ""
		n.run.ResumesAt = time.Time{}
		tx.touch(n.record)
	}
}

// holdBehind is for a run that has just closed. Whoever stops one knows what is queued, so that goes on.
func (tx *tx) holdBehind(run *record.Run) {
	if run.Status == record.Completed || run.Status == record.Cancelled || run.Cause == record.CauseStopped {
		return
	}
	cause := run.Cause
	if run.Status == record.Failed && cause != record.CauseRateLimit {
		cause = record.CauseRunFailed
	}
	tx.unfinished = run
	for _, n := range tx.thread.queue {
		tx.holdRun(n, cause)
	}
}

// holdPersonsRuns spares those of the thread's task, which has nobody to resume them.
func (tx *tx) holdPersonsRuns(queued []*node, cause record.Cause) {
	for _, n := range queued {
		if n.run.Task == "" {
			tx.holdRun(n, cause)
		}
	}
}

// failTaskIfHeld ends the task that the thread works for, rather than have it wait for a person who may never look.
func (tx *tx) failTaskIfHeld() {
	t := tx.thread
	k := tx.thread.task
	run := tx.unfinished
	if k == nil || run == nil || !slices.ContainsFunc(t.queue, k.has) {
		return
	}
	why := cmp.Or(run.Error, string(run.Cause), "no reason was given")
	detail := fmt.Sprintf("the messages that were queued behind %s were not sent, since it did not complete: %s", run.ID, why)
	parent := tx.on(t.parent)
	parent.endWorkOf(k, record.CauseRunFailed, "")
	parent.closeTask(k, record.Outcome{Status: record.Failed, Cause: record.CauseRunFailed, Error: record.Cut(detail, maxText)})
}

func (t *thread) waitsForResume() bool {
	return t.hasHeld() || slices.ContainsFunc(t.owed, (*task).isStalled)
}

func (t *thread) canResume() bool { return t.waitsForResume() && t.mayWorkIgnoringWorker() == nil }

func (tx *tx) resume() error {
	t := tx.thread
	if err := t.mayWork(); err != nil && t.waitsForResume() {
		return err
	}
	for _, n := range t.queue {
		tx.releaseRun(n)
	}
	for _, k := range t.owed {
		if k.isStalled() {
			k.WakeError = ""
			tx.touch(&k.Task)
		}
	}
	return nil
}
