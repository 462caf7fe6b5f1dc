package acp

import (
	"cmp"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

type planUpdate struct {
	Entries []struct {
		Content string `json:"content"`
		Status  string `json:"status"`
	} `json:"entries"`
}

var stepStatuses = map[string]record.Status{"in_progress": record.Running, "completed": record.Completed}

func (v *voice) planned(step *provider.Step, u update[planUpdate]) {
	var plan provider.Planned
	for _, entry := range u.Update.Entries {
		plan.Steps = append(plan.Steps, record.Step{Text: entry.Content, Status: cmp.Or(stepStatuses[entry.Status], record.Pending)})
	}
	if len(plan.Steps) > 0 {
		v.endSpeech(step)
		step.Emit(v.from, plan)
	}
}

type usageUpdate struct {
	Used int64 `json:"used"`
	Size int64 `json:"size"`
	Cost struct {
		Amount   float64 `json:"amount"` // of the whole conversation
		Currency string  `json:"currency"`
	} `json:"cost"`
}

func (c *codec) metered(step *provider.Step, v *voice, u usageUpdate) {
	if v != c.root {
		return
	}
	step.Emit(latest, provider.Filled{Context: record.Context{Used: u.Used, Size: u.Size}})
	if u.Cost.Currency == "USD" && u.Cost.Amount > c.cost {
		step.Emit(latest, provider.Spent{Usage: record.Usage{CostUSD: u.Cost.Amount - c.cost}})
		c.cost = u.Cost.Amount
	}
}
