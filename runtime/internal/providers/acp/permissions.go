package acp

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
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

func (c *codec) permission(step *provider.Step, request jsonrpc.Message) error {
	var params struct {
		ToolCall toolCall           `json:"toolCall"`
		Options  []permissionOption `json:"options"`
	}
	if err := json.Unmarshal(request.Params, &params); err != nil {
		return err
	}
	asked := provider.Asked{Ref: c.requests.Add(request.ID, params.Options)}
	call := params.ToolCall
	if t := c.tools[call.ID]; t != nil {
		asked.Item, call = t.ref, t.call.with(call)
	}
	asked.Ask = describe(call)
	for _, decision := range []record.Decision{record.Allow, record.AllowSession} {
		if _, offered := optionFor(params.Options, decision); offered {
			asked.Decisions = append(asked.Decisions, decision)
		}
	}
	asked.Decisions = append(asked.Decisions, record.Deny)
	step.Emit(latest, asked)
	return nil
}

// describe says what a call would do. One that cannot be shown as a command or
// a diff is a plain tool with its whole input, which edits mode does not allow.
func describe(call toolCall) record.Ask {
	var input struct {
		Command string `json:"command"`
		Cwd     string `json:"cwd"`
	}
	readable := call.RawInput == nil || json.Unmarshal(call.RawInput, &input) == nil
	switch diff := call.diff(); {
	case call.Kind == "execute" && readable:
		// Gemini gives the command only as the title.
		return record.Ask{Kind: record.RequestCommand, Title: call.Title, Command: cmp.Or(input.Command, call.Title), Cwd: input.Cwd}
	case call.Kind != "execute" && diff != "":
		return record.Ask{Kind: record.RequestFileChange, Title: call.Title, Diff: diff}
	}
	return record.Ask{Kind: record.RequestTool, Title: call.Title, Tool: cmp.Or(call.Kind, "other"), Input: call.RawInput}
}

func (call toolCall) diff() string {
	var diff strings.Builder
	for _, content := range call.Content {
		if content.Type == "diff" {
			unchanged := "--- " + content.Path + "\n+++ " + content.Path + "\n" // a new, empty file
			diff.WriteString(cmp.Or(udiff.Unified(content.Path, content.Path, content.OldText, content.NewText), unchanged))
		}
	}
	return diff.String()
}

// reply picks the option for a decision. With none, as for a cancel, the outcome is "cancelled".
func (c *codec) reply(step *provider.Step, ref string, decision record.Decision) {
	id, options, open := c.requests.Take(ref)
	if !open {
		return
	}
	outcome := object{"outcome": "cancelled"}
	if option, offered := optionFor(options, decision); offered {
		outcome = object{"outcome": "selected", "optionId": option}
	}
	c.peer.Reply(step, id, object{"outcome": outcome})
}
