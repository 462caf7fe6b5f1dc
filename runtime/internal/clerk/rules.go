package clerk

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/fleet"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
)

// AddRule adds one for all threads, or finds the one that says the same.
func (c *Clerk) AddRule(rule record.Rule, caller command.Caller) (_ record.Rule, created bool, _ error) {
	rule, err := fleet.Ask(c.Fleet, "", machine.PlaceRule{Rule: rule})
	if err != nil {
		return rule, false, err
	}
	reply, err := c.Submit(record.Thread{}, command.Command{Intent: command.AddRule{Rule: rule}, Caller: caller})
	if err != nil {
		return rule, false, err
	}
	rules, err := c.Store.Rules()
	if i := slices.IndexFunc(rules, func(r record.Rule) bool { return r.ID == reply.ID }); i >= 0 {
		rule = rules[i]
	}
	return rule, reply.Created, err
}

// RemoveRule takes an id, which may lack its prefix.
func (c *Clerk) RemoveRule(id string, caller command.Caller) error {
	_, err := c.Submit(record.Thread{}, command.Command{Intent: command.RemoveRule{ID: record.KindRule.ID(id)}, Caller: caller})
	return err
}
