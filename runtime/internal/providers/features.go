package providers

import (
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/process"
)

var lacks = map[record.Feature]string{
	record.FeatureEffort:  "has no setting for effort",
	record.FeatureImages:  "takes no images",
	record.FeaturePDFs:    "takes no PDF as an attachment: put its path in the prompt",
	record.FeatureModels:  "does not list its models",
	record.FeatureCompact: "cannot be told to compact a conversation",
	record.FeatureCost:    "reports no cost, and Reeve knows no prices, so max_cost would not stop it: give the family max_tokens too",
	record.FeatureImport:  "does not list its conversations",
	record.FeatureHandoff: "has no terminal that Reeve can open a conversation in",
}

// Require refuses what the provider cannot do.
func (p Provider) Require(feature record.Feature) error {
	if p.Has(feature) {
		return nil
	}
	return record.Unsupported.Errorf("%s %s", p.Name, lacks[feature])
}

// CheckEffort refuses one that none of the provider's models takes. It accepts "", which is the default.
func (p Provider) CheckEffort(effort string) error {
	switch {
	case effort == "":
		return nil
	case len(p.Efforts) > 0 && !slices.Contains(p.Efforts, effort):
		return record.Invalid.Errorf("%s has no effort %.100q: use one of %s", p.Name, effort, strings.Join(p.Efforts, ", "))
	}
	return p.Require(record.FeatureEffort)
}

// CheckBudget refuses one that would not stop the provider.
func (p Provider) CheckBudget(budget record.Budget) error {
	if budget.MaxCost > 0 && budget.MaxTokens == 0 {
		return p.Require(record.FeatureCost)
	}
	return nil
}

// StoredConversations lists those of a directory, if that can be done without running the provider.
func (p Provider) StoredConversations(dir string) (_ []record.Conversation, isListed bool, _ error) {
	if p.profile.Conversations == nil {
		return nil, false, nil
	}
	conversations, err := p.profile.Conversations(p.place(dir))
	return conversations, true, err
}

// Handoff says how to open a thread's conversation in the provider's own terminal.
func (p Provider) Handoff(t record.Thread) (record.Handoff, error) {
	if err := p.Require(record.FeatureHandoff); err != nil {
		return record.Handoff{}, err
	}
	for _, argument := range []string{t.Conversation, t.Model, t.Effort} {
		if strings.HasPrefix(argument, "-") {
			return record.Handoff{}, record.Invalid.Errorf("%s would take %q for an option", p.Name, argument)
		}
	}
	program, err := process.FindProgram(process.Spec{Command: p.Program, Env: p.Env, Dir: t.Cwd})
	if err != nil {
		return record.Handoff{}, record.Unavailable.Errorf("%v", err)
	}
	handoff := record.Handoff{Cwd: t.Cwd, Command: slices.Concat([]string{program}, p.Program[1:], p.profile.Terminal(t.Conversation, t.Model, t.Effort))}
	for _, name := range p.configured {
		handoff.Env = append(handoff.Env, name+"="+process.Getenv(p.Env, name))
	}
	handoff.Env = append(handoff.Env, t.Env...)
	return handoff, nil
}
