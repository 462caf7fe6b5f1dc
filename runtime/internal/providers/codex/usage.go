package codex

import (
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// tokens is the count of one call of the model.
type tokens struct {
	Input  int64 `json:"inputTokens"`
	Cached int64 `json:"cachedInputTokens"`
	Output int64 `json:"outputTokens"`
	Total  int64 `json:"totalTokens"` // after a compaction, all that is given: an estimate of what is left
}

// usage adds up a turn's calls twice, since Codex tells of each in two ways: at once, but
// only on a thread that this process began, and again when the tools that it called are done.
type usage struct{ early, late, reported record.Usage }

type responseParams struct {
	origin
	Usage tokens `json:"usage"`
}

func (c *codec) responded(step *provider.Step, params responseParams) {
	if t := c.turnOf(params.origin); t != nil {
		c.count(step, t, &t.usage.early, params.Usage)
	}
}

// turnOf returns nil for one that this process has not seen start, whose tokens are not its to report.
func (c *codec) turnOf(o origin) *turn {
	if o.Thread == c.root {
		return c.history.find(o.Turn)
	}
	if s := c.subagent(o.Thread); s != nil && s.turn != nil && s.turn.Turn == o.Turn {
		return s.turn
	}
	return nil
}

type usageParams struct {
	origin
	TokenUsage struct {
		Total  tokens `json:"total"`
		Last   tokens `json:"last"`
		Window int64  `json:"modelContextWindow"`
	} `json:"tokenUsage"`
}

// used has the thread's total to go by, since Codex repeats the last call's count when it has other news.
func (c *codec) used(step *provider.Step, params usageParams) {
	total := &c.tokens
	if s := c.subagent(params.Thread); s != nil {
		total = &s.tokens
	} else if params.Thread != c.root && c.root != "" {
		return
	}
	now := params.TokenUsage
	repeated := now.Total.Total == *total
	*total = now.Total.Total
	if t := c.turnOf(params.origin); t != nil && !repeated {
		c.count(step, t, &t.usage.late, now.Last)
	}
	context := record.Context{Used: now.Last.Total, Size: now.Window}
	if params.Thread == c.root && context != c.filled {
		c.filled = context
		step.Emit(latest, provider.Filled{Context: context})
	}
}

// count adds a call to one of a turn's sums, and reports that if it is ahead.
func (c *codec) count(step *provider.Step, t *turn, sum *record.Usage, call tokens) {
	*sum = sum.Plus(record.Usage{InputTokens: call.Input, CachedInputTokens: call.Cached, OutputTokens: call.Output})
	if reported := t.usage.reported; sum.Tokens() > reported.Tokens() {
		t.usage.reported = *sum
		step.Emit(c.speaker(t.origin), provider.Spent{Usage: sum.Beyond(reported)})
	}
}
