package claude

import (
	"math"
	"time"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// limitWindow is one of a subscription's limits.
type limitWindow struct {
	Used     float64 `json:"utilization"` // of 1
	ResetsAt int64   `json:"resetsAt"`
}

// limitInfo has, beside all the windows, the one that its status is about.
type limitInfo struct {
	limitWindow
	Status    string                 `json:"status"`
	OnOverage bool                   `json:"isUsingOverage"`
	Windows   map[string]limitWindow `json:"unifiedWindows"`
}

// limitNews is a rate_limit_event, which comes only with a change, or the details of a call that was refused.
type limitNews struct {
	Info *limitInfo `json:"rate_limit_info"`
}

func (i limitInfo) nearest() record.RateLimit {
	isReached := i.Status == "rejected" && !i.OnOverage
	nearest := i.limitWindow
	if isReached {
		nearest.Used = 1
	}
	for _, w := range i.Windows {
		isNearer := w.Used > nearest.Used || w.Used == nearest.Used && w.ResetsAt > nearest.ResetsAt
		if isNearer && !isReached {
			nearest = w
		}
	}
	limit := record.RateLimit{UsedPercent: int(math.Round(min(nearest.Used, 1) * 100)), Reached: isReached}
	if nearest.ResetsAt > 0 {
		limit.ResetsAt = time.Unix(nearest.ResetsAt, 0).UTC()
	}
	return limit
}

func limited(step *provider.Step, m limitNews) {
	if m.Info != nil {
		step.Emit(mainAgent, provider.Limited{RateLimit: m.Info.nearest()})
	}
}

// refusedByLimit forgets what was known if the refusal has no details: the reset of another limit is no time to try again.
func refusedByLimit(step *provider.Step, details limitNews) {
	if details.Info == nil {
		step.Emit(mainAgent, provider.Limited{})
	}
	limited(step, details)
}
