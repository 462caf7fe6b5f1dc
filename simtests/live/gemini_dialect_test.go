//go:build live && linux

package live

import (
	"encoding/json"
	"path"
	"strings"
)

// generateContent is Google's Gemini API.
type generateContent struct{}

func (generateContent) path() string { return "/v1beta/models/{method}" }

func (generateContent) read(urlPath string, body []byte) (asking, error) {
	var request struct {
		Tools    []json.RawMessage
		Contents []struct {
			Role  string
			Parts []struct {
				Text             string
				FunctionResponse json.RawMessage
			}
		}
	}
	err := json.Unmarshal(body, &request)
	model, _, _ := strings.Cut(path.Base(urlPath), ":")
	a := asking{model: model, hasTools: len(request.Tools) > 0}
	for _, content := range request.Contents {
		for _, part := range content.Parts {
			if part.FunctionResponse != nil {
				a.messages = append(a.messages, message{"tool", string(part.FunctionResponse)})
			} else {
				a.messages = append(a.messages, message{content.Role, part.Text})
			}
		}
	}
	return a, err
}

func (generateContent) events(_ string, r reply) (events []any) {
	candidate := func(parts ...object) object { return object{"content": object{"role": "model", "parts": parts}} }
	if r.thought != "" {
		events = append(events, object{"candidates": []object{candidate(object{"thought": true, "text": r.thought})}})
	}
	var parts []object
	if r.text != "" {
		parts = append(parts, object{"text": r.text})
	}
	for _, c := range r.calls {
		parts = append(parts, object{"functionCall": object{"name": c.tool, "args": c.arguments}})
	}
	last := candidate(parts...)
	last["finishReason"] = "STOP"
	if r.cutOff {
		last["finishReason"] = "MAX_TOKENS"
	}
	return append(events, object{"candidates": []object{last}, "usageMetadata": object{
		"promptTokenCount": inputTokens, "cachedContentTokenCount": cachedTokens,
		"candidatesTokenCount": outputTokens, "totalTokenCount": inputTokens + outputTokens,
	}})
}
