package record

import (
	"math"
	"time"
)

// Usage is what has been spent.
type Usage struct {
	InputTokens       int64   `json:"input_tokens"`
	CachedInputTokens int64   `json:"cached_input_tokens,omitempty" doc:"They are among the input tokens."`
	OutputTokens      int64   `json:"output_tokens"`
	CostUSD           float64 `json:"cost_usd,omitempty" doc:"Only what a provider has reported. Reeve knows no prices."`
}

// Tokens counts input and output, as a budget does.
func (u Usage) Tokens() int64 { return u.InputTokens + u.OutputTokens }

// Plus returns the sum.
func (u Usage) Plus(more Usage) Usage {
	return Usage{
		InputTokens: u.InputTokens + more.InputTokens, CachedInputTokens: u.CachedInputTokens + more.CachedInputTokens,
		OutputTokens: u.OutputTokens + more.OutputTokens, CostUSD: roundCost(u.CostUSD + more.CostUSD),
	}
}

// Beyond returns what a running total has gained since an earlier one. No part of that is negative.
func (u Usage) Beyond(earlier Usage) Usage {
	return Usage{
		InputTokens: max(u.InputTokens-earlier.InputTokens, 0), CachedInputTokens: max(u.CachedInputTokens-earlier.CachedInputTokens, 0),
		OutputTokens: max(u.OutputTokens-earlier.OutputTokens, 0), CostUSD: roundCost(max(u.CostUSD-earlier.CostUSD, 0)),
	}
}

// roundCost keeps the error of binary fractions from gathering in a sum, and from showing.
func roundCost(dollars float64) float64 { return math.Round(dollars*1e9) / 1e9 }

// Budget is how much a family may spend. Zero is no limit.
type Budget struct {
	MaxTokens int64   `json:"max_tokens,omitempty" doc:"Its family is stopped once it has used this many, input and output, cached or not."`
	MaxCost   float64 `json:"max_cost,omitempty" doc:"Its family is stopped once its providers have reported this many US dollars."`
}

// IsReachedBy reports whether so much has used it up.
func (b Budget) IsReachedBy(u Usage) bool {
	return b.MaxTokens > 0 && u.Tokens() >= b.MaxTokens || b.MaxCost > 0 && u.CostUSD >= b.MaxCost
}

// Context is how full a conversation is, in tokens, as its provider last said.
type Context struct {
	Used int64 `json:"used"`
	Size int64 `json:"size,omitempty" doc:"Of the model's window, if that is known."`
}

// RateLimit is the nearest limit on an account, as its provider last said. It means nothing once it has reset.
type RateLimit struct {
	UsedPercent int       `json:"used_percent,omitempty"`
	Reached     bool      `json:"reached,omitempty"`
	ResetsAt    time.Time `json:"resets_at,omitzero" required:"false"`
}

// Grouping says what each row of a UsageReport is.
type Grouping string

// The groupings.
const (
	ByDay      Grouping = "day"
	ByProvider Grouping = "provider"
	ByThread   Grouping = "thread"
	ByFamily   Grouping = "family"
)

// UsageReport is what was spent in some time, by deleted threads too.
type UsageReport struct {
	Items []UsageRow `json:"items" doc:"Days are newest first, and all else has the most tokens first."`
	More  int        `json:"more,omitempty" doc:"How many rows are past the limit. The total has them."`
	Total Usage      `json:"total"`
}

// UsageRow is what was spent on one day, or by one provider, thread or family.
type UsageRow struct {
	Key     string `json:"key" doc:"A date, a provider's name or a thread's id."`
	Name    string `json:"name,omitempty"`
	Title   string `json:"title,omitempty"`
	Deleted bool   `json:"deleted,omitempty"`
	Usage
	UnpricedTokens int64 `json:"unpriced_tokens,omitempty" doc:"Those of threads for which no cost was reported in the whole time."`
}
