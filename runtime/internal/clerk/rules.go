package clerk

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/consent"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/confine"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers"
)

// AddRule adds one for all threads, or finds the one that says the same.
func (c *Clerk) AddRule(rule record.Rule, caller command.Caller) (_ record.Rule, created bool, _ error) {
	rule, err := placeRule(rule)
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

// placeRule names a rule's paths as a request's are named.
func placeRule(rule record.Rule) (_ record.Rule, err error) {
	rule.Path, err = expandHome(rule.Path)
	if err != nil {
		return rule, err
	}
	rule, err = consent.Check(rule)
	if err != nil {
		return rule, err
	}
	if filepath.IsAbs(rule.Path) {
		rule.Path = disk.InRepository(rule.Path)
	}
	if rule.Cwd != "" {
		rule.Cwd, err = findDirectory(rule.Cwd)
		rule.Cwd = disk.InRepository(rule.Cwd)
	}
	return rule, err
}

// checkConfinable refuses a mode that could not be held to, before any prompt is spent on it. A launch is refused too.
func checkConfinable(mode record.Mode, dir string) error {
	if mode != record.ModeAuto {
		return nil
	}
	if err := confine.CheckSandbox(); err != nil {
		return record.Unsupported.Errorf("auto mode needs a sandbox, and %v", err)
	}
	home, _ := os.UserHomeDir() // without one, there is nothing of the kind to guard
	if err := providers.CheckSandboxDirectory(dir, home); err != nil {
		return record.Invalid.Errorf("auto mode cannot be used here: %v", err)
	}
	return nil
}
