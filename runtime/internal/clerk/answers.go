package clerk

import (
	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/desk"
	"github.com/reeve-runtime/reeve/runtime/internal/form"
)

// Answer decides a request, and returns it as it is afterwards, even with a refusal.
func (c *Clerk) Answer(id string, verdict record.Verdict, caller command.Caller) (record.Request, error) {
	r, err := desk.Find[record.Request](c.Desk, record.KindRequest, id)
	if err != nil {
		return r, err
	}
	// A schema is an agent's, and so is not run in the ledger, which every thread waits for.
	if r.Live() && verdict.Decision == record.Allow {
		if err := form.Check(r.Schema, verdict.Content); err != nil {
			return r, err
		}
	}
	r, err = c.submitAnswer(r, verdict, caller)
	if err != nil || r.Kind != record.RequestTrust || r.Once {
		return r, err
	}
	return r, c.answerAlike(record.Trust{Directory: r.Cwd, Digest: r.Digest, Decision: r.Decision}, caller)
}

func (c *Clerk) submitAnswer(r record.Request, verdict record.Verdict, caller command.Caller) (record.Request, error) {
	return desk.ApplyTo(c.Desk, r, command.Command{Intent: command.Answer{Request: r.ID, Verdict: verdict}, Caller: caller})
}
