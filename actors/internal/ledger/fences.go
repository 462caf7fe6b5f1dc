package ledger

import (
	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// A provider may speak for a turn or a subagent at any time after it was stopped. So a fence
// lasts as long as its process does, and a process that has gathered too many is replaced.

// fence makes whatever still arrives from a node be born closed.
func (tx *tx) fence(n *node, cause record.Cause, awaitsConfirmation bool) {
	if n.owner == nil {
		return
	}
	s := tx.thread.session
	if earlier := s.fences.get(n.speaker); earlier != nil && earlier.Unconfirmed {
		awaitsConfirmation = true
		s.unconfirmed--
	}
	s.unconfirmed += count(awaitsConfirmation)
	s.fences.put(n.speaker, journal.Fence{Node: n.ID, Cause: cause, Unconfirmed: awaitsConfirmation})
}

// confirmStop notes that a subagent is no longer at the work that it was stopped in, if it was stopped.
func (s *session) confirmStop(subagent provider.Speaker) {
	if f := s.fences.get(subagent); f != nil && f.Unconfirmed {
		s.unconfirmed--
		s.fences.put(subagent, journal.Fence{Node: f.Node, Cause: f.Cause})
	}
}

func (s *session) hasManyFences() bool { return s.fences.len()+s.folded.len() > maxFences }

// runOf returns the run that a turn is, or has become part of.
func (s *session) runOf(turn string) string {
	if into := s.folded.get(turn); into != nil {
		return *into
	}
	return turn
}

// ownerOf returns the open node that a speaker's events belong to. For a speaker
// that is over that is the session, and if it was stopped there is a fence too.
func (tx *tx) ownerOf(s *session, from provider.Speaker) (*node, *journal.Fence) {
	var n *node
	if from.Subagent != "" {
		from.Run = ""
		n = s.subagents[from.Subagent]
	} else {
		from.Run = s.runOf(from.Run)
		n = tx.thread.nodes[from.Run]
	}
	if n != nil && !n.IsClosed() {
		return n, nil
	}
	return &s.node, s.fences.get(from)
}

// checkCaller fences an agent's call as its events are. The caller that it returns names a run only if that is running.
func (tx *tx) checkCaller(caller command.Caller) (command.Caller, error) {
	if caller.IsPerson() || caller.Daemon {
		return caller, nil
	}
	if caller.Outside {
		if tx.family.threads[caller.Thread].Outside != record.OutsideAgent {
			return caller, record.Forbidden.Errorf("thread %s is not an outside agent's, or has been taken back", caller.Thread)
		}
		return caller, nil
	}
	if caller.Session == "" {
		return caller, record.Unauthorized.Errorf("this command is nobody's")
	}
	t := tx.family.threads[caller.Thread]
	s := t.sessionNamed(caller.Session)
	if s == nil {
		return caller, record.Unauthorized.Errorf("this session has closed")
	}
	owner, fence := tx.on(t).ownerOf(s, provider.Speaker{Run: caller.Run})
	if fence != nil || s.Status == record.Interrupting {
		return caller, record.Unavailable.Errorf("this turn has been stopped, so nothing was done")
	}
	caller.Run = ""
	if owner.run != nil {
		caller.Run = owner.ID
	}
	return caller, nil
}
