package ledger

import (
	"fmt"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

func (h Heard) apply(tx *tx) {
	s := tx.thread.session
	if s == nil || s.ID != h.Session {
		return
	}
	if h.Number != s.Cursor+1 {
		tx.broken(s, fmt.Sprintf("its shim sent batch %d after batch %d", h.Number, s.Cursor))
		return
	}
	s.Cursor = h.Number
	for _, event := range h.Events {
		// The first three count even in a session's last moment.
		switch fact := event.Fact.(type) {
		case provider.Wrote:
			tx.wrote(s, fact)
		case provider.Checkpointed:
			tx.checkpointed(s, event.From.Run, fact)
		case provider.Spent:
			tx.addSpent(s, event.From, fact.Usage)
			tx.heardFrom(s, event.From)
		default:
			if ended, isEnd := fact.(provider.TurnEnded); isEnd {
				tx.addSpent(s, event.From, ended.Spent)
			}
			if !s.IsClosed() {
				tx.hear(s, event.From, fact)
				tx.enforceLimits(s, fact)
			}
		}
	}
	tx.mail(s.ID, link.Ack{Cursor: s.Cursor})
}

func (tx *tx) enforceLimits(s *session, heard provider.Fact) {
	s.Output += cost(heard)
	_, asks := heard.(provider.Asked)
	switch {
	case s.size(tx.thread) > maxOpen:
		tx.broken(s, fmt.Sprintf("the provider has more than %d subagents, requests and items open", maxOpen))
	case asks && tx.pendingInFamily() > maxPending:
		tx.broken(s, fmt.Sprintf("more than %d requests are pending in this thread and its family", maxPending))
	case s.Output > maxOutput:
		tx.broken(s, fmt.Sprintf("the provider has written more than %d MiB since its last prompt, counting %d bytes for each event", maxOutput>>20, eventCost))
	}
}

// pendingInFamily has the other threads' requests as they were last derived.
func (tx *tx) pendingInFamily() int {
	t := tx.thread
	return tx.family.top().total.pending - t.own.pending + t.blocking() + len(t.questions)
}

func cost(fact provider.Fact) int {
	switch fact := fact.(type) {
	case provider.ItemText:
		return eventCost*(1+min(max(fact.Joined, 0), maxOutput/eventCost)) + len(fact.Text)
	case provider.Notice:
		return eventCost + len(fact.Text)
	case provider.Planned:
		return eventCost + len(describePlan(fact))
	case provider.Asked:
		size := len(fact.Title) + len(fact.Command) + len(fact.Diff) + len(fact.Plan) + len(fact.Input) + len(fact.Schema)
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
	return len(t.nodes) - len(t.queue) + len(t.requests) + len(s.items) + s.fences.len() + s.folded.len()
}

// heardFrom notes a sign of life, and returns what ownerOf does.
func (tx *tx) heardFrom(s *session, from provider.Speaker) (*node, *journal.Fence) {
	owner, fence := tx.ownerOf(s, from)
	owner.heard = tx.awake
	owner.probed = false
	return owner, fence
}

func (tx *tx) hear(s *session, from provider.Speaker, fact provider.Fact) {
	owner, fence := tx.heardFrom(s, from)
	switch fact := fact.(type) {
	case provider.Started:
		s.session.PID = fact.PID
		tx.touch(s.record)
	case provider.Panicked:
		tx.endSession(record.CauseActorFailed, actorFailed)
	case provider.Exceeded:
		tx.endSession(record.CauseResourceLimit, fact.Error)
	case provider.SetUp:
		tx.setUp()
	case provider.Collected:
		tx.collected(owner, fact.Task)
	case provider.Ready:
		tx.ready(s, fact)
	case provider.Switched:
		tx.switched(s, fact.Conversation)
	case provider.Failed:
		tx.failed(s, fact)
	case provider.TurnStarted:
		tx.turnStarted(s, from.Run, fact)
	case provider.Busy:
		tx.setBusy(s, fact.Busy)
	case provider.TurnEnded:
		tx.turnEnded(s, from.Run, fact)
	case provider.Filled:
		tx.noteContext(fact.Context)
	case provider.Limited:
		tx.noteRateLimit(fact.RateLimit)
	case provider.FellBack:
		tx.fellBack(owner, fact)
	case provider.Planned:
		if fence == nil {
			tx.planned(owner, fact)
		}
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
		s.confirmStop(from)
		if owner.subagent != nil {
			tx.finishAsReported(owner, fact.Status, fact.Error)
		}
	case provider.Probed:
		if owner.subagent != nil && !fact.Working {
			tx.finish(owner, record.Outcome{Status: record.Completed, Cause: record.CauseStale})
		}
	}
}
