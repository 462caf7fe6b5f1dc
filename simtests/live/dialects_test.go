//go:build live && linux

package live

import (
	"encoding/json"
	"fmt"
	"strings"
)

// content is a message's text, which both APIs give as a string or as a list of parts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []struct {
		Text   string
		Sealed string `json:"encrypted_content"` // how Codex passes on what one agent's model wrote for another
	}
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	for _, part := range parts {
		*c += content(part.Text + part.Sealed)
	}
	return nil
}

// responses is OpenAI's Responses API.
type responses struct{}

func (responses) path() string { return "/v1/responses" }

func (responses) read(_ string, body []byte) (asking, error) {
	var request struct {
		Model string
		Tools []json.RawMessage
		Input []struct {
			Type, Role      string
			Content, Output content
		}
		Text struct{ Format struct{ Type string } }
	}
	err := json.Unmarshal(body, &request)
	a := asking{model: request.Model, hasTools: len(request.Tools) > 0}
	for _, item := range request.Input {
		a.hasTools = a.hasTools || item.Type == "additional_tools"
		if strings.HasSuffix(item.Type, "call_output") {
			item.Role = "tool"
		}
		if item.Type == "agent_message" { // from one of Codex's agents to another
			item.Role = "user"
		}
		a.messages = append(a.messages, message{item.Role, string(item.Content + item.Output)})
	}
	a.hasTools = a.hasTools && request.Text.Format.Type != "json_schema" // Codex's terminal asks so for a title
	return a, err
}

func (responses) events(id string, r reply) (events []any) {
	item := func(stage string, item object) {
		events = append(events, object{"type": "response.output_item." + stage, "item": item})
	}
	if r.thought != "" {
		item("done", object{"type": "reasoning", "id": "rs_" + id, "summary": []object{{"type": "summary_text", "text": r.thought}}})
	}
	if r.text != "" {
		item("added", object{"type": "message", "role": "assistant", "id": "msg_" + id, "content": []object{}})
		for word := range strings.SplitAfterSeq(r.text, " ") {
			events = append(events, object{"type": "response.output_text.delta", "delta": word})
		}
		item("done", object{"type": "message", "role": "assistant", "id": "msg_" + id, "content": []object{{"type": "output_text", "text": r.text}}})
	}
	for i, c := range r.calls {
		called := object{"type": "custom_tool_call", "call_id": fmt.Sprintf("call_%s_%d", id, i), "name": c.tool}
		if c.namespace != "" {
			called["namespace"] = c.namespace
		}
		if c.freeform != "" {
			called["input"] = c.freeform
		} else {
			called["type"], called["arguments"] = "function_call", toJSON(c.arguments)
		}
		item("done", called)
	}
	if r.cutOff {
		return append(events, object{"type": "response.incomplete", "response": object{"id": "resp_" + id, "incomplete_details": object{"reason": "max_output_tokens"}}})
	}
	return append(events, object{"type": "response.completed", "response": object{"id": "resp_" + id, "usage": object{
		"input_tokens": inputTokens, "input_tokens_details": object{"cached_tokens": cachedTokens},
		"output_tokens": outputTokens, "total_tokens": inputTokens + outputTokens,
	}}})
}

// chatCompletions is OpenAI's Chat Completions API.
type chatCompletions struct{}

func (chatCompletions) path() string { return "/v1/chat/completions" }

func (chatCompletions) read(_ string, body []byte) (asking, error) {
	var request struct {
		Model    string
		Tools    []json.RawMessage
		Messages []struct {
			Role    string
			Content content
		}
	}
	err := json.Unmarshal(body, &request)
	a := asking{model: request.Model, hasTools: len(request.Tools) > 0}
	for _, m := range request.Messages {
		a.messages = append(a.messages, message{m.Role, string(m.Content)})
	}
	return a, err
}

func (chatCompletions) events(id string, r reply) (events []any) {
	delta := func(delta object) {
		events = append(events, object{"id": id, "choices": []object{{"index": 0, "delta": delta}}})
	}
	if r.thought != "" {
		delta(object{"reasoning_content": r.thought})
	}
	for word := range strings.SplitAfterSeq(r.text, " ") {
		delta(object{"content": word})
	}
	finish := "stop"
	if r.cutOff {
		finish = "length"
	}
	for i, c := range r.calls {
		finish = "tool_calls"
		delta(object{"tool_calls": []object{{
			"index": i, "id": fmt.Sprintf("call_%s_%d", id, i), "type": "function",
			"function": object{"name": c.tool, "arguments": toJSON(c.arguments)},
		}}})
	}
	return append(events, object{"id": id, "choices": []object{{"index": 0, "delta": object{}, "finish_reason": finish}}, "usage": object{
		"prompt_tokens": inputTokens, "prompt_tokens_details": object{"cached_tokens": cachedTokens},
		"completion_tokens": outputTokens, "total_tokens": inputTokens + outputTokens,
	}}, "[DONE]")
}
