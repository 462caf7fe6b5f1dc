package claude

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

func notice(step *provider.Step, from provider.Speaker, format string, args ...any) {
	step.Emit(from, provider.Notice{Text: fmt.Sprintf(format, args...)})
}

type retry struct {
	origin
	Attempt int    `json:"attempt"`
	Limit   int    `json:"max_retries"`
	Status  int    `json:"error_status"`
	Error   string `json:"error"`
}

func retrying(step *provider.Step, m retry) {
	if m.Status != 0 {
		m.Error += fmt.Sprintf(", HTTP %d", m.Status)
	}
	notice(step, m.speaker(), "The call of the model failed (%s). Claude tries again: %d of %d.", m.Error, m.Attempt, m.Limit)
}

// progress is mostly a heartbeat, but also where a subagent's retries are told.
type progress struct {
	Retry *struct {
		retry
		Category string `json:"error_category"`
	} `json:"subagent_retry"`
}

func progressed(step *provider.Step, m progress) {
	if m.Retry != nil {
		m.Retry.Error = m.Retry.Category
		retrying(step, m.Retry.retry)
	}
}

type information struct {
	origin
	Text   string `json:"content"`
	Prompt struct {
		Outcome string `json:"kind"`
	} `json:"prompt_submit_outcome"`
}

func (c *codec) informed(step *provider.Step, m information) {
	c.promptBlocked = c.promptBlocked || strings.HasSuffix(m.Prompt.Outcome, "_by_hook")
	if m.Text != "" {
		notice(step, m.speaker(), "%s", m.Text)
	}
}

type compaction struct {
	origin
	Sizes struct {
		After int64 `json:"post_tokens"`
	} `json:"compact_metadata"`
}

func (c *codec) compactionEnded(step *provider.Step, m compaction) {
	notice(step, m.speaker(), "Claude has compacted its context.")
	if m.speaker() == mainAgent {
		c.compacted = true
		c.reportContext(step, record.Context{Used: m.Sizes.After})
	}
}

type server struct {
	Name   string `json:"name"`
	Status string `json:"status"`
}

// noteServers reports each failure once, though every turn lists it.
func (c *codec) noteServers(step *provider.Step, servers []server) {
	known := c.failedServers
	c.failedServers = nil
	for _, s := range servers {
		if s.Status != "failed" {
			continue
		}
		c.failedServers = append(c.failedServers, s.Name)
		if !slices.Contains(known, s.Name) {
			notice(step, mainAgent, "Claude cannot connect to the MCP server %s, and goes on without its tools.", s.Name)
		}
	}
}
