package ledger

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// asked records a request. It waits for a person only if its asker is not stopped, and nothing else decides it.
func (tx *tx) asked(s *session, owner *node, fence *journal.Fence, asked provider.Asked) *request {
	if r := s.asked[asked.Ref]; r != nil {
		return r
	}
	r := tx.openRequest(s, owner, asked)
	switch ruling := tx.decide(s, r); {
	case fence != nil:
		r.Owner = fence.Node
		tx.withdraw(r, fence.Cause)
	case tx.closing: // it is about to be withdrawn
	case ruling.decision != "":
		tx.closeDecided(r, ruling)
	default:
		if tx.rulesMayAllow(r) {
			r.Proposed = tx.books().Propose(r.approval(), asked.NamesTool)
		}
		tx.tellParent(r)
	}
	return r
}

func (tx *tx) openRequest(s *session, owner *node, asked provider.Asked) *request {
	t := tx.thread
	if w := t.worktree(); w.Source != "" { // rules know the repository by its path there
		asked.Subject = asked.Subject.Renamed(w.AtSource)
	}
	ref := journal.Ref{
		Name: asked.Ref, Scopes: asked.Scopes, ForPerson: asked.ForPerson, Local: asked.Local, Subject: asked.Subject, ReplyTakesNote: asked.NoteWith,
	}
	r := &request{ref: ref, owner: owner, Request: record.Request{
		Header: tx.header(tx.newID(record.KindRequest), record.Pending),
		Owner:  owner.ID, Provider: t.Provider, Blocking: true, Ask: asked.Ask,
	}}
	if i := s.items[asked.Item]; i != nil {
		r.Item = i.ID
	}
	if s.grants.len()+len(r.ref.Scopes) > maxGrants {
		r.Decisions = without(slices.Clone(r.Decisions), record.AllowSession)
		r.Covers = ""
	}
	if owner == s.turn && s.Can.Steer {
		r.NoteWith = r.Decisions
	}
	owner.requests = append(owner.requests, r)
	t.requests[r.ID] = r
	s.asked[ref.Name] = r
	s.refs.put(r.ID, ref)
	tx.touch(&r.Request)
	return r
}

func (tx *tx) answer(a command.Answer, caller command.Caller) error {
	if !caller.IsPerson() {
		return record.Forbidden.Errorf("only a person can answer a request")
	}
	r := tx.thread.requests[a.Request]
	if r == nil || r.IsClosed() {
		return record.RequestClosed.Errorf("request %s is no longer pending", a.Request)
	}
	if err := checkVerdict(r.Ask, a.Verdict); err != nil {
		return err
	}
	if !r.Blocking {
		if err := tx.thread.mayQueue(); err != nil {
			return err
		}
	}
	if a.Always {
		if err := tx.mayAddRules(len(r.Proposed)); err != nil {
			return err
		}
		tx.addProposed(r)
	}
	r.AnsweredWith = caller.Token
	switch {
	case !r.Blocking:
		tx.answerQuestion(r, a.Verdict)
	case r.Kind == record.RequestTrust:
		tx.passNoteOn(r, a.Verdict)
		tx.answerTrust(r, a.Verdict)
	default:
		tx.passNoteOn(r, a.Verdict)
		tx.closeAnswered(r, a.Verdict, record.ByUser)
	}
	return nil
}

// passNoteOn comes before the reply, so that the model has the note when it learns the outcome.
func (tx *tx) passNoteOn(r *request, v record.Verdict) {
	switch {
	case v.Message == "" || slices.Contains(r.ref.ReplyTakesNote, v.Decision):
	case slices.Contains(r.NoteWith, v.Decision):
		tx.steer(r.owner, notePrompt(r.Kind, v))
	default:
		r.NoteUnsent = true
	}
}

func (tx *tx) closeDecided(r *request, ruling ruling) {
	r.Rules = ruling.rules
	tx.closeAnswered(r, record.Verdict{Decision: ruling.decision}, ruling.by)
}

// closeAnswered closes a request with an answer, and withdraw closes it without one.
// Each sends the provider its one reply.
func (tx *tx) closeAnswered(r *request, verdict record.Verdict, by record.Answerer) {
	r.Verdict = verdict
	r.AnsweredBy = by
	tx.closeRequest(r, record.Answered, "")
	if r.isDaemons() {
		delete(tx.thread.requests, r.ID)
		return
	}
	r.Delivered = new(false)
	s := tx.thread.session
	// A provider that kept the grant itself would go on using it after the mode had narrowed.
	if verdict.Decision == record.AllowSession && len(r.ref.Scopes) > 0 {
		verdict.Decision = record.Allow
		for _, scope := range r.ref.Scopes {
			s.grants.put(scope, true)
		}
	}
	tx.post(journal.Outgoing{Command: link.Command{Command: provider.Answer{Ref: r.ref.Name, Verdict: verdict}}, Request: r.ID})
}

func (tx *tx) withdraw(r *request, cause record.Cause) {
	tx.closeRequest(r, record.Withdrawn, cause)
	delete(tx.thread.requests, r.ID)
	if !r.isDaemons() && cause != record.CauseProviderWithdrew {
		tx.tell(provider.Cancel{Ref: r.ref.Name})
	}
}

func (tx *tx) closeRequest(r *request, status record.Status, cause record.Cause) {
	r.owner.requests = without(r.owner.requests, r)
	r.owner.heard = tx.awake // waiting for a person is not silence
	delete(tx.thread.session.asked, r.ref.Name)
	tx.thread.session.refs.remove(r.ID)
	tx.closeRecord(&r.Request, &r.Header, status, cause)
}
