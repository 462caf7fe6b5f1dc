package codex

import (
	"cmp"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// Codex's collaboration modes, which change what the model is told and not what it is allowed.
const (
	planMode    = "plan"
	defaultMode = "default"
)

type planParams struct {
	origin
	Explanation string `json:"explanation"`
	Plan        []struct {
		Step   string `json:"step"`
		Status string `json:"status"`
	} `json:"plan"`
}

// planUpdated takes the agent's checklist.
func (c *codec) planUpdated(step *provider.Step, params planParams) {
	plan := provider.Planned{Text: params.Explanation}
	for _, entry := range params.Plan {
		status := cmp.Or(map[string]record.Status{"inProgress": record.Running, "completed": record.Completed}[entry.Status], record.Pending)
		plan.Steps = append(plan.Steps, record.Step{Text: entry.Step, Status: status})
	}
	if plan.Text != "" || len(plan.Steps) > 0 {
		step.Emit(c.speaker(params.origin), plan)
	}
}

// collaboration gives a mode as a turn's parameter, which replaces the model and the effort too.
func (c *codec) collaboration(mode string) object {
	settings := object{"model": c.model}
	if c.effort != "" {
		settings["reasoning_effort"] = c.effort
	}
	return object{"mode": mode, "settings": settings}
}
