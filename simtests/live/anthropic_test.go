//go:build live && linux

package live

import (
	"encoding/json"
	"fmt"
	"strings"
)

// anthropic is Anthropic's Messages API.
type anthropic struct{}

func (anthropic) path() string { return "/v1/messages" }

func (anthropic) read(_ string, body []byte) (asking, error) {
	var request struct {
		Model    string
		Tools    []json.RawMessage
		Messages []struct {
			Role    string
			Content json.RawMessage
		}
	}
	err := json.Unmarshal(body, &request)
	a := asking{model: request.Model, hasTools: len(request.Tools) > 0}
	for _, m := range request.Messages {
		var (
			whole  string
			blocks []struct {
				Type, Text string
				Content    content
			}
		)
		if json.Unmarshal(m.Content, &whole) == nil {
			a.messages = append(a.messages, message{m.Role, whole})
		} else if err := json.Unmarshal(m.Content, &blocks); err != nil {
			return a, err
		}
		for _, block := range blocks {
			if block.Type == "tool_result" {
				a.messages = append(a.messages, message{"tool", string(block.Content)})
			} else {
				a.messages = append(a.messages, message{m.Role, block.Text})
			}
		}
	}
	return a, err
}

func (anthropic) events(id string, r reply) []any {
	events := []any{object{"type": "message_start", "message": object{
		"id": "msg_" + id, "type": "message", "role": "assistant", "model": "scripted", "content": []object{},
		"usage": object{"input_tokens": inputTokens - cachedTokens, "cache_read_input_tokens": cachedTokens, "output_tokens": 1},
	}}}
	index := 0
	block := func(start object, deltas ...object) {
		events = append(events, object{"type": "content_block_start", "index": index, "content_block": start})
		for _, delta := range deltas {
			events = append(events, object{"type": "content_block_delta", "index": index, "delta": delta})
		}
		events = append(events, object{"type": "content_block_stop", "index": index})
		index++
	}
	if r.thought != "" {
		block(object{"type": "thinking", "thinking": ""},
			object{"type": "thinking_delta", "thinking": r.thought}, object{"type": "signature_delta", "signature": "signed"})
	}
	if r.text != "" {
		var deltas []object
		for word := range strings.SplitAfterSeq(r.text, " ") {
			deltas = append(deltas, object{"type": "text_delta", "text": word})
		}
		block(object{"type": "text", "text": ""}, deltas...)
	}
	stop := "end_turn"
	if r.cutOff {
		stop = "max_tokens"
	}
	for i, c := range r.calls {
		stop = "tool_use"
		block(object{"type": "tool_use", "id": fmt.Sprintf("toolu_%s_%d", id, i), "name": c.tool, "input": object{}},
			object{"type": "input_json_delta", "partial_json": toJSON(c.arguments)})
	}
	return append(events,
		object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": outputTokens}},
		object{"type": "message_stop"})
}
