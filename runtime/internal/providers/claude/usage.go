package claude

import (
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// Tokens are counted as they stream, since a run that is stopped may never have a result. Claude's own totals
// then add what does not stream: the cost, most of a subagent's output, compaction and its other calls.

// tokens is a count as a message gives it.
type tokens struct {
	Input      int64 `json:"input_tokens"` // less the next two
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

// atLeast merges two counts of the same thing, of which either may be partial.
func (t tokens) atLeast(u tokens) tokens {
	return tokens{max(t.Input, u.Input), max(t.CacheWrite, u.CacheWrite), max(t.CacheRead, u.CacheRead), max(t.Output, u.Output)}
}

func (t tokens) usage() record.Usage {
	return record.Usage{InputTokens: t.Input + t.CacheWrite + t.CacheRead, CachedInputTokens: t.CacheRead, OutputTokens: t.Output}
}

// modelUsage is a conversation's total for one model.
type modelUsage struct {
	Input      int64 `json:"inputTokens"`
	CacheWrite int64 `json:"cacheCreationInputTokens"`
	CacheRead  int64 `json:"cacheReadInputTokens"`
	Output     int64 `json:"outputTokens"`
	Window     int64 `json:"contextWindow"`
}

// totals are a conversation's. A resume or a fork brings them along, and /clear starts them again.
type totals struct {
	Cost   float64               `json:"total_cost_usd"`
	Models map[string]modelUsage `json:"model_usage"`
}

func (t totals) usage() record.Usage {
	sum := record.Usage{CostUSD: t.Cost}
	for _, m := range t.Models {
		sum = sum.Plus(tokens{m.Input, m.CacheWrite, m.CacheRead, m.Output}.usage())
	}
	return sum
}

// meter holds what is known of the conversation's spending.
type meter struct {
	// counted is the part of the totals that has been reported, or was spent before this process.
	counted record.Usage
	// lacksStart says that what was spent before is unknown, so the next totals stand for it.
	lacksStart bool
	asking     bool // for the totals
	// isRemote says that asking for them also has Claude ask its service about a subscription's limits.
	isRemote bool

	message tokens // the main agent's latest
	model   string // the main agent's
	context record.Context
}

// count reports what a new count of a message adds to the last.
func (c *codec) count(step *provider.Step, from provider.Speaker, message *tokens, used tokens) {
	before := message.usage()
	*message = message.atLeast(used)
	added := message.usage().Beyond(before)
	c.meter.counted = c.meter.counted.Plus(added)
	spend(step, from, added)
}

func spend(step *provider.Step, from provider.Speaker, added record.Usage) {
	if added != (record.Usage{}) {
		step.Emit(from, provider.Spent{Usage: added})
	}
}

// countSubagent takes a part of a message. Each repeats the count that the message had at its start.
func (c *codec) countSubagent(step *provider.Step, t *task, message string, used tokens) {
	if t.messageID != message {
		t.messageID = message
		t.message = tokens{}
	}
	c.count(step, t.speaker(), &t.message, used)
}

// reconcile returns what the totals have that has not been reported.
func (c *codec) reconcile(step *provider.Step, all totals) record.Usage {
	m := &c.meter
	if window := all.Models[m.model].Window; window > 0 {
		c.reportContext(step, record.Context{Used: m.context.Used, Size: window})
	}
	added := all.usage().Beyond(m.counted)
	m.counted = m.counted.Plus(added)
	if m.lacksStart {
		m.lacksStart = false
		return record.Usage{}
	}
	return added
}

// usageReply is the reply to get_usage.
type usageReply struct {
	Totals    totals `json:"session"`
	HasLimits bool   `json:"rate_limits_available"`
}

func (c *codec) getUsage(step *provider.Step, onReply func(*provider.Step, totals, error)) {
	c.meter.asking = true
	request := object{"subtype": "get_usage", "skip_behaviors": true} // or it reads a week of conversations
	call(c, step, request, func(step *provider.Step, reply usageReply, err error) {
		c.meter.asking = false
		c.meter.isRemote = c.meter.isRemote || reply.HasLimits
		onReply(step, reply.Totals, err)
	})
}

// refreshTotals has the totals before the turn's end, so that a budget can stop it. That is worth no call of the service.
// spender is nil for the main agent.
func (c *codec) refreshTotals(step *provider.Step, spender *task) {
	if c.meter.asking || c.meter.isRemote {
		return
	}
	c.getUsage(step, func(step *provider.Step, all totals, err error) {
		if err == nil {
			spend(step, c.payerFor(spender), c.reconcile(step, all))
		}
	})
}

// payerFor has the turn speak for a subagent of its own that has ended, which can no longer speak for itself.
func (c *codec) payerFor(spender *task) provider.Speaker {
	if spender == nil || c.tasks[spender.id] != spender && spender.run == c.run {
		return mainAgent
	}
	return spender.speaker()
}

// reportContext keeps the size that is known, if none is given.
func (c *codec) reportContext(step *provider.Step, context record.Context) {
	if context.Size == 0 {
		context.Size = c.meter.context.Size
	}
	if context != c.meter.context {
		c.meter.context = context
		step.Emit(mainAgent, provider.Filled{Context: context})
	}
}

// cleared takes /clear.
func (c *codec) cleared(step *provider.Step) {
	c.meter.counted = record.Usage{}
	c.meter.lacksStart = false
	c.checklist = nil
	notice(step, mainAgent, "Claude has begun a new conversation.")
	c.reportContext(step, record.Context{})
}
