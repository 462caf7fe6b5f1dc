package ledger

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/consent"
	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// This file is the one place that decides a request without a person.

// ruling is a decision that needs nobody. The zero value leaves the request to a person.
type ruling struct {
	decision record.Decision
	by       record.Answerer
	rules    []record.Rule
}

func (tx *tx) decide(s *session, r *request) ruling {
	if !r.Kind.Approval() {
		return ruling{}
	}
	byRules := tx.decideByRules(r)
	confinement := s.Basis.Confinement
	if r.isDaemons() {
		confinement = record.Confinement{} // the daemon would act outside it
	}
	byMode := decideByMode(tx.thread.mode(), confinement, r.Kind, r.ref)
	switch {
	case byRules.decision == record.Deny:
		return byRules
	case slices.Contains(r.Decisions, byMode):
		return ruling{decision: byMode, by: record.ByMode}
	case byRules.decision == "" && !r.ref.ForPerson && s.hasGranted(r.ref.Scopes):
		return ruling{decision: record.Allow, by: record.ByGrant}
	}
	return byRules
}

func (tx *tx) decideByRules(r *request) ruling {
	books := tx.books()
	approval := r.approval()
	if denial := books.Denial(approval); denial != nil {
		return ruling{decision: record.Deny, by: record.ByRule, rules: denial}
	}
	if allowance := books.Allowance(approval); allowance != nil && tx.rulesMayAllow(r) {
		return ruling{decision: record.Allow, by: record.ByRule, rules: allowance}
	}
	return ruling{}
}

func (tx *tx) rulesMayAllow(r *request) bool {
	return tx.thread.mode() != record.ModeReadOnly && !r.ref.ForPerson && slices.Contains(r.Decisions, record.Allow)
}

func (r *request) approval() consent.Approval {
	return consent.Approval{Kind: r.Kind, Tool: r.Tool, Subject: r.ref.Subject}
}

// decideByMode goes by the confinement that the process is in, which is not the mode's until that has been replaced.
func decideByMode(mode record.Mode, in record.Confinement, kind record.RequestKind, asked journal.Ref) record.Decision {
	var allows bool
	switch {
	case mode == record.ModeReadOnly:
		allows = in.NoWrites && kind == record.RequestCommand && onlyReads(asked.Subject)
	case mode == record.ModeFull:
		allows = true
	case mode == record.ModeAuto && in.Sandbox:
		allows = kind == record.RequestCommand || kind == record.RequestFileChange || asked.Local
	case mode == record.ModeAuto, mode == record.ModeEdits:
		allows = kind == record.RequestFileChange && staysInside(asked.Subject)
	}
	switch {
	case allows && !asked.ForPerson:
		return record.Allow
	case mode == record.ModeReadOnly:
		return record.Deny
	}
	return ""
}

func onlyReads(subject provider.Subject) bool {
	return subject.Whole && consent.OnlyReads(subject.Commands)
}

func staysInside(subject provider.Subject) bool {
	needsPerson := func(f provider.File) bool { return !f.Inside || f.Protected }
	return subject.Whole && len(subject.Files) > 0 && !slices.ContainsFunc(subject.Files, needsPerson)
}

func (s *session) hasGranted(scopes []string) bool {
	return len(scopes) > 0 && !slices.ContainsFunc(scopes, func(scope string) bool { return s.grants.get(scope) == nil })
}

// decideTrust says whether a project's programs load, or gives "" if that is for a person.
func decideTrust(mode record.Mode, project record.Project) record.Decision {
	switch {
	case mode == record.ModeReadOnly:
		return record.Deny
	case mode == record.ModeFull || len(project.Programs) == 0:
		return record.Allow
	}
	return project.Decision
}

// needsSandbox reports whether the thread is in auto mode, or beneath one that is. Otherwise an agent could delegate its way out.
func (t *thread) needsSandbox() bool {
	return t.mode() == record.ModeAuto || t.parent != nil && t.parent.needsSandbox()
}
