package acp

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

type permissionOption struct {
	ID   string `json:"optionId"`
	Kind string `json:"kind"`
}

// optionKinds leaves out reject_always: a denial is for one request.
var optionKinds = map[record.Decision]string{
	record.Allow:        "allow_once",
	record.AllowSession: "allow_always",
	record.Deny:         "reject_once",
}

func optionFor(options []permissionOption, decision record.Decision) (id string, offered bool) {
	for _, option := range options {
		if kind, known := optionKinds[decision]; known && option.Kind == kind {
			return option.ID, true
		}
	}
	return "", false
}

func (c *codec) permission(step *provider.Step, message jsonrpc.Message) error {
	var params struct {
		Session  string             `json:"sessionId"`
		ToolCall toolCall           `json:"toolCall"`
		Options  []permissionOption `json:"options"`
	}
	if err := json.Unmarshal(message.Params, &params); err != nil {
		return err
	}
	call, v := params.ToolCall, c.askerOf(params.Session)
	// One denial fails all of OpenCode's parallel calls, and it then asks about the others even so.
	if c.agent == openCode && v.tools[call.ID] == nil && slices.Contains(v.failed, call.ID) {
		c.peer.Reply(step, message.ID, outcome(nil, ""))
		return nil
	}
	var mcp mcpCall
	switch c.agent {
	case gemini:
		mcp, params.Options = geminiMCPCall(call), withoutWholeServers(params.Options)
	case openCode:
		mcp = openCodeMCPCall(v.tools[call.ID], call)
	}
	if c.offeredTools && mcp.Server == provider.ToolServer {
		c.peer.Reply(step, message.ID, outcome(params.Options, record.Allow))
		return nil
	}
	asked := provider.Asked{Ref: c.requests.Add(message.ID, request{asker: v, call: call.ID, result: func(verdict record.Verdict) object {
		return outcome(params.Options, verdict.Decision)
	}})}
	if t := v.tools[call.ID]; t != nil {
		asked.Item, call = t.ref, t.call.with(call)
	}
	diff := call.diff()
	if c.agent == openCode {
		diff = cmp.Or(openCodeDiff(params.ToolCall), diff)
	}
	asked.Ask = describe(call, diff)
	if c.agent == gemini {
		asked.Ask = withGeminiDetails(asked.Ask, call, mcp)
	}
	if _, offered := optionFor(params.Options, record.Allow); offered {
		asked.Decisions = append(asked.Decisions, record.Allow)
	}
	// "Always" for an edit means every edit from now on: that is a wider mode, which only the thread may have.
	widens := asked.Kind == record.RequestFileChange || call.Kind == "edit" || call.Kind == "switch_mode"
	if _, offered := optionFor(params.Options, record.AllowSession); offered && !widens {
		asked.Decisions = append(asked.Decisions, record.AllowSession)
	}
	asked.Decisions = append(asked.Decisions, record.Deny)
	step.Emit(v.from, asked)
	return nil
}

// editKinds are the kinds of call that only change files. Any other may carry a diff too, and do more.
var editKinds = []string{"edit", "delete", "move"}

// describe says what a call would do. One that is not plainly a command or an
// edit is a tool with its whole input, which edits mode does not allow.
func describe(call toolCall, diff string) record.Ask {
	var input struct {
		Command     string `json:"command"`
		Cwd         string `json:"cwd"`
		Description string `json:"description"`
	}
	var fields map[string]json.RawMessage
	readable := call.RawInput == nil || wire.UnmarshalInput(call.RawInput, &input) == nil && json.Unmarshal(call.RawInput, &fields) == nil
	switch {
	case call.Kind == "execute" && readable:
		// Gemini gives the command only as the title.
		ask := record.Ask{Kind: record.RequestCommand, Title: call.Title, Command: cmp.Or(input.Command, call.Title), Cwd: input.Cwd}
		for _, shown := range []string{"command", "cwd", "description"} {
			delete(fields, shown)
		}
		if len(fields) > 0 {
			ask.Input = call.RawInput // the rest, such as arguments, is part of what would be approved
		}
		return ask
	case slices.Contains(editKinds, call.Kind) && diff != "":
		return record.Ask{Kind: record.RequestFileChange, Title: call.Title, Diff: diff}
	}
	return record.Ask{Kind: record.RequestTool, Title: call.Title, Tool: cmp.Or(call.Kind, "other"), Input: call.RawInput, Diff: diff}
}

func (call toolCall) diff() string {
	var diff strings.Builder
	for _, content := range call.Content {
		if content.Type == "diff" {
			diff.WriteString(wire.Diff(content.Path, content.Path, content.OldText, content.NewText))
		}
	}
	return diff.String()
}

// outcome picks the option for a decision. With none, as for a cancel, it is "cancelled".
func outcome(options []permissionOption, decision record.Decision) object {
	if option, offered := optionFor(options, decision); offered {
		return object{"outcome": object{"outcome": "selected", "optionId": option}}
	}
	return object{"outcome": object{"outcome": "cancelled"}}
}
