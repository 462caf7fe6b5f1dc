package ledger

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// A process reads its settings, its project and its conversation once. So the ledger has them
// surveyed before it launches one, and again before it trusts an idle one with another prompt.

// basis is what a process was launched on.
type basis struct {
	mode    record.Mode
	inputs  string
	project string // the digest of its programs
	trusted bool
}

// serves reports whether a process that was launched on b is as good as a new one would be.
func (b basis) serves(now basis) bool {
	return b.inputs == now.inputs && b.project == now.project && b.trusted == now.trusted &&
		(b.mode == record.ModeReadOnly) == (now.mode == record.ModeReadOnly)
}

func (tx *tx) survey(s *session) {
	if t := tx.thread; !s.surveying {
		s.surveying = true
		tx.mail(s.ID, Survey{Provider: t.Provider, Cwd: t.Cwd, Conversation: t.Conversation})
	}
}

func (found Surveyed) apply(tx *tx) {
	s := tx.thread.sessionNamed(found.Session)
	if s == nil || !s.surveying {
		return
	}
	s.surveying = false
	if found.Project.Decision == "" && found.Project.Digest == s.ownTrust.Digest {
		found.Project.Decision = s.ownTrust.Decision
	}
	mode := tx.thread.mode()
	decision := decideTrust(mode, found.Project)
	now := basis{mode: mode, inputs: found.Inputs, project: found.Project.Digest, trusted: decision == record.Allow}
	switch {
	case s.Status != record.Starting:
		tx.surveyed = true
		s.stale = s.stale || !s.basis.serves(now) || found.LastPrompt.After(s.turnEnded)
	case decision == "":
		tx.askTrust(s, found.Project)
	default:
		s.basis = now
		tx.launch(s, found.Project)
	}
}

// decideTrust says whether a project's programs load, or gives "" if that is for a person.
func decideTrust(mode record.Mode, project record.Project) record.Decision {
	if len(project.Programs) == 0 && mode != record.ModeReadOnly {
		return record.Allow
	}
	return cmp.Or(decide(mode, record.RequestTrust), project.Decision)
}

func (tx *tx) launch(s *session, project record.Project) {
	t, readOnly := tx.thread, s.basis.mode == record.ModeReadOnly
	if !s.basis.trusted && len(project.Programs) > 0 {
		why := "They were denied; 'reeve trust' in that directory allows them."
		if readOnly {
			why = "They never load in read-only mode."
		}
		tx.notice(s.ID, fmt.Sprintf("%s starts without the programs and allow rules of the project in %s. %s", t.Provider, project.Directory, why))
	}
	tx.mail(s.ID, Launch{Provider: t.Provider, Open: provider.Open{
		Session: s.ID, Cwd: t.Cwd, Model: s.model, Conversation: t.Conversation, ReadOnly: readOnly, Trusted: s.basis.trusted,
	}})
}

// askTrust opens the one request that no provider has made, and so none is told of.
func (tx *tx) askTrust(s *session, project record.Project) {
	files := make([]string, len(project.Programs))
	for i, program := range project.Programs {
		files[i] = program.File
	}
	tx.tellParent(tx.openRequest(s, &s.node, provider.Asked{Ask: record.Ask{
		Kind: record.RequestTrust, Title: record.Cut("load "+strings.Join(files, ", "), maxTitle),
		Cwd: project.Directory, Programs: project.Programs, Digest: project.Digest, Decisions: []record.Decision{record.Allow, record.Deny},
	}}))
}

// answerTrust has the project surveyed again, since it may have changed while the person read.
func (tx *tx) answerTrust(r *request, verdict record.Verdict) {
	r.Verdict, r.AnsweredBy = verdict, record.ByUser
	tx.closeRequest(r, record.Answered, "")
	delete(tx.thread.requests, r.ID)
	trust := record.Trust{Directory: r.Cwd, Digest: r.Digest, Decision: verdict.Decision}
	if verdict.Once {
		tx.thread.session.ownTrust = trust
	} else {
		tx.commit.Trust = append(tx.commit.Trust, trust)
	}
	tx.survey(tx.thread.session)
}
