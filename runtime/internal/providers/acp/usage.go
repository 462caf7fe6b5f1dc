package acp

import (
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// usage is that of a turn, or of one call of the model.
type usage struct {
	Input       int64 `json:"inputTokens"`
	CachedRead  int64 `json:"cachedReadTokens"`
	CachedWrite int64 `json:"cachedWriteTokens"`
	Output      int64 `json:"outputTokens"`
	Thought     int64 `json:"thoughtTokens"`
	Total       int64 `json:"totalTokens"`
}

// count includes cached tokens in the input, and thought in the output. Some
// agents already do, and the total shows which.
func (u usage) count() record.Usage {
	if u.Total == u.Input+u.CachedRead+u.CachedWrite+u.Output+u.Thought {
		u.Input += u.CachedRead + u.CachedWrite
		u.Output += u.Thought
	}
	return record.Usage{InputTokens: u.Input, CachedInputTokens: u.CachedRead, OutputTokens: u.Output}
}

func (t *turn) add(step *provider.Step, more record.Usage) {
	if more != (record.Usage{}) {
		t.used = t.used.Plus(more)
		step.Emit(latest, provider.Spent{Usage: more})
	}
}

// unreported returns what an agent's total for the turn adds. That may leave out
// calls which were reported as they came, or split their tokens another way.
func (t *turn) unreported(total record.Usage) record.Usage {
	missing := total.Tokens() - t.used.Tokens()
	if missing < 0 {
		return record.Usage{}
	}
	rest := total.Beyond(t.used)
	rest.OutputTokens = min(rest.OutputTokens, missing)
	rest.InputTokens = missing - rest.OutputTokens
	return rest
}

type usageUpdate struct {
	Used int64 `json:"used"`
	Size int64 `json:"size"`
	Cost *struct {
		Amount   float64 `json:"amount"` // of the whole conversation
		Currency string  `json:"currency"`
	} `json:"cost"`
}

// bill follows the cost of a conversation.
type bill struct {
	total float64
	// isUnknown says that the conversation was resumed, and the agent has yet to say what it had cost by then.
	isUnknown bool
}

func (plain) usageUpdated(step *provider.Step, c *codec, u usageUpdate) {
	if c.ready {
		step.Emit(latest, provider.Filled{Context: record.Context{Used: u.Used, Size: u.Size}})
	}
	if u.Cost == nil || u.Cost.Currency != "USD" {
		return
	}
	before := c.bill
	c.bill = bill{total: u.Cost.Amount}
	more := record.Usage{CostUSD: c.bill.total}.Beyond(record.Usage{CostUSD: before.total})
	switch {
	case more.CostUSD == 0, !c.ready, before.isUnknown && !c.root.working:
	case before.isUnknown:
		step.Emit(latest, provider.Notice{Text: "The agent gives only the whole cost of this resumed conversation, so its cost is counted from here on."})
	default:
		step.Emit(latest, provider.Spent{Usage: more})
	}
}
