package ledger

import (
	"maps"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/consent"
	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
)

// This file keeps a person's rules. Those for all threads are in no family, and so are always in memory.

// ChangeRules applies an AddRule or a RemoveRule. After any commit that has a new rule, each family is to be given a Reconsider.
func (l *Ledger) ChangeRules(now Time, cmd command.Command) Outcome {
	switch {
	case l.closing:
		return Outcome{Err: errShuttingDown}
	case !cmd.Caller.IsPerson():
		return Outcome{Err: record.Forbidden.Errorf("only a person can change the rules")}
	}
	commit := &journal.Commit{At: now.Wall}
	if removal, removes := cmd.Intent.(command.RemoveRule); removes {
		removed := l.rules.Remove(removal.ID)
		if !removed {
			return Outcome{Err: record.NotFound.Errorf("there is no rule %.100q", removal.ID)}
		}
		commit.RemovedRule = removal.ID
		return Outcome{Commit: commit, Reply: command.Reply{ID: removal.ID}}
	}
	rule, err := consent.Check(cmd.Intent.(command.AddRule).Rule)
	if err != nil {
		return Outcome{Err: err}
	}
	if id := l.rules.Same(rule); id != "" {
		return Outcome{Reply: command.Reply{ID: id}}
	}
	if err := l.mayAddRules(1); err != nil {
		return Outcome{Err: err}
	}
	rule = l.numbered(rule, now.Wall)
	commit.Rules = []record.Rule{rule}
	l.rules.Add(rule)
	return Outcome{Commit: commit, Reply: command.Reply{ID: rule.ID, Created: true}}
}

func (l *Ledger) mayAddRules(n int) error {
	if l.rules.Len()+n > maxRules {
		return record.LimitReached.Errorf("there can be %d rules at most: remove some", maxRules)
	}
	return nil
}

func (l *Ledger) numbered(rule record.Rule, now time.Time) record.Rule {
	rule.ID = l.newID(record.KindRule)
	rule.CreatedAt = now
	return rule
}

// addProposed puts a request's rules in the commit that answers it. The ledger takes them as that is sealed.
func (tx *tx) addProposed(r *request) {
	for _, rule := range r.Proposed {
		if tx.rules.Same(rule) == "" {
			tx.commit.Rules = append(tx.commit.Rules, tx.numbered(rule, tx.now))
		}
	}
}

// checkFamilyRules returns those that a new thread is given, as it is to have them.
func (tx *tx) checkFamilyRules(given []record.Rule) (rules []record.Rule, _ error) {
	if len(given) > maxFamilyRules {
		return nil, record.LimitReached.Errorf("a thread can have %d rules of its own at most", maxFamilyRules)
	}
	for _, rule := range given {
		rule, err := consent.Check(rule)
		if err != nil {
			return nil, err
		}
		rules = append(rules, tx.numbered(rule, tx.now))
	}
	return rules, nil
}

func (tx *tx) books() consent.Books {
	f := tx.family
	if f.rules == nil {
		f.rules = consent.NewBook(f.top().Rules)
	}
	return consent.Books{f.rules, tx.rules}
}

func (Reconsider) apply(tx *tx) {
	for _, t := range tx.family.members {
		if t.blocking() > 0 {
			tx.on(t).reconsider()
		}
	}
}

// reconsider has the rules look again at what waits for a person, so that one answer of "always" clears all that are alike.
func (tx *tx) reconsider() {
	s := tx.thread.openSession()
	if s == nil || tx.closing {
		return
	}
	for _, ref := range slices.Sorted(maps.Keys(s.asked)) {
		r := s.asked[ref]
		if !r.Kind.Approval() || r.Kind == record.RequestTrust {
			continue
		}
		if ruling := tx.decideByRules(r); ruling.decision != "" {
			tx.closeDecided(r, ruling)
		}
	}
}
