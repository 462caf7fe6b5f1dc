package claude

import (
	"fmt"
	"slices"

	"github.com/reeve-runtime/reeve/actors/provider"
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

type information struct {
	origin
	Text string `json:"content"`
}

func informed(step *provider.Step, m information) {
	if m.Text != "" {
		notice(step, m.speaker(), "%s", m.Text)
	}
}

func compacted(step *provider.Step, m origin) {
	notice(step, m.speaker(), "Claude has compacted its context.")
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
