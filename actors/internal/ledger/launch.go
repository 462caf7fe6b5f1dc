package ledger

import (
	"fmt"
	"strings"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// A process reads its settings, its project and its conversation once. So the ledger has them
// surveyed before it launches one, and again before it trusts an idle one with another prompt.

// isAsGoodAsNew reports whether a process that was launched on one basis is as good as a new one would be.
func isAsGoodAsNew(then, now journal.Basis) bool {
	return then.Inputs == now.Inputs && then.Project == now.Project && then.Trusted == now.Trusted &&
		then.LocalHosts == now.LocalHosts && then.Checkout == now.Checkout &&
		(then.Mode == record.ModeReadOnly) == (now.Mode == record.ModeReadOnly)
}

func (tx *tx) survey(s *session) {
	if !s.surveying {
		s.surveying = true
		tx.askForSurvey(s)
	}
}

func (tx *tx) askForSurvey(s *session) {
	t := tx.thread
	tx.mail(s.ID, Survey{Cwd: t.Cwd, Conversation: t.Conversation, Env: t.Env, Worktree: t.worktree()})
}

func (found Surveyed) apply(tx *tx) {
	s := tx.thread.sessionNamed(found.Session)
	if s == nil || !s.surveying || s.isAway() {
		return
	}
	s.surveying = false
	tx.setCheckout(found.Repository, found.Branch)
	if found.Project.Decision == "" && found.Project.Digest == s.OwnTrust.Digest {
		found.Project.Decision = s.OwnTrust.Decision
	}
	mode := tx.thread.mode()
	decision := decideTrust(mode, found.Project)
	now := journal.Basis{Mode: mode, Inputs: found.Inputs, Project: found.Project.Digest, Trusted: decision == record.Allow, Checkout: found.Checkout}
	tx.confine(&now, found.Findings)
	switch {
	case s.Status != record.Starting:
		tx.surveyed = true
		s.Stale = s.Stale || !isAsGoodAsNew(s.Basis, now) || found.LastPrompt.After(s.TurnEnded)
	case decision == "":
		tx.askTrust(s, found.Project)
	default:
		s.Basis = now
		tx.launch(s, found.Findings)
	}
}

// confine adds to a basis what the kernel is to hold the process to.
func (tx *tx) confine(basis *journal.Basis, found provider.Findings) {
	sandbox := tx.thread.needsSandbox()
	basis.Confinement = record.Confinement{Sandbox: sandbox, NoWrites: basis.Mode == record.ModeReadOnly && (sandbox || found.CanForbidWrites)}
	if sandbox {
		basis.LocalHosts = strings.Join(tx.books().LocalHosts(found.Dir), " ")
	}
}

// isMisconfined reports whether a process is on the wrong side of a boundary that the mode has since crossed.
func (t *thread) isMisconfined(s *session) bool {
	in := s.Basis.Confinement
	return in.Sandbox != t.needsSandbox() || in.NoWrites && t.mode() != record.ModeReadOnly
}

func (tx *tx) launch(s *session, found provider.Findings) {
	t := tx.thread
	project := found.Project
	readOnly := s.Basis.Mode == record.ModeReadOnly
	if !s.Basis.Trusted && len(project.Programs) > 0 {
		why := "They were denied; 'reeve trust' in that directory allows them."
		if readOnly {
			why = "They never load in read-only mode."
		}
		tx.notice(s.ID, fmt.Sprintf("%s starts without the programs and allow rules of the project in %s. %s", t.Provider, project.Directory, why))
	}
	s.Launched = true
	s.Generation++
	s.wasAway = false
	tx.extendLease(s, tx.limits.DetachGrace)
	setField(tx, s.record, &s.session.Confinement, s.Basis.Confinement)
	tx.mail(s.ID, Launch{Generation: s.Generation, Open: provider.Open{
		Session: s.ID, Cwd: t.Cwd, Model: s.Model, Effort: s.Effort, Conversation: t.Conversation, ReadOnly: readOnly, Trusted: s.Basis.Trusted,
		Confinement: s.Basis.Confinement, LocalHosts: strings.Fields(s.Basis.LocalHosts),
		Fork: t.fork(), Env: t.Env, Checkout: s.Basis.Checkout, Setup: t.setupIn(s.Basis, found.Setup),
	}})
}

func (t *thread) fork() provider.Fork {
	if t.Conversation != "" {
		return provider.Fork{}
	}
	from := t.Inherited
	return provider.Fork{Conversation: from.Conversation, Position: from.Position, Cwd: from.Cwd}
}

// setupIn leaves it for a later session if this one could write nothing.
func (t *thread) setupIn(basis journal.Basis, setup provider.Setup) provider.Setup {
	if t.Worktree.Path == "" || t.Worktree.SetUp || basis.Mode == record.ModeReadOnly {
		return provider.Setup{}
	}
	// It runs the project's own scripts, which a parent that may only edit could have written.
	setup.Asks = t.parent != nil
	return setup
}

func (tx *tx) setUp() {
	t := tx.thread
	t.Worktree.SetUp = true
	t.Worktree.ReadyAt = tx.now
	tx.touch(&t.Thread)
}

// isPreparing reports whether a session that is starting waits for something that has no part in the deadline of a start.
func (s *session) isPreparing() bool {
	return s.Status == record.Starting && len(s.requests)+len(s.items) > 0
}

// askTrust opens the one request that no provider has made, and so none is told of.
func (tx *tx) askTrust(s *session, project record.Project) {
	files := make([]string, len(project.Programs))
	for i, program := range project.Programs {
		files[i] = program.File
	}
	r := tx.openRequest(s, &s.node, provider.Asked{Ask: record.Ask{
		Kind: record.RequestTrust, Title: record.Cut("load "+strings.Join(files, ", "), maxTitle),
		Cwd: project.Directory, Programs: project.Programs, Digest: project.Digest, Decisions: []record.Decision{record.Allow, record.Deny},
	}})
	tx.tellParent(r)
}

// answerTrust has the project surveyed again, since it may have changed while the person read.
func (tx *tx) answerTrust(r *request, verdict record.Verdict) {
	tx.closeAnswered(r, verdict, record.ByUser)
	trust := record.Trust{Directory: r.Cwd, Digest: r.Digest, Decision: verdict.Decision}
	if verdict.Once {
		tx.thread.session.OwnTrust = trust
	} else {
		tx.commit.Trust = append(tx.commit.Trust, trust)
	}
	tx.survey(tx.thread.session)
}
