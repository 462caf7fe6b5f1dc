package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/reeve-runtime/reeve/runtime/internal/lazy"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

func (c *codec) askQuestions(step *provider.Step, id json.RawMessage, p permission, asked provider.Asked) error {
	var input struct {
		Questions []struct {
			Text     string `json:"question"`
			Header   string `json:"header"`
			Multiple bool   `json:"multiSelect"`
			Options  []struct {
				Label       string `json:"label"`
				Description string `json:"description"`
			} `json:"options"`
		} `json:"questions"`
	}
	var whole object
	if err := cmp.Or(wire.UnmarshalInput(p.Input, &input), json.Unmarshal(p.Input, &whole)); err != nil {
		return err
	}
	if len(input.Questions) == 0 {
		return errors.New("the request has no question")
	}
	var headers []string
	for i, q := range input.Questions {
		question := record.Question{ID: strconv.Itoa(i + 1), Text: q.Text, Multiple: q.Multiple}
		for _, option := range q.Options {
			question.Options = append(question.Options, option.Label)
			question.Descriptions = append(question.Descriptions, option.Description)
		}
		asked.Questions = append(asked.Questions, question)
		headers = append(headers, cmp.Or(q.Header, q.Text))
	}
	asked.Kind = record.RequestQuestion
	asked.Title = strings.Join(headers, ", ")
	asked.Decisions = wire.Decisions(false)
	asked.NoteWith = asked.Decisions
	asked.Ref = c.requests.Add(id, request{from: p.speaker(), result: func(v record.Verdict) object {
		if v.Decision != record.Allow {
			return denial(v)
		}
		answers := object{}
		for _, q := range asked.Questions {
			answers[q.Text] = strings.Join(v.Answers[q.ID], ", ")
		}
		whole["answers"] = answers
		delete(whole, "annotations") // or the model could write the person's note itself
		if v.Message != "" {
			whole["annotations"] = object{asked.Questions[len(asked.Questions)-1].Text: object{"notes": v.Message}}
		}
		return object{"behavior": "allow", "updatedInput": whole}
	}})
	step.Emit(p.speaker(), asked)
	return nil
}

func (c *codec) elicit(step *provider.Step, m controlRequest) error {
	var e struct {
		Server  string          `json:"mcp_server_name"`
		Message string          `json:"message"`
		URL     string          `json:"url"`
		Schema  json.RawMessage `json:"requested_schema"`
	}
	if err := json.Unmarshal(m.Request, &e); err != nil {
		return err
	}
	from, item := c.callerOf(e.Server)
	step.Emit(from, provider.Asked{
		Ref: c.requests.Add(m.ID, request{from: from, result: wire.Elicited}), Item: item,
		Ask: record.Ask{
			Kind: record.RequestElicitation, Title: strings.TrimSpace(e.Server + ": " + e.Message + " " + e.URL),
			Schema: wire.Present(e.Schema), Decisions: wire.Decisions(false),
		},
	})
	return nil
}

// notInToolName matches what Claude replaces in a server's name, to make it part of a tool's.
var notInToolName = lazy.Regexp(`[^a-zA-Z0-9_-]`)

// callerOf tells by the open calls whom a server is asking, since an elicitation names no agent and no call.
func (c *codec) callerOf(server string) (from provider.Speaker, item string) {
	prefix := mcpPrefix + notInToolName().ReplaceAllString(server, "_") + "__"
	from = unidentified
	for _, t := range c.tools {
		switch {
		case !strings.HasPrefix(t.name, prefix):
		case from == unidentified:
			from = t.from
			item = t.ref
		case from == t.from:
			item = ""
		default:
			return unidentified, ""
		}
	}
	return from, item
}
