package acp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/reeve-runtime/reeve/runtime/internal/lazy"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
)

// gemini is Gemini CLI's dialect. It ends a turn as done even if its model's reply was
// cut, blocked or never given, and counts no tokens for a turn that is cancelled.
type gemini struct {
	plain
	afterTool bool // the model's next call answers a tool, and may rightly say nothing
	// hasCopies says that each reply of every model's is copied to the output, with its exact usage.
	hasCopies bool
	// unsplit is the tokens of the latest call, while nothing has said how many are input.
	unsplit int64
	todos   []entry     // those that the model has last asked to set
	plan    toolContent // the last change to a file of Markdown
}

const geminiGaveNoReply = "Gemini ended the turn without a reply from its model: a hook or a filter may have blocked it"

// geminiAsksAboutPlan is followed by the path of a file, which is all that Gemini says of the plan.
const geminiAsksAboutPlan = "Requesting plan approval for: "

// geminiSelector picks a conversation by its age, and so another one each time.
var geminiSelector = lazy.Regexp(`^(latest|\d+)$`)

func (*gemini) isID(conversation string) bool { return !geminiSelector().MatchString(conversation) }

func (g *gemini) isCommand(text string) bool {
	return g.plain.isCommand(text) || strings.HasPrefix(trimmed(text), "$")
}

// mediaBlock gives a PDF as an image, which Gemini passes on whatever its type. Given a resource, it would drop every image.
func (*gemini) mediaBlock(_ promptCapabilities, file record.File) (object, error) {
	return imageBlock(file), nil
}

func (g *gemini) begin(t *turn) {
	*g = gemini{hasCopies: g.hasCopies, plan: g.plan}
	t.unfinished = geminiGaveNoReply
}

func (g *gemini) updated(step *provider.Step, t *turn, kind string, params json.RawMessage) {
	switch kind {
	case "agent_message_chunk":
		t.unfinished = ""
	case "tool_call", "tool_call_update":
		t.unfinished = geminiGaveNoReply
		g.afterTool = true
		// The next call has all these tokens among its input, so the turn's end can still put the split right.
		t.add(step, record.Usage{InputTokens: g.unsplit})
		g.unsplit = 0
	case "agent_thought_chunk":
		var thought update[struct {
			Meta struct{ Retry bool } `json:"_meta"`
		}]
		if json.Unmarshal(params, &thought) == nil && thought.Update.Meta.Retry {
			t.unfinished = geminiGaveNoReply
			g.afterTool = false
		}
	}
}

// usageUpdated follows each call of the conversation's own model.
func (g *gemini) usageUpdated(step *provider.Step, c *codec, u usageUpdate) {
	g.plain.usageUpdated(step, c, u)
	if !c.root.working {
		return
	}
	if !g.hasCopies {
		c.turn.add(step, record.Usage{InputTokens: g.unsplit})
		g.unsplit = u.Used
	}
	if g.afterTool {
		c.turn.unfinished = ""
	}
}

func (g *gemini) planOf(news toolCall) (_ []entry, isHidden bool) {
	if news.Status != "completed" {
		return nil, false
	}
	for _, content := range news.Content {
		if content.Type == "diff" && strings.HasSuffix(content.Path, ".md") {
			g.plan = content
		}
	}
	if news.Kind != "other" || news.Title != fmt.Sprintf("Set %d todo(s)", len(g.todos)) {
		return nil, false
	}
	return g.todos, false
}

func (g *gemini) end(step *provider.Step, c *codec, result promptResult) record.Usage {
	failure, _ := errors.AsType[*jsonrpc.Error](result.err)
	c.turn.rateLimited = failure != nil && failure.Code == http.StatusTooManyRequests
	if name := c.turn.command; name != "" && c.hasOffered && !c.offers(name) && !strings.Contains(name, "/") && c.turn.used.Tokens()+g.unsplit > 0 {
		c.root.notice(step, "Gemini has no /"+name+" outside its own terminal, so the model was given that as text.")
	}
	noteFallback(step, cmp.Or(c.open.Model, c.settings.Models.Current), result.Meta)
	u := result.Usage
	if u == (usage{}) {
		return c.turn.used.Plus(record.Usage{InputTokens: g.unsplit})
	}
	return record.Usage{InputTokens: u.Input, CachedInputTokens: u.CachedRead, OutputTokens: u.Output + u.Thought}
}

// noteFallback goes by the models that a turn has used. An alias, such as auto or pro, leaves the choice to Gemini.
func noteFallback(step *provider.Step, chosen string, meta json.RawMessage) {
	var counts struct {
		Quota struct {
			Models []struct{ Model string } `json:"model_usage"`
		}
	}
	if json.Unmarshal(meta, &counts) != nil || !strings.HasPrefix(chosen, "gemini-") {
		return
	}
	for _, used := range counts.Quota.Models {
		if strings.TrimSuffix(used.Model, "-customtools") != strings.TrimSuffix(chosen, "-customtools") {
			step.Emit(latest, provider.FellBack{Model: used.Model, Reason: "It was asked for " + chosen + "."})
			return
		}
	}
}

func (g *gemini) addToApproval(a *approval) {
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
	case mcp.Server == "" && a.call.Kind == "other" && g.plan.Path != "" && a.call.Title == geminiAsksAboutPlan+g.plan.Path:
		a.plan = g.plan.NewText
		a.partial = true // the file may have another plan next time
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
