package claude

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// result ends a turn. Its subtype is "success" even after a model's error.
type result struct {
	Conversation   string   `json:"session_id"`
	IsError        bool     `json:"is_error"`
	Reason         string   `json:"terminal_reason"` // absent if the model was not called
	ModelCalls     int      `json:"num_turns"`
	Text           string   `json:"result"`
	Errors         []string `json:"errors"`
	StartupFailure string   `json:"startup_failure_reason"`
	APIStatus      int      `json:"api_error_status"`

	Cost   float64               `json:"total_cost_usd"`
	Models map[string]modelUsage `json:"modelUsage"`
}

// cutShort words the reasons for which Claude leaves a turn unfinished, and reports no error.
var cutShort = map[string]string{
	"hook_stopped":        "a hook stopped the turn",
	"stop_hook_prevented": "a Stop hook stopped the turn",
	"tool_deferred":       "a hook deferred a tool's call, which has not run",
}

func (r result) problem() string {
	problem := cmp.Or(r.Text, strings.Join(r.Errors, "\n"), r.Reason, "no reason was given")
	if strings.Contains(problem, "run /login") { // a command of its terminal interface
		problem += " (outside Reeve: claude auth login)"
	}
	return problem
}

func (r result) outcome() provider.TurnEnded {
	switch {
	case strings.HasPrefix(r.Reason, "aborted"):
		return provider.TurnEnded{Status: record.Interrupted}
	case r.IsError:
		return provider.TurnEnded{Status: record.Failed, Error: r.problem(), RateLimited: r.APIStatus == http.StatusTooManyRequests}
	case r.Reason != "" && r.Reason != "completed":
		return provider.TurnEnded{Status: record.Failed, Error: "Claude did not finish: " + cmp.Or(cutShort[r.Reason], r.Reason)}
	}
	return provider.TurnEnded{Status: record.Completed}
}
