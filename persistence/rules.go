package persistence

import (
	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
)

// Rules lists those for all threads, oldest first.
func (s *Store) Rules() ([]record.Rule, error) { return read(s, buckets.allRules) }

func (b buckets) allRules() (rules []record.Rule, _ error) {
	for _, sealed := range scan(b.rules(), nil, Range{}) {
		var row ruleRow
		if err := unsealJSON(sealed, &row); err != nil {
			return nil, err
		}
		rules = append(rules, record.Rule(row))
	}
	return rules, nil
}

func (b buckets) applyRules(commit *journal.Commit) error {
	for _, rule := range commit.Rules {
		ordinal := b.rules().NextSequence()
		if err := putJSON(b.rules(), append(appendNumber(nil, ordinal), rule.ID...), ruleRow(rule)); err != nil {
			return err
		}
	}
	if commit.RemovedRule == "" {
		return nil
	}
	for _, key := range keysUnder(b.rules(), nil) {
		if string(key[numberSize:]) == commit.RemovedRule {
			b.rules().Delete(key)
		}
	}
	return nil
}
