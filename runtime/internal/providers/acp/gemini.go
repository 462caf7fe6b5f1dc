package acp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// gemini is Gemini CLI's dialect. It ends a turn as done even if its model's reply was
// cut, blocked or never given, and counts no tokens for a turn that is cancelled.
type gemini struct {
	plain
	afterTool bool  // the model's next call answers a tool, and may rightly say nothing
	unsplit   int64 // the tokens of the latest call, while they are all counted as input
}

const geminiGaveNoReply = "Gemini ended the turn without a reply from its model: a hook or a filter may have blocked it"

// geminiSelector picks a conversation by its age, and so another one each time.
var geminiSelector = regexp.MustCompile(`^(latest|\d+)$`)

func (*gemini) isID(conversation string) bool { return !geminiSelector.MatchString(conversation) }

func (g *gemini) isCommand(text string) bool {
	return g.plain.isCommand(text) || strings.HasPrefix(trimmed(text), "$")
}

func (g *gemini) begin(t *turn) {
	*g = gemini{}
	t.unfinished = geminiGaveNoReply
}

func (g *gemini) updated(step *provider.Step, t *turn, kind string, params json.RawMessage) {
	switch kind {
	case "agent_message_chunk":
		t.unfinished = ""
	case "tool_call", "tool_call_update":
		t.unfinished = geminiGaveNoReply
		g.afterTool = true
	case "agent_thought_chunk":
		var thought update[struct {
			Meta struct{ Retry bool } `json:"_meta"`
		}]
		if json.Unmarshal(params, &thought) == nil && thought.Update.Meta.Retry {
			t.unfinished = geminiGaveNoReply
			g.afterTool = false
		}
	case "usage_update": // one follows each call of the model
		var call update[struct{ Used int64 }]
		if json.Unmarshal(params, &call) == nil {
			g.unsplit = call.Update.Used
			t.add(step, record.Usage{InputTokens: g.unsplit})
		}
		if g.afterTool {
			t.unfinished = ""
		}
	}
}

// overhear reads the copy of each reply of the model's that --record-responses makes.
func (g *gemini) overhear(step *provider.Step, c *codec, line []byte) {
	if !c.root.working || !bytes.Contains(line, []byte(`"generateContentStream"`)) {
		return
	}
	var copied struct {
		Method   string
		Response []struct {
			Candidates []struct{ FinishReason string }
			Usage      struct {
				Input  int64 `json:"promptTokenCount"`
				Cached int64 `json:"cachedContentTokenCount"`
				Output int64 `json:"candidatesTokenCount"`
			} `json:"usageMetadata"`
		}
	}
	if json.Unmarshal(line, &copied) != nil || copied.Method != "generateContentStream" {
		return
	}
	var (
		used   record.Usage
		finish string
	)
	for _, part := range copied.Response {
		used = cmp.Or(record.Usage{InputTokens: part.Usage.Input, CachedInputTokens: part.Usage.Cached, OutputTokens: part.Usage.Output}, used)
		for _, candidate := range part.Candidates {
			finish = cmp.Or(candidate.FinishReason, finish)
		}
	}
	if g.unsplit > 0 && g.unsplit == used.Tokens() {
		used.InputTokens -= g.unsplit
		g.unsplit = 0
		c.turn.add(step, used)
	}
	if finish != "" && finish != "STOP" {
		c.turn.unfinished = stoppedEarly(finish)
	}
}

func (*gemini) complete(a *approval) {
	var meta struct {
		Gemini struct {
			MCP struct {
				Server string `json:"server_name"`
				Tool   string `json:"tool_name"`
			} `json:"mcp"`
		} `json:"gemini-cli"`
	}
	_ = json.Unmarshal(a.asked.Meta, &meta) // only an MCP call has any
	mcp := meta.Gemini.MCP
	// A command's directory and a tool's arguments come only as prose.
	a.detail = a.call.output()
	switch {
	case mcp.Server != "":
		a.server = mcp.Server
		a.tool = mcp.Server + "." + mcp.Tool
		a.bounds = nil
	case a.call.Kind == "execute" && strings.HasPrefix(a.detail, "[current working directory "):
		// The model's description of the command comes in between, and is no part of what runs.
		a.bounds = nil
		if strings.HasSuffix(a.detail, "[background]") {
			a.bounds = []string{"background"}
		}
	case a.call.Kind == "execute":
		a.elsewhere = strings.HasPrefix(a.detail, "[in ")
	case a.call.Kind == "read", a.call.Kind == "search":
		a.forPerson = true // only a rule of the user's makes it ask about these
	}
}
