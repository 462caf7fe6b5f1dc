package acp

import (
	"cmp"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

type planUpdate struct {
	Entries []entry `json:"entries"`
}

// entry is a step of a plan, or of the list that an agent's own tool keeps.
type entry struct {
	Content string `json:"content"`
	Status  string `json:"status"`
}

var stepStatuses = map[string]record.Status{"in_progress": record.Running, "completed": record.Completed}

func (v *voice) planned(step *provider.Step, entries []entry) {
	var plan provider.Planned
	for _, e := range entries {
		if e.Status != "cancelled" {
			plan.Steps = append(plan.Steps, record.Step{Text: e.Content, Status: cmp.Or(stepStatuses[e.Status], record.Pending)})
		}
	}
	if len(plan.Steps) > 0 {
		v.endSpeech(step)
		step.Emit(v.from, plan)
	}
}
