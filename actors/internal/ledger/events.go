package ledger

import (
	"fmt"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

func (h Heard) apply(tx *tx) {
	s := tx.thread.sessionNamed(h.Session)
	if s == nil || h.Seq <= s.seq {
		return
	}
	s.seq = h.Seq
	for _, fact := range h.Facts {
		tx.hear(s, h.From, fact)
		if s.size(tx.thread) > maxOpen {
			tx.broken(s, fmt.Sprintf("the provider has more than %d subagents, requests and items open", maxOpen))
		}
		if s.output += cost(fact); s.output > maxOutput {
			tx.broken(s, fmt.Sprintf("the provider has written more than %d MiB since its last prompt", maxOutput>>20))
		}
		if s.IsClosed() {
			return
		}
	}
	if h.Credit {
		tx.mail(s.ID, Consumed{})
	}
}

func cost(fact provider.Fact) int {
	switch fact := fact.(type) {
	case provider.ItemText:
		return eventCost + len(fact.Text)
	case provider.Notice:
		return eventCost + len(fact.Text)
	case provider.Asked:
		size := len(fact.Title) + len(fact.Command) + len(fact.Diff) + len(fact.Input) + len(fact.Schema)
		for _, path := range fact.Locations {
			size += len(path)
		}
		for _, option := range fact.Options {
			size += len(option.Name)
		}
		for _, question := range fact.Questions {
			size += question.Size()
		}
		return eventCost + size
	}
	return eventCost
}

// size counts all that the ledger keeps for a session. A subagent that has ended counts while any beneath it is live, which bounds their depth.
func (s *session) size(t *thread) int {
	return len(t.nodes) - len(t.queue) + len(t.requests) + len(s.items) + len(s.stopped)
}

func (tx *tx) hear(s *session, from provider.Speaker, fact provider.Fact) {
	owner, fence := tx.ownerOf(s, from)
	owner.heard = tx.now
	switch fact := fact.(type) {
	case provider.Ready:
		tx.ready(s, fact)
	case provider.Switched:
		tx.switched(s, fact.Conversation)
	case provider.Broken:
		tx.broken(s, fact.Error)
	case provider.Unresumable:
		tx.unresumable(s, fact.Error)
	case provider.TurnStarted:
		tx.turnStarted(s, from.Run, fact)
	case provider.Busy:
		tx.setBusy(s, fact.Busy)
	case provider.TurnEnded:
		tx.turnEnded(s, from.Run, fact)
	case provider.Used:
		tx.used(s, from, fact.Usage)
	case provider.Steered:
		tx.itemEnded(s, fact.Item, record.Done)
	case provider.ItemStarted:
		if fence == nil {
			tx.itemStarted(s, owner, fact)
		}
	case provider.ItemText:
		if i := s.items[fact.Ref]; i != nil {
			tx.appendText(i, fact.Text)
		}
	case provider.ItemEnded:
		tx.itemEnded(s, fact.Ref, fact.Status)
	case provider.Notice:
		tx.notice(owner.ID, fact.Text)
	case provider.Asked:
		tx.asked(s, owner, fence, fact)
	case provider.LeftQuestion:
		tx.leftQuestion(owner, fence, fact.Questions)
	case provider.Withdrew:
		if r := s.asked[fact.Ref]; r != nil {
			tx.withdraw(r, record.CauseProviderWithdrew)
		}
	case provider.SubagentStarted:
		tx.subagentStarted(s, owner, fence, fact)
	case provider.SubagentEnded:
		delete(s.unconfirmed, from.Subagent)
		if owner.subagent != nil {
			tx.finishAsReported(owner, fact.Status, fact.Error)
		}
	case provider.Probed:
		if owner.subagent != nil && !fact.Working {
			tx.finish(owner, record.Outcome{Status: record.Completed, Cause: record.CauseStale})
		}
	}
}

// ownerOf returns the open node that a speaker's events belong to. For a speaker
// that is over that is the session, and if it was stopped there is a fence too.
func (tx *tx) ownerOf(s *session, from provider.Speaker) (*node, *fence) {
	var n *node
	if from.Subagent != "" {
		from.Run = ""
		n = s.subagents[from.Subagent]
	} else {
		if into, folded := s.folded[from.Run]; folded {
			from.Run = into
		}
		n = tx.thread.nodes[from.Run]
	}
	if n != nil && !n.IsClosed() {
		return n, nil
	}
	return &s.node, s.stopped[from]
}
