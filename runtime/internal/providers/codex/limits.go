package codex

import (
	"encoding/json"
	"net/http"
	"time"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// limitWindow is one of a subscription's limits.
type limitWindow struct {
	UsedPercent float64 `json:"usedPercent"`
	ResetsAt    int64   `json:"resetsAt"`
}

type limitsParams struct {
	Limits struct {
		ID        string       `json:"limitId"`
		Primary   *limitWindow `json:"primary"`
		Secondary *limitWindow `json:"secondary"`
	} `json:"rateLimits"`
}

// nearestLimit is what was last reported.
type nearestLimit struct {
	record.RateLimit
	id string // of its pair of windows, as a model may have a pair of its own
}

// isNearer takes, of two that are as full, the one that holds for longer.
func isNearer(a, b record.RateLimit) bool {
	return a.UsedPercent > b.UsedPercent || a.UsedPercent == b.UsedPercent && a.ResetsAt.After(b.ResetsAt)
}

// limitsUpdated follows every call of the model, even where there are no limits to tell of.
func (c *codec) limitsUpdated(step *provider.Step, params limitsParams) {
	var nearest record.RateLimit
	for _, w := range []*limitWindow{params.Limits.Primary, params.Limits.Secondary} {
		if w == nil {
			continue
		}
		limit := record.RateLimit{UsedPercent: int(min(w.UsedPercent, 100)), Reached: w.UsedPercent >= 100}
		if w.ResetsAt > 0 {
			limit.ResetsAt = time.Unix(w.ResetsAt, 0).UTC()
		}
		if isNearer(limit, nearest) {
			nearest = limit
		}
	}
	isNews := params.Limits.ID == c.limit.id || isNearer(nearest, c.limit.RateLimit)
	if isNews && nearest != (record.RateLimit{}) && nearest != c.limit.RateLimit {
		c.limit = nearestLimit{RateLimit: nearest, id: params.Limits.ID}
		step.Emit(latest, provider.Limited{RateLimit: nearest})
	}
}

// refusedByLimit forgets one that was not reached, whose reset is no time to try again.
func (c *codec) refusedByLimit(step *provider.Step) {
	if !c.limit.Reached {
		c.limit = nearestLimit{}
		step.Emit(latest, provider.Limited{})
	}
}

// isRateLimit reads a code that is a name, or else an object with one member.
func (e turnError) isRateLimit() bool {
	var name string
	if json.Unmarshal(e.Code, &name) == nil {
		return name == "usageLimitExceeded" || name == "rateLimitExceeded"
	}
	var members map[string]struct {
		Status int `json:"httpStatusCode"`
	}
	_ = json.Unmarshal(e.Code, &members) // any other shape is no rate limit
	for _, member := range members {
		if member.Status == http.StatusTooManyRequests {
			return true
		}
	}
	return false
}
