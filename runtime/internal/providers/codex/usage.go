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
}

// usage adds up a run's calls twice, since Codex tells of each in two ways: at once, but
// only on a thread that this process began, and again when the tools that it called are done.
type usage struct{ early, late, reported record.Usage }

type responseParams struct {
	origin
	Usage tokens `json:"usage"`
}

func (c *codec) responded(step *provider.Step, params responseParams) {
	r := c.runOf(params.Turn)
	if params.Thread == c.root && r != nil {
		r.count(step, &r.usage.early, params.Usage)
	}
}

type usageParams struct {
	origin
	TokenUsage struct {
		Total struct {
			TotalTokens int64 `json:"totalTokens"`
		} `json:"total"`
		Last tokens `json:"last"`
	} `json:"tokenUsage"`
}

// used has the thread's total to go by, since Codex repeats the last call's count when it has other news.
func (c *codec) used(step *provider.Step, params usageParams) {
	if params.Thread != c.root && c.root != "" {
		return
	}
	total := params.TokenUsage.Total.TotalTokens
	repeated := total == c.tokens
	c.tokens = total
	r := c.runOf(params.Turn)
	if r != nil && !repeated {
		r.count(step, &r.usage.late, params.TokenUsage.Last)
	}
}

// count adds a call to one of the sums, and reports that if it is ahead.
func (r *run) count(step *provider.Step, sum *record.Usage, call tokens) {
	sum.InputTokens += call.Input
	sum.CachedInputTokens += call.Cached
	sum.OutputTokens += call.Output
	reported := r.usage.reported
	if !r.ended && sum.InputTokens+sum.OutputTokens > reported.InputTokens+reported.OutputTokens {
		r.usage.reported = *sum
		step.Emit(r.from, provider.Spent{Usage: sum.Beyond(reported)})
	}
}
