package ledger

import (
	"cmp"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// There are two ways for a node to close, and this file is both of them. A task, whose
// work lies in another thread, closes by having these done there.

// finish closes a node whose own work is over. Its descendants go on, and it
// stays, actor and all, until the last of them is over too.
func (tx *tx) finish(n *node, o record.Outcome) {
	tx.close(n, o)
	tx.prune(n)
}

// end closes a node and its whole subtree. A node that has finished keeps its outcome.
func (tx *tx) end(n *node, cause record.Cause, detail string) {
	switch {
	case n.Status == record.Queued:
		tx.thread.queue = without(tx.thread.queue, n)
		tx.releaseRun(n)
	case n.owner != nil:
		n.owner.children = without(n.owner.children, n)
	}
	tx.endSubtree(n, cause, detail)
	if n.owner != nil {
		tx.prune(n.owner)
	}
}

func (tx *tx) endSubtree(n *node, cause record.Cause, detail string) {
	wasOpen := !n.IsClosed()
	if wasOpen {
		// The provider hears the interrupt first: to some, a cancelled request
		// alone is a denial, after which the turn goes on.
		tx.tellToStop(n)
		tx.close(n, record.Outcome{Status: statusAfter(n, cause), Cause: cause, Error: detail})
	}
	children := n.children
	n.children = nil
	if n.run != nil || n.subagent != nil {
		tx.fence(n, cause, wasOpen && n.subagent != nil)
		tx.retire(n)
	}
	for _, child := range children {
		tx.endSubtree(child, cause, detail)
	}
}

func statusAfter(n *node, cause record.Cause) record.Status {
	switch status := cutShortBy(cause); {
	case n.run == nil && n.subagent == nil:
		return record.Closed
	case n.Status == record.Queued && status != record.Failed:
		return record.Cancelled
	case n.Status == record.Queued && cause == record.CauseWorkerLost && n.run.Origin == record.OriginRetry: // it is called off, and was never tried
		return record.Cancelled
	default:
		return status
	}
}

// cutShortBy is the status of work that a cause has ended.
func cutShortBy(cause record.Cause) record.Status {
	switch cause {
	case record.CauseProviderExited, record.CauseStartFailed, record.CauseActorFailed, record.CauseResourceLimit, record.CauseWorkerLost:
		return record.Failed
	default:
		return record.Interrupted
	}
}

// tellToStop tells the provider to stop an open node. Providers do not cascade, so each is told.
func (tx *tx) tellToStop(n *node) {
	s := tx.thread.session
	switch {
	case n.owner == nil:
	case n.run != nil:
		tx.tell(provider.Interrupt{Run: n.ID})
		if s.Status == record.Ready {
			s.Status = record.Interrupting
			tx.touch(s.record)
		}
	case s.Can.StopSubagent:
		tx.tell(provider.StopSubagent{Ref: n.speaker.Subagent})
	}
}

// close gives one node its outcome, and closes the requests and items that are its own.
func (tx *tx) close(n *node, o record.Outcome) {
	requests := n.requests
	items := n.items
	n.requests = nil
	n.items = nil
	for _, r := range requests {
		tx.withdraw(r, cmp.Or(o.Cause, record.CauseTurnEnded))
	}
	for _, i := range items {
		tx.closeItem(i, abandoned(i, o.Status))
	}
	if n.run != nil && n.message != nil {
		n.run.Result = n.message.Text
		n.run.ResultItem = n.message.ID
		n.run.Truncated = n.message.Truncated
	}
	if n.subagent != nil {
		delete(tx.thread.session.subagents, n.speaker.Subagent)
	}
	*n.error = record.Cut(o.Error, maxText)
	tx.closeRecord(n.record, n.Header, o.Status, o.Cause)
	if n.run != nil {
		tx.creditTask(n.run)
		tx.noteOutcome(n.run)
		tx.holdBehind(n.run)
		tx.releaseCarried(n)
	}
}

// prune retires n, and then each owner above it, for as long as nothing is live in them.
func (tx *tx) prune(n *node) {
	for ; n.owner != nil && !n.live(); n = n.owner {
		n.owner.children = without(n.owner.children, n)
		tx.retire(n)
	}
	// What was over beneath a subagent has kept it waiting, not silent.
	n.heard = tx.awake
}

// retire lets go of a run or subagent that has nothing live in or beneath it.
func (tx *tx) retire(n *node) {
	if n.run != nil {
		n.run.Actions = nil
	} else {
		n.subagent.Actions = nil
		tx.thread.session.refs.remove(n.ID)
	}
	tx.touch(n.record)
	delete(tx.thread.nodes, n.ID)
	if n.owner != nil {
		tx.mail(n.ID, Retire{})
	}
}

// actorFailed is the error of whatever a panic has ended.
const actorFailed = "Reeve failed while supervising this; its log has the details"

func (d Died) apply(tx *tx) {
	t := tx.thread
	switch k := t.taskNamed(d.Node); {
	case d.Node == t.actor:
		for len(t.tasks) > 0 {
			tx.endTask(t.tasks[0], record.CauseActorFailed, actorFailed)
		}
		tx.releaseSession(record.CauseActorFailed, actorFailed)
		tx.retireAlarm()
		tx.mail(t.actor, Retire{})
		t.actor = ""
	case d.Node == t.alarm.node:
		tx.retireAlarm()
	case t.session != nil && d.Node == t.session.ID:
		tx.releaseSession(record.CauseActorFailed, actorFailed)
	case t.nodes[d.Node] != nil:
		tx.end(t.nodes[d.Node], record.CauseActorFailed, actorFailed)
	case k != nil && k.watched:
		tx.endTask(k, record.CauseActorFailed, actorFailed)
	}
}
