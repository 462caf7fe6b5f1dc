package acp

import (
	"fmt"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
)

type promptResult struct {
	StopReason string `json:"stopReason"`
	Usage      usage  `json:"usage"`
}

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
		u.Input, u.Output = u.Input+u.CachedRead+u.CachedWrite, u.Output+u.Thought
	}
	return record.Usage{InputTokens: u.Input, CachedInputTokens: u.CachedRead, OutputTokens: u.Output}
}

func (c *codec) prompt(step *provider.Step, text string) {
	c.root.begin(step)
	params := object{"sessionId": c.session, "prompt": []object{{"type": "text", "text": text}}}
	jsonrpc.Call(&c.peer, step, "session/prompt", params, func(step *provider.Step, result promptResult, err error) {
		c.root.end()
		if result.Usage != (usage{}) {
			step.Emit(latest, provider.Used{Usage: result.Usage.count()})
		}
		step.Emit(latest, turnEnded(result.StopReason, err))
	})
}

func turnEnded(stopReason string, err error) provider.TurnEnded {
	switch {
	case err != nil:
		return provider.TurnEnded{Status: record.Failed, Error: err.Error()}
	case stopReason == "cancelled":
		return provider.TurnEnded{Status: record.Interrupted}
	case stopReason == "error", stopReason == "refusal", stopReason == "max_tokens", stopReason == "max_turn_requests":
		return provider.TurnEnded{Status: record.Failed, Error: fmt.Sprintf("the agent stopped before it was done: %s", stopReason)}
	}
	return provider.TurnEnded{Status: record.Completed}
}
