package claude

import (
	"cmp"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// model is one that the reply to initialize lists.
type model struct {
	ID          string   `json:"value"`
	Resolved    string   `json:"resolvedModel"`
	Name        string   `json:"displayName"`
	Description string   `json:"description"`
	Efforts     []string `json:"supportedEffortLevels"`
}

// applied is what Claude has made of its arguments, its environment and its settings.
type applied struct {
	Model  string `json:"model"`
	Effort string `json:"effort"`
}

// ListModels goes by the handshake. Of several names for the model in use, the first is the default.
func (c *codec) ListModels(report func([]record.Model, error)) provider.Step {
	var models []record.Model
	hasDefault := false
	for _, m := range c.models {
		isDefault := !hasDefault && cmp.Or(m.Resolved, m.ID) == c.meter.model
		hasDefault = hasDefault || isDefault
		models = append(models, record.Model{ID: m.ID, Name: m.Name, Description: m.Description, Default: isDefault, Efforts: m.Efforts})
	}
	report(models, nil)
	return provider.Step{}
}

// refuseEffort is for one that Claude has lowered or dropped, as it does without a word.
func refuseEffort(step *provider.Step, wanted string, got applied) {
	if got.Effort == "" {
		broken(step, "Claude Code's model %s takes no effort: leave that out, or choose another model", got.Model)
		return
	}
	broken(step, "Claude Code would give %s the effort %s in place of %s: the model lacks that, or a setting or CLAUDE_CODE_EFFORT_LEVEL overrides it",
		got.Model, got.Effort, wanted)
}

type fallback struct {
	origin
	Model string `json:"fallback_model"`
	Text  string `json:"content"`
}

func (c *codec) fellBack(step *provider.Step, m fallback) {
	if m.Model == "" {
		c.informed(step, information{origin: m.origin, Text: m.Text})
		return
	}
	if m.speaker() == mainAgent {
		c.meter.model = m.Model
	}
	step.Emit(m.speaker(), provider.FellBack{Model: m.Model, Reason: m.Text})
}
