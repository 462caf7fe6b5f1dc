package acp

import (
	"bytes"
	"cmp"
	"encoding/json"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// This file reads the copy of each reply that --record-responses makes. Those of subagents, routing and compaction are among them.

// copiedPart is a reply, or one piece of a stream.
type copiedPart struct {
	Candidates []struct {
		FinishReason string
		Content      struct {
			Parts []struct{ FunctionCall copiedCall }
		}
	}
	Usage struct {
		Input   int64 `json:"promptTokenCount"`
		Cached  int64 `json:"cachedContentTokenCount"`
		Output  int64 `json:"candidatesTokenCount"`
		Thought int64 `json:"thoughtsTokenCount"`
	} `json:"usageMetadata"`
}

type copiedCall struct {
	Name string
	Args json.RawMessage
}

func (g *gemini) decodeExtra(step *provider.Step, c *codec, line []byte) {
	if !c.ready || !bytes.Contains(line, []byte(`"generateContent`)) {
		return
	}
	var copied struct {
		Method   string
		Response json.RawMessage
	}
	if json.Unmarshal(line, &copied) != nil {
		return
	}
	parts := make([]copiedPart, 1)
	switch {
	case copied.Method == "generateContent" && json.Unmarshal(copied.Response, &parts[0]) == nil:
	case copied.Method == "generateContentStream" && json.Unmarshal(copied.Response, &parts) == nil:
		g.streamed(c.turn, parts)
	default:
		return
	}
	var used record.Usage
	for _, part := range parts {
		u := part.Usage
		used = cmp.Or(record.Usage{InputTokens: u.Input, CachedInputTokens: u.Cached, OutputTokens: u.Output + u.Thought}, used)
	}
	g.hasCopies = true
	g.unsplit = 0
	c.turn.add(step, used)
}

func (g *gemini) streamed(t *turn, parts []copiedPart) {
	finish := ""
	for _, part := range parts {
		for _, candidate := range part.Candidates {
			finish = cmp.Or(candidate.FinishReason, finish)
			for _, said := range candidate.Content.Parts {
				g.called(said.FunctionCall)
			}
		}
	}
	if finish != "" && finish != "STOP" {
		t.unfinished = stoppedEarly(finish)
	}
}

// called keeps a list of todos, of which ACP is given only the length.
func (g *gemini) called(call copiedCall) {
	var args struct {
		Todos []struct{ Description, Status string }
	}
	if call.Name != "write_todos" || json.Unmarshal(call.Args, &args) != nil {
		return
	}
	g.todos = nil
	for _, todo := range args.Todos {
		g.todos = append(g.todos, entry{Content: todo.Description, Status: todo.Status})
	}
}
