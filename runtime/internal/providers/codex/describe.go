package codex

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

const paragraph = "\n\n"

// item has the fields of every type of item that is shown.
type item struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Status   string `json:"status"`
	ClientID string `json:"clientId"`

	Text      string          `json:"text"`
	Summary   []string        `json:"summary"`
	Content   json.RawMessage `json:"content"` // its shape depends on the type
	Questions []asyncQuestion `json:"questions"`

	shellCommand
	Output   string   `json:"aggregatedOutput"`
	ExitCode int      `json:"exitCode"`
	Changes  []change `json:"changes"`

	Server string          `json:"server"`
	Tool   string          `json:"tool"`
	Result json.RawMessage `json:"result"` // likewise
	Error  turnError       `json:"error"`

	Query     string `json:"query"`
	Path      string `json:"path"`
	SavedPath string `json:"savedPath"`
	Prompt    string `json:"prompt"`
	Review    string `json:"review"`

	Receivers   []string `json:"receiverThreadIds"`
	Activity    string   `json:"kind"`
	AgentThread string   `json:"agentThreadId"`
	AgentPath   string   `json:"agentPath"`
}

type shellCommand struct {
	Command string `json:"command"`
	Actions []struct {
		Type    string `json:"type"`
		Command string `json:"command"`
	} `json:"commandActions"`
}

// script is the command without the shell that wraps it. An action that Codex
// has recognised may be only a part of the script, and so is not used.
func (s shellCommand) script() string {
	if len(s.Actions) == 1 && s.Actions[0].Type == "unknown" {
		return s.Actions[0].Command
	}
	return s.Command
}

// kind returns "" for an item that is not shown. An unknown type is taken for a new tool.
func (i *item) kind() record.ItemKind {
	switch i.Type {
	case "userMessage", "hookPrompt", "functionCallOutput":
		return ""
	case "plan":
		return "" // it is shown as a plan, once it is whole
	case "agentMessage":
		return record.ItemMessage
	case "reasoning":
		return record.ItemReasoning
	case "subAgentActivity":
		if i.Activity == "completed" {
			return "" // it comes under a turn that may be long over, and the subagent's own end says as much
		}
	}
	return record.ItemTool
}

func (i *item) title() string {
	switch i.Type {
	case "agentMessage", "reasoning":
		return ""
	case "commandExecution":
		return i.script()
	case "fileChange":
		return changeTitle(i.Changes)
	case "mcpToolCall":
		return i.Server + "." + i.Tool
	case "webSearch":
		return strings.TrimSpace("search the web " + i.Query)
	case "imageView":
		return "view " + i.Path
	case "subAgentActivity":
		return "subagent " + i.AgentPath + " " + i.Activity
	case "contextCompaction":
		return "compact the context"
	}
	return cmp.Or(i.Tool, i.Type)
}

// text is all that a completed item has to show.
func (i *item) text() string {
	switch i.Type {
	case "agentMessage":
		return i.Text + i.questions()
	case "reasoning":
		var raw []string
		if len(i.Summary) == 0 && json.Unmarshal(i.Content, &raw) == nil {
			return strings.Join(raw, paragraph)
		}
		return strings.Join(i.Summary, paragraph)
	case "fileChange":
		return unifiedDiff(i.Changes)
	case "mcpToolCall":
		return cmp.Or(i.Error.Message, mcpText(i.Result))
	}
	return cmp.Or(i.Text, i.Output, i.Prompt, i.Review, i.SavedPath)
}

// questions spells out those that the message's own text leaves out.
func (i *item) questions() string {
	var text strings.Builder
	for _, q := range i.Questions {
		if !strings.Contains(i.Text, q.Title) {
			text.WriteString(paragraph + strings.Join(append([]string{q.Title}, q.Options...), "\n- "))
		}
	}
	return text.String()
}

func mcpText(raw json.RawMessage) string {
	var result struct {
		Content []struct {
			Type string `json:"type"`
			Text string `json:"text"`
		} `json:"content"`
		Structured json.RawMessage `json:"structuredContent"`
	}
	if json.Unmarshal(raw, &result) != nil {
		return string(raw)
	}
	if len(result.Content) == 0 {
		return string(wire.Present(result.Structured))
	}
	texts := make([]string, len(result.Content))
	for i, content := range result.Content {
		texts[i] = cmp.Or(content.Text, "["+content.Type+"]")
	}
	return strings.Join(texts, "\n")
}
