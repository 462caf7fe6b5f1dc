package codex

import "github.com/reeve-runtime/reeve/actors/provider"

type usageParams struct {
	origin
	TokenUsage struct {
		Total struct {
			TotalTokens int64 `json:"totalTokens"`
		} `json:"total"`
		Last struct {
			InputTokens       int64 `json:"inputTokens"`
			CachedInputTokens int64 `json:"cachedInputTokens"`
			OutputTokens      int64 `json:"outputTokens"`
		} `json:"last"`
	} `json:"tokenUsage"`
}

// used adds up the run's calls of the model. Codex counts per call and per
// thread, and repeats the last call's count when it has other news.
func (c *codec) used(step *provider.Step, params usageParams) {
	if params.Thread != c.root && c.root != "" {
		return
	}
	total, last := params.TokenUsage.Total.TotalTokens, params.TokenUsage.Last
	repeated := total == c.tokens
	c.tokens = total
	if r := c.runOf(params.Turn); r != nil && !r.ended && !repeated {
		r.usage.InputTokens += last.InputTokens
		r.usage.CachedInputTokens += last.CachedInputTokens
		r.usage.OutputTokens += last.OutputTokens
		step.Emit(r.from, provider.Used{Usage: r.usage})
	}
}
