package claude

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

const mcpPrefix = "mcp__"

// tool is a call that has had no result.
type tool struct {
	ref   string // empty while it is not shown
	from  provider.Speaker
	name  string
	input json.RawMessage // if it writes the checklist
}

func (c *codec) toolCalled(step *provider.Step, from provider.Speaker, b block) {
	t := &tool{from: from, name: b.Name}
	c.tools[b.ID] = t
	if writesChecklist(b.Name) {
		t.input = b.Input
		return
	}
	if b.Name == planTool {
		if plan, _ := planIn(b.Input); plan != "" {
			step.Emit(from, provider.Planned{Text: plan})
		}
	}
	t.ref = c.startItem(step, from, record.ItemTool, title(b.Name, b.Input))
}

func (c *codec) toolsReturned(step *provider.Step, m utterance) {
	for _, b := range m.Message.Content {
		t := c.tools[b.Call]
		if b.Type != "tool_result" || t == nil {
			continue
		}
		delete(c.tools, b.Call)
		c.callReturned(step, b.Call, b.IsError)
		status := record.Done
		if b.IsError || t.ref == "" && isRefusal(m.Output) {
			status = record.Failed
		}
		switch {
		case t.ref != "":
			endItem(step, t.from, t.ref, b.Content.text(), status)
		case status == record.Failed:
			endItem(step, t.from, c.startItem(step, t.from, record.ItemTool, t.name), b.Content.text(), status)
		default:
			c.checklistWritten(step, t, m.Output)
		}
		if asker := c.tasks[t.from.Subagent]; asker.hasSpent() {
			c.refreshTotals(step, asker)
		}
		if t.from == mainAgent && !c.run.wasInterrupted() {
			c.news = nil // it goes to the model along with this result
		}
	}
}

// abandonTools closes the calls that will never have a result.
func (c *codec) abandonTools(step *provider.Step, match func(provider.Speaker) bool) {
	for _, id := range slices.Sorted(maps.Keys(c.tools)) {
		t := c.tools[id]
		if !match(t.from) {
			continue
		}
		delete(c.tools, id)
		if t.ref != "" {
			endItem(step, t.from, t.ref, "", record.Interrupted)
		}
	}
}

// toolName gives an MCP server's tool the name that it has with every provider.
func toolName(name string) string {
	if rest, isMCP := strings.CutPrefix(name, mcpPrefix); isMCP {
		return strings.Replace(rest, "__", ".", 1)
	}
	return name
}

func title(name string, input []byte) string {
	var fields map[string]wire.Borrowed
	if strings.HasPrefix(name, mcpPrefix) || json.Unmarshal(input, &fields) != nil {
		return toolName(name)
	}
	subject := ""
	for _, key := range []string{"command", "file_path", "notebook_path", "pattern", "url", "query", "skill", "description"} {
		var text string
		_ = json.Unmarshal(fields[key], &text) // one that is missing, or is no text, is passed over
		subject = cmp.Or(subject, text)
	}
	if name == "Bash" {
		return subject
	}
	return strings.TrimSpace(name + " " + subject)
}
