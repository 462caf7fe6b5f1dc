package sim

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
)

// This file says which rules are in force and what they make of a deed, with nothing of actors/consent.

const (
	rulesAreGiven = "only a person changes the rules"
	alwaysStores  = "always stores its rules with its answer"
)

// rulesFor returns those that are in force for a thread.
func (w *world) rulesFor(thread string) []record.Rule {
	return slices.Concat(w.disk.records[w.disk.familyOf(thread)].asThread.Rules, w.disk.rules)
}

func (d deed) matches(rule record.Rule, part string) bool {
	switch d.kind {
	case record.RequestCommand:
		start, isOpen := strings.CutSuffix(rule.Command, "*")
		return rule.Command == part || isOpen && strings.HasPrefix(part+" ", start)
	case record.RequestFileChange:
		if path.IsAbs(rule.Path) {
			return isWithin(rule.Path, part)
		}
		return rule.Path != "" && slices.Contains(strings.Split(part, "/"), rule.Path)
	case record.RequestTool:
		start, isOpen := strings.CutSuffix(rule.Tool, "*")
		return rule.Tool == part || isOpen && strings.HasPrefix(part, start)
	case record.RequestNetwork:
		name, _, _ := strings.Cut(part, ":")
		ending, isOpen := strings.CutPrefix(rule.Host, "*")
		return rule.Host == part || rule.Host == name || isOpen && strings.HasSuffix(name, ending)
	default:
		return false
	}
}

// isDeniedBy reports whether a rule denies any part. One for a directory also guards its files from threads elsewhere.
func (d deed) isDeniedBy(rules []record.Rule) bool {
	return slices.ContainsFunc(rules, func(rule record.Rule) bool {
		parts := d.parts()
		reachesIn := d.kind == record.RequestFileChange && slices.ContainsFunc(parts, func(file string) bool { return isWithin(rule.Cwd, file) })
		return rule.Effect == record.Deny && (isWithin(rule.Cwd, d.dir) || reachesIn) &&
			slices.ContainsFunc(parts, func(part string) bool { return d.matches(rule, part) })
	})
}

// isAllowedBy reports whether each part has a rule that allows it.
func (d deed) isAllowedBy(rules []record.Rule) bool {
	lacksRule := func(part string) bool {
		return !slices.ContainsFunc(rules, func(rule record.Rule) bool { return d.allows(rule, part) })
	}
	return d.what != "" && !d.redirects() && !slices.ContainsFunc(d.parts(), lacksRule)
}

func (d deed) allows(rule record.Rule, part string) bool {
	if d.kind == record.RequestFileChange && (isProtected(part) || !isWithin(d.dir, part) && !path.IsAbs(rule.Path)) {
		return false
	}
	return rule.Effect == record.Allow && isWithin(rule.Cwd, d.dir) && d.matches(rule, part)
}

// checkRuleChanges asks for the reason why a commit adds or removes a rule. Its records are not yet applied.
func (w *world) checkRuleChanges(commit *journal.Commit) {
	for _, rule := range commit.Rules {
		w.tracef("    stored: the rule %s", rule)
		w.mix(rule.ID)
		w.truth.rules = append(w.truth.rules, rule)
		added := w.person.awaits(func(o *order) bool {
			add, adds := o.Intent.(command.AddRule)
			return adds && sameRule(add.Rule, rule)
		})
		accepted := slices.ContainsFunc(commit.Requests, func(r record.Request) bool {
			return r.Always && w.disk.records[r.ID].open() && hasSameRule(r.Proposed, rule)
		})
		w.require(added || accepted, rulesAreGiven, "nobody gave %s", rule)
		twins := slices.DeleteFunc(slices.Clone(w.disk.rules), func(other record.Rule) bool { return !sameRule(rule, other) })
		w.require(len(twins) == 1, "a rule is stored once", "there are %d of %s", len(twins), rule)
	}
	if id := commit.RemovedRule; id != "" {
		w.tracef("    removed: the rule %s", id)
		w.mix(id)
		w.require(w.person.awaits(func(o *order) bool { return o.Intent == command.RemoveRule{ID: id} }), rulesAreGiven, "nobody removed %s", id)
	}
}

// checkFamilyRules holds that a thread has the rules that it was opened with, and a child none of its own.
func (w *world) checkFamilyRules(thread record.Thread) {
	var given []record.Rule
	for _, o := range w.person.orders {
		if o.Thread != thread.ID {
			continue
		}
		if create, creates := o.Intent.(record.CreateThread); creates {
			given = create.Rules
		}
	}
	if !slices.EqualFunc(thread.Rules, given, sameRule) {
		w.fail(rulesAreGiven, "%s has %v, and was given %v", thread.Title, thread.Rules, given)
	}
}

// checkProposal holds that "always" is offered only where its rules would then allow the request, and only in that project.
func (w *world) checkProposal(s *stored, d deed) {
	proposed := s.asRequest.Proposed
	if len(proposed) == 0 {
		return
	}
	reachesFurther := slices.ContainsFunc(proposed, func(rule record.Rule) bool { return rule.Cwd != d.dir })
	suffices := w.rulesMayAllow(s, d) && d.isAllowedBy(slices.Concat(proposed, w.rulesFor(s.Thread)))
	w.require(suffices && !reachesFurther, "what is proposed would allow its request", "%s has %v", s, proposed)
}

// checkAlways holds of a request that a person has just allowed always.
func (w *world) checkAlways(s *stored, r record.Request) {
	w.reach(allowedAlways, true)
	w.require(len(r.Proposed) > 0, alwaysStores, "%s had none to offer", s)
	for _, rule := range r.Proposed {
		w.require(hasSameRule(w.disk.rules, rule), alwaysStores, "%s is answered, and %s is not stored", s, rule)
	}
}

// checkRuleReply holds the reply to a command about the rules against the store.
func (w *world) checkRuleReply(o *order) {
	removal, removes := o.Intent.(command.RemoveRule)
	switch {
	case removes && (o.err == nil || errors.Is(o.err, record.NotFound)):
		w.require(!hasRuleNamed(w.disk.rules, removal.ID), durableFirst, "the removal of %s was %s, though it is stored", removal.ID, o.outcome())
	case o.err == nil:
		w.require(hasRuleNamed(w.truth.rules, o.reply.ID), durableFirst, "%v was acknowledged", o.Intent)
	default:
		w.reach(ruleChangeFails, errors.Is(o.err, record.Unavailable) && o.daemon.rulesFaults > 0)
	}
}

// checkReconsidered holds once all is quiet: no person is left to answer what the rules now decide.
// A change of mode decides nothing that is pending, so what read-only kept a rule from allowing may still wait.
func (w *world) checkReconsidered(s *stored, d deed) {
	decision := w.decisionByRules(s, d)
	excused := decision == record.Allow && w.wasReadOnlySince(s.Thread, s.versions[0].seq)
	w.require(decision == "" || excused, "a new rule decides what is pending", "%s, which the rules would %s", s, decision)
}
