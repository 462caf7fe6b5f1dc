package ledger

import (
	"fmt"
	"time"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// subagentStarted records a subagent. One that a stopped owner spawned is ended as it is born.
func (tx *tx) subagentStarted(s *session, owner *node, fence *fence, started provider.SubagentStarted) {
	if s.subagents[started.Ref] != nil {
		return
	}
	n := newSubagent(&record.Subagent{
		Header: tx.header(tx.newID(record.KindSubagent), record.Running),
		Owner:  owner.ID, Title: record.Cut(started.Title, maxTitle), Job: started.Job, Actions: stoppable,
	}, started.Ref)
	n.heard = tx.now
	owner.adopt(n)
	s.subagents[started.Ref], tx.thread.nodes[n.ID] = n, n
	delete(s.stopped, n.speaker)
	delete(s.unconfirmed, started.Ref)
	tx.touch(n.record)

	if fence != nil {
		n.subagent.Owner = fence.node
		tx.end(n, fence.cause, "")
		return
	}
	tx.spawn(owner.ID, Spawn{Kind: record.KindSubagent, Node: n.ID, Speaker: n.speaker, Job: started.Job})
}

// A provider may lose a subagent's end, so silence is first questioned and at last taken for one.
func (s Silent) apply(tx *tx) {
	n := tx.thread.nodes[s.Subagent]
	switch {
	case n == nil || n.IsClosed():
	case n.subagent.Job && tx.hasWaitedFor(n):
		tx.endOverdueJob(n)
	case n.activeSince(tx.now.Add(-tx.limits.SubagentSilence)):
	case !n.subagent.Job && !n.activeSince(tx.now.Add(-tx.limits.IdleTimeout)):
		tx.end(n, record.CauseStale, "")
	case tx.thread.session.can.Probe:
		tx.tell(provider.Probe{Ref: n.speaker.Subagent})
	}
}

// hasWaitedFor bounds the wait for a job, which may be a server and never end. It lasts as long as an idle session would have.
func (tx *tx) hasWaitedFor(job *node) bool {
	s, since := tx.thread.session, tx.now.Add(-tx.limits.IdleTimeout)
	return s.turn == nil && len(s.asked) == 0 && !s.turnEnded.After(since) && !job.CreatedAt.After(since)
}

// endOverdueJob leaves a task completed, as is right for a server. Its parent is told, in case it was a build.
func (tx *tx) endOverdueJob(job *node) {
	text := fmt.Sprintf("The background job %q was stopped: it was still running %s after the last turn (idle_timeout).", job.subagent.Title, tx.limits.IdleTimeout)
	tx.notice(job.ID, text)
	if k := tx.thread.task; k != nil && k.SoFar.Status == record.Completed {
		tx.noteSoFar(record.Completed, "", text)
	}
	tx.end(job, record.CauseTimeout, "")
}

// activeSince reports whether the node's subtree has a pending request, or had an event after since.
func (n *node) activeSince(since time.Time) bool {
	if len(n.requests) > 0 || n.heard.After(since) {
		return true
	}
	for _, child := range n.children {
		if child.activeSince(since) {
			return true
		}
	}
	return false
}
