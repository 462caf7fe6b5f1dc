package codex

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

type userInput struct {
	Questions []struct {
		ID      string `json:"id"`
		Header  string `json:"header"`
		Text    string `json:"question"`
		Secret  bool   `json:"isSecret"`
		Options []struct {
			Label       string `json:"label"`
			Description string `json:"description"`
		} `json:"options"`
	} `json:"questions"`
}

func (p *userInput) ask(requestContext) (provider.Asked, error) {
	ask := record.Ask{Kind: record.RequestQuestion}
	var headers []string
	for _, q := range p.Questions {
		question := record.Question{ID: q.ID, Text: q.Text}
		if q.Secret {
			question.Text += " (Codex marks this as a secret. Reeve stores and shows every answer.)"
		}
		for _, option := range q.Options {
			question.Options = append(question.Options, option.Label)
			question.Descriptions = append(question.Descriptions, option.Description)
		}
		ask.Questions = append(ask.Questions, question)
		headers = append(headers, cmp.Or(q.Header, q.Text))
	}
	ask.Title = strings.Join(headers, ", ")
	if len(p.Questions) > 0 {
		ask.NoteWith = wire.Decisions(false)
	}
	return provider.Asked{Ask: ask}, nil
}

// A question cannot be refused, only left without answers. A note goes among the last one's, marked as Codex's own terminal does.
func (p *userInput) result(v record.Verdict) object {
	answers := object{}
	for i, q := range p.Questions {
		given := v.Answers[q.ID]
		if v.Message != "" && i == len(p.Questions)-1 {
			given = slices.Concat(given, []string{"user_note: " + v.Message})
		}
		if len(given) > 0 {
			answers[q.ID] = object{"answers": given}
		}
	}
	return object{"answers": answers}
}

// asyncQuestion is part of a message. The agent goes on, and a later prompt answers it.
type asyncQuestion struct {
	Title   string   `json:"title"`
	Options []string `json:"options"`
}

func leftQuestion(questions []asyncQuestion) (left provider.LeftQuestion) {
	for i, q := range questions {
		left.Questions = append(left.Questions, record.Question{ID: "q" + strconv.Itoa(i+1), Text: q.Title, Options: q.Options})
	}
	return left
}

// elicitation is an MCP server's question, or else Codex's own: whether to call the server's tool.
type elicitation struct {
	Server  string          `json:"serverName"`
	Mode    string          `json:"mode"`
	Message string          `json:"message"`
	URL     string          `json:"url"`
	Schema  json.RawMessage `json:"requestedSchema"`
	Meta    struct {
		ApprovalKind string          `json:"codex_approval_kind"`
		Persist      any             `json:"persist"` // a name, or a list of them
		Tool         string          `json:"tool_name"`
		Arguments    json.RawMessage `json:"tool_params"`
	} `json:"_meta"`
}

func (p *elicitation) isApproval() bool { return p.Meta.ApprovalKind == "mcp_tool_call" }

func (p *elicitation) ask(in requestContext) (provider.Asked, error) {
	switch {
	case p.isApproval():
		return p.approval(in.item), nil
	case p.Mode == "openai/userVerification":
		return provider.Asked{}, errors.New("it needs a proof of identity that only Codex's own apps can give")
	}
	return provider.Asked{Ask: record.Ask{
		Kind: record.RequestElicitation, Title: strings.TrimSpace(p.Server + ": " + p.Message + " " + p.URL), Schema: wire.Present(p.Schema),
	}}, nil
}

func (p *elicitation) approval(about *item) provider.Asked {
	tool := p.Meta.Tool
	if tool == "" && about != nil {
		tool = about.Tool
	}
	asked := provider.Asked{Ask: record.Ask{Kind: record.RequestTool, Title: p.Message, Tool: p.Server + "." + tool, Input: wire.Present(p.Meta.Arguments)}}
	// Codex offers to remember an answer unless the user's settings say to ask each time.
	offers, _ := p.Meta.Persist.([]any)
	asked.ForPerson = p.Meta.Persist != "session" && !slices.Contains(offers, "session")
	if tool != "" {
		asked.Scopes = []string{wire.Scope("tool", p.Server, tool)}
		asked.NamesTool = true
	}
	return asked
}

func (p *elicitation) result(v record.Verdict) object {
	if v.Decision != record.Allow && p.isApproval() {
		return object{"action": "decline"}
	}
	return wire.Elicited(v)
}
