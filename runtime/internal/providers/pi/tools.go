package pi

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// tool is an open call. It opens before it is approved, and each update repeats its output so far.
type tool struct {
	ref    string
	output wire.Output
}

type toolEvent struct {
	Type    string          `json:"type"`
	Call    string          `json:"toolCallId"`
	Tool    string          `json:"toolName"`
	Input   json.RawMessage `json:"args"`
	Partial toolResult      `json:"partialResult"`
	Result  toolResult      `json:"result"`
	IsError bool            `json:"isError"`
}

type toolResult struct {
	Content content `json:"content"`
}

func (c *codec) useTool(step *provider.Step, event toolEvent) {
	switch t := c.tools[event.Call]; {
	case t == nil && event.Type == "tool_execution_start":
		t = &tool{ref: c.newRef()}
		c.tools[event.Call] = t
		step.Emit(latest, provider.ItemStarted{Ref: t.ref, Kind: record.ItemTool, Title: title(event.Tool, event.Input)})
	case t == nil:
	case event.Type == "tool_execution_update":
		t.show(step, event.Partial, false)
	case event.Type == "tool_execution_end":
		c.withdraw(step, func(d *dialog) bool { return d.holdsUp(event.Call) })
		delete(c.tools, event.Call)
		t.show(step, event.Result, true)
		status := record.Done
		if event.IsError {
			status = record.Failed
		}
		step.Emit(latest, provider.ItemEnded{Ref: t.ref, Status: status})
	}
}

func (t *tool) show(step *provider.Step, result toolResult, final bool) {
	added := t.output.Added(result.Content.text(), final)
	if added != "" {
		step.Emit(latest, provider.ItemText{Ref: t.ref, Text: added})
	}
}

func title(tool string, input json.RawMessage) string {
	if command, isCommand := commandOf(tool, input); isCommand {
		return command
	}
	var subject struct {
		Pattern string `json:"pattern"`
		Path    string `json:"path"`
	}
	_ = wire.UnmarshalInput(input, &subject) // any other input leaves just the name
	return strings.TrimSpace(tool + " " + cmp.Or(subject.Pattern, subject.Path))
}

func isShell(tool string) bool { return tool == "bash" || tool == "powershell" }

// commandOf returns the command of a call that is nothing more. An extension can put its own shell in the place of Pi's.
func commandOf(tool string, input json.RawMessage) (command string, isCommand bool) {
	var fields map[string]any
	if !isShell(tool) || json.Unmarshal(input, &fields) != nil {
		return "", false
	}
	delete(fields, "timeout")
	command, isCommand = fields["command"].(string)
	return command, isCommand && len(fields) == 1
}
