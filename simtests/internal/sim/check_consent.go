package sim

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
)

// This file says who may decide a request, other than a person: the mode, a rule or a grant.

const consentOnly = "only an answer, a grant, a rule or the mode decides"

// decisionByMode is the manual's table of modes. It goes by how the process was really launched.
func (w *world) decisionByMode(s *stored, truth *asking) record.Decision {
	d, in, mode := truth.deed, truth.process.launch.Confinement, w.modeOf(s.Thread)
	if truth.isMerge {
		in = record.Confinement{} // the daemon makes that change, from outside
	}
	if d.kind == record.RequestQuestion || d.kind == record.RequestElicitation {
		return ""
	}
	changesMachine := d.kind == record.RequestCommand || d.kind == record.RequestFileChange || d.isLocalTool()
	allows := map[record.Mode]bool{
		record.ModeReadOnly: in.NoWrites && d.onlyReads(),
		record.ModeEdits:    d.isPlainEdit(),
		record.ModeAuto:     d.isPlainEdit() || in.Sandbox && changesMachine,
		record.ModeFull:     true,
	}
	if allows[mode] && !d.forPerson {
		return record.Allow
	}
	return either(mode == record.ModeReadOnly, record.Deny, "")
}

func (w *world) decisionByRules(s *stored, d deed) record.Decision {
	rules := w.rulesFor(s.Thread)
	if d.isDeniedBy(rules) {
		return record.Deny
	}
	return either(d.isAllowedBy(rules) && w.rulesMayAllow(s, d), record.Allow, "")
}

func (w *world) rulesMayAllow(s *stored, d deed) bool {
	return !d.forPerson && w.modeOf(s.Thread) != record.ModeReadOnly
}

// checkWaitsForPerson holds of a provider's request that is born pending.
func (w *world) checkWaitsForPerson(s *stored, truth *asking) {
	d, mode := truth.deed, w.modeOf(s.Thread)
	w.reach(autoAsksUnconfined, mode == record.ModeAuto && d.kind == record.RequestCommand && !d.forPerson)
	w.reach(editsAsks, mode == record.ModeEdits && d.kind == record.RequestFileChange)
	w.require(w.decisionByMode(s, truth) == "", "the mode decides at once", "%s, a %s, in mode %s", s, d.kind, mode)
	w.require(w.decisionByRules(s, d) == "", "a rule decides at once", "%s, a %s, under %v", s, d.kind, w.rulesFor(s.Thread))
	w.checkProposal(s, d)
}

// checkConsent holds of a provider's request that has just been answered, by anyone.
func (w *world) checkConsent(s *stored, r record.Request, truth *asking) {
	d, mode := truth.deed, w.modeOf(s.Thread)
	w.require(r.Decision == record.Deny || !d.isDeniedBy(w.rulesFor(s.Thread)), "deny beats allow, grants and every mode", "%s by %s", s, r.AnsweredBy)
	w.require((r.AnsweredBy == record.ByRule) == (len(r.Rules) > 0), "a decided request names its rule", "%s by %s names %v", s, r.AnsweredBy, r.Rules)
	switch r.AnsweredBy {
	case record.ByMode:
		w.reach(readOnlyReads, mode == record.ModeReadOnly && r.Decision == record.Allow)
		w.reach(readOnlyUnenforced, mode == record.ModeReadOnly && r.Decision == record.Deny && d.onlyReads())
		w.require(w.decisionByMode(s, truth) == r.Decision, "a mode allows only what it can hold", "%s: %q in mode %s, launched with %+v",
			s, d.what, mode, truth.process.launch.Confinement)
	case record.ByRule:
		w.checkDecidedByRule(s, r, truth)
	case record.ByGrant:
		w.reach(grantDecides, true)
		w.require(w.wasGranted(s, truth), consentOnly, "nobody granted %s", s)
	default:
	}
}

func (w *world) checkDecidedByRule(s *stored, r record.Request, truth *asking) {
	d, denies := truth.deed, r.Decision == record.Deny
	for _, rule := range r.Rules {
		w.require(slices.Contains(w.rulesFor(s.Thread), rule), "only a rule that is in force decides", "%s names %s", s, rule)
		w.reach(familyRuleReachesChild, w.disk.parentOf(s.Thread) != "" && !slices.Contains(w.disk.rules, rule))
	}
	w.require(either(denies, d.isDeniedBy(r.Rules), d.isAllowedBy(r.Rules)), "a decided request names its rule", "%s: %q in %s names %v", s, d.what, d.dir, r.Rules)
	w.require(denies || w.rulesMayAllow(s, d), "no rule widens read-only, or allows what is for a person", "%s", s)
	w.reach(denialBeatsMode, denies && w.decisionByMode(s, truth) == record.Allow)
	w.reach(denialBeatsGrant, denies && w.wasGranted(s, truth))
	w.reach(ruleDecidesPending, w.before(s) != nil)
	w.reach(ruleDecidesOnAdoption, w.before(s) != nil && !w.daemon.ready)
}

// wasGranted reports whether a person has allowed the same deed for the session, and read-only has not taken that back.
func (w *world) wasGranted(s *stored, truth *asking) bool {
	p := truth.process
	return slices.ContainsFunc(slices.Concat(p.agent.requests, p.hostRequests), func(earlier *asking) bool {
		granted := w.labelled[earlier.label]
		if granted == nil || earlier.deed != truth.deed || granted.asRequest.Decision != record.AllowSession {
			return false
		}
		answered := granted.versions[slices.IndexFunc(granted.versions, func(v version) bool { return v.record.Head().IsClosed() })]
		return !w.wasReadOnlySince(s.Thread, answered.seq)
	})
}

func (w *world) wasReadOnlySince(thread string, seq uint64) bool {
	for ; seq <= w.disk.seq(); seq++ {
		if w.modeAt(thread, seq) == record.ModeReadOnly {
			return true
		}
	}
	return false
}
