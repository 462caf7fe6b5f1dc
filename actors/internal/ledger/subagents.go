package ledger

import (
	"fmt"
	"time"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// subagentStarted records a subagent. One that a stopped owner spawned is ended as it is born.
func (tx *tx) subagentStarted(s *session, owner *node, fence *journal.Fence, started provider.SubagentStarted) {
	s.Starts++
	if s.subagents[started.Ref] != nil {
		return
	}
	n := newSubagent(&record.Subagent{
		Header: tx.header(tx.newID(record.KindSubagent), record.Running),
		Owner:  owner.ID, Title: record.Cut(started.Title, maxTitle), Job: started.Job, Actions: stoppable,
	}, started.Ref)
	n.began = tx.awake
	n.heard = tx.awake
	owner.addChild(n)
	s.subagents[started.Ref] = n
	tx.thread.nodes[n.ID] = n
	s.refs.put(n.ID, journal.Ref{Name: started.Ref})
	s.confirmStop(n.speaker)
	s.fences.remove(n.speaker)
	tx.touch(n.record)

	if fence != nil {
		n.subagent.Owner = fence.Node
		tx.end(n, fence.Cause, "")
		return
	}
	tx.spawnUnderOwner(n)
}

// A provider may lose a subagent's end, so silence is first questioned and at last taken for one.
func (silent Silent) apply(tx *tx) {
	n := tx.thread.nodes[silent.Subagent]
	s := tx.thread.session
	if n == nil || n.IsClosed() {
		return
	}
	overdue := n.subagent.Job && tx.hasWaitedFor(n)
	switch {
	case !overdue && n.activeSince(tx.awake-tx.limits.SubagentSilence):
	case !silent.CaughtUp && mayHaveBacklog(s):
		tx.awaitBacklog(s, Silent{Subagent: n.ID, CaughtUp: true})
		return
	case overdue:
		tx.endOverdueJob(n)
		return
	case !n.subagent.Job && !n.activeSince(tx.awake-tx.limits.IdleTimeout) && (n.probed || !s.Can.Probe):
		tx.endStale(n)
		return
	case s.Can.Probe:
		n.probed = true
		tx.tell(provider.Probe{Ref: n.speaker.Subagent})
	}
	tx.listen(n)
}

// endStale is the one end that is no sign of life for the subagent above.
func (tx *tx) endStale(n *node) {
	heard := max(n.owner.heard, n.heard)
	tx.end(n, record.CauseStale, "")
	n.owner.heard = heard
}

// listen has a subagent looked at when it will next have been silent for long enough. A job's time runs out however much it prints.
func (tx *tx) listen(n *node) {
	wait := tx.limits.SubagentSilence
	if n.subagent.Job {
		wait = min(wait, tx.limits.IdleTimeout)
	} else if silence := tx.awake - n.heard; silence < wait {
		wait -= silence
	}
	tx.mail(n.ID, Listen{For: wait})
}

// hasWaitedFor bounds the wait for a job, which may be a server and never end. It lasts as long as an idle session would have.
func (tx *tx) hasWaitedFor(job *node) bool {
	s := tx.thread.session
	return s.turn == nil && len(s.asked) == 0 && tx.awake-max(s.quietSince, job.began) >= tx.limits.IdleTimeout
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
func (n *node) activeSince(since time.Duration) bool {
	if len(n.requests) > 0 || n.heard > since {
		return true
	}
	for _, child := range n.children {
		if child.activeSince(since) {
			return true
		}
	}
	return false
}
