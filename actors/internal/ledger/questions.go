package ledger

import (
	"fmt"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
)

// A question that blocks nothing belongs to its thread, and outlives turn, session and restart.

func (tx *tx) askUser(ask command.AskUser) (command.Reply, error) {
	questions := []record.Question{{ID: "answer", Text: ask.Question, Options: ask.Options}}
	if err := tx.thread.mayAsk(questions); err != nil {
		return command.Reply{}, err
	}
	r := tx.newQuestion(questions)
	tx.openQuestion(r)
	return command.Reply{ID: r.ID, Created: true}, nil
}

func (tx *tx) leftQuestion(owner *node, fence *journal.Fence, questions []record.Question) {
	switch err := tx.thread.mayAsk(questions); {
	case err != nil:
		tx.notice(owner.ID, fmt.Sprintf("The agent's question was not recorded: %v.", err))
	case fence != nil:
		r := tx.newQuestion(questions)
		tx.closeRecord(&r.Request, &r.Header, record.Withdrawn, fence.Cause)
	default:
		tx.openQuestion(tx.newQuestion(questions))
	}
}

func (t *thread) mayAsk(questions []record.Question) error {
	size := 0
	for _, q := range questions {
		size += q.Size()
	}
	switch {
	case len(questions) == 0:
		return checkFilled("question", "")
	case size > maxText:
		return record.TooLarge.Errorf("a question and its options are limited to %d bytes", maxText)
	case len(t.questions) >= maxQuestions:
		return record.LimitReached.Errorf("%d questions are already waiting for an answer", maxQuestions)
	}
	return checkFilled("question", questions[0].Text)
}

func (tx *tx) newQuestion(questions []record.Question) *request {
	t := tx.thread
	decisions := []record.Decision{record.Allow, record.Deny}
	return &request{Request: record.Request{
		Header: tx.header(tx.newID(record.KindRequest), record.Pending), Owner: t.ID, Provider: t.Provider,
		Ask: record.Ask{
			Kind: record.RequestQuestion, Title: record.TitleFrom(questions[0].Text), Questions: questions,
			Decisions: decisions, NoteWith: decisions,
		},
	}}
}

func (tx *tx) openQuestion(r *request) {
	t := tx.thread
	t.questions = append(t.questions, r)
	t.requests[r.ID] = r
	tx.touch(&r.Request)
	tx.markActive()
	tx.tellParent(r)
}

func (tx *tx) answerQuestion(r *request, verdict record.Verdict) {
	r.Verdict = verdict
	r.AnsweredBy = record.ByUser
	r.AnswerRun = tx.enqueue(record.OriginAnswer, answerPrompt(r.Request)).ID
	tx.closeQuestion(r, record.Answered, "")
}

func (tx *tx) withdrawQuestions(cause record.Cause) {
	for t := tx.thread; len(t.questions) > 0; {
		tx.closeQuestion(t.questions[0], record.Withdrawn, cause)
	}
}

func (tx *tx) closeQuestion(r *request, status record.Status, cause record.Cause) {
	t := tx.thread
	t.questions = without(t.questions, r)
	delete(t.requests, r.ID)
	tx.closeRecord(&r.Request, &r.Header, status, cause)
}
