package ledger

import (
	"maps"
	"slices"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
)

// A command enters the outbox in the commit that decides it, and leaves in the one that hears
// that it was written. Each new link is given all that is there, and the shim skips what it has had.

func (tx *tx) tell(command provider.Command) {
	tx.post(journal.Outgoing{Command: link.Command{Command: command}})
}

func (tx *tx) post(out journal.Outgoing) {
	s := tx.thread.session
	s.Commands++
	out.Number = s.Commands
	out.Starts = s.Starts
	s.outbox.put(out.Number, out)
	tx.mail(s.ID, out.Command)
}

func (s *session) unwritten() (commands []link.Command) {
	for _, number := range slices.Sorted(maps.Keys(s.outbox.entries)) {
		commands = append(commands, s.outbox.get(number).Command)
	}
	return commands
}

func (tx *tx) wrote(s *session, wrote provider.Wrote) {
	out := s.outbox.get(wrote.Command)
	if out == nil {
		return
	}
	s.outbox.remove(wrote.Command)
	if out.Request != "" {
		tx.answerWritten(out.Request, wrote.Moot)
	}
	if prompt, isPrompt := out.Command.Command.(provider.Prompt); isPrompt && !wrote.Moot && s.turn != nil && s.turn.ID == prompt.Run {
		tx.deliverCarried(s)
		tx.prefaceWritten(s)
	}
}

func (tx *tx) answerWritten(id string, moot bool) {
	r := tx.thread.requests[id]
	delete(tx.thread.requests, id)
	if moot {
		tx.mail(tx.thread.session.ID, AnswerMoot{Request: id})
		return
	}
	r.Delivered = new(true)
	tx.touch(&r.Request)
}
