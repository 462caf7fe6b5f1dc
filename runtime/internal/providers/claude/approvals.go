package claude

import (
	"cmp"
	"encoding/json"
	"errors"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// permission is can_use_tool, which carries approvals and the model's questions alike.
type permission struct {
	origin
	Tool   string          `json:"tool_name"`
	Call   string          `json:"tool_use_id"`
	Input  json.RawMessage `json:"input"`
	Reason string          `json:"decision_reason"` // only where it is not the ordinary one
	Server struct {
		Name string `json:"name"`
	} `json:"mcp_server"`
	Suggestions []struct {
		Type     string            `json:"type"`
		Behavior string            `json:"behavior"`
		Rules    []json.RawMessage `json:"rules"`
	} `json:"permission_suggestions"`
}

func (c *codec) askPermission(step *provider.Step, m controlRequest) error {
	var p permission
	if err := json.Unmarshal(m.Request, &p); err != nil {
		return err
	}
	if p.Server.Name == provider.ToolServer && c.open.Tools.URL != "" { // an ask rule of the user's outranks our flag
		respond(step, m.ID, object{"behavior": "allow"})
		return nil
	}
	asked := provider.Asked{Ask: record.Ask{Title: title(p.Tool, p.Input)}}
	if held := c.tools[p.Call]; held != nil {
		asked.Item = held.ref
	}
	if p.Reason != "" {
		asked.Title += " (" + p.Reason + ")"
	}

	switch p.Tool {
	case "":
		return errors.New("the request names no tool")
	case "AskUserQuestion":
		return c.askQuestions(step, m.ID, p, asked)
	case "Edit", "Write":
		return c.askAboutChange(step, m.ID, p, asked)
	case "Bash", "PowerShell":
		var input struct {
			Command     string `json:"command"`
			Unsandboxed bool   `json:"dangerouslyDisableSandbox"`
		}
		if err := wire.UnmarshalInput(p.Input, &input); err != nil {
			return err
		}
		// There is no Cwd: Claude's shell keeps its own, and does not tell.
		asked.Kind, asked.Command = record.RequestCommand, input.Command
		if input.Unsandboxed {
			asked.Title = "outside the sandbox: " + asked.Title
		}
	case "NotebookEdit":
		asked.Kind, asked.Tool, asked.Input = record.RequestFileChange, p.Tool, p.Input
	default:
		asked.Kind, asked.Tool, asked.Input = record.RequestTool, toolName(p.Tool), p.Input
	}
	step.Emit(p.speaker(), c.openApproval(m.ID, p, asked, p.suggestedRules()))
	return nil
}

// suggestedRules leaves out the suggestions to change the mode or to add a directory.
func (p permission) suggestedRules() (rules []any) {
	for _, s := range p.Suggestions {
		if s.Type == "addRules" && s.Behavior == "allow" {
			for _, rule := range s.Rules {
				rules = append(rules, rule)
			}
		}
	}
	return rules
}

// openApproval offers to allow for the session if there are rules that would do that.
func (c *codec) openApproval(id json.RawMessage, p permission, asked provider.Asked, rules []any) provider.Asked {
	asked.Decisions = wire.Decisions(len(rules) > 0)
	asked.Ref = c.requests.Add(id, request{from: p.speaker(), result: func(v record.Verdict) object {
		switch v.Decision {
		case record.Allow:
			return object{"behavior": "allow"}
		case record.AllowSession: // the destination that Claude suggests is a file in the workspace
			return object{"behavior": "allow", "updatedPermissions": []object{
				{"type": "addRules", "behavior": "allow", "rules": rules, "destination": "session"},
			}}
		}
		return denial(v)
	}})
	return asked
}

// denial never sets "interrupt", which would end whichever turn is running when it arrives.
func denial(v record.Verdict) object {
	if v.Decision != record.Deny {
		return object{"behavior": "deny", "message": "The request was withdrawn before anyone answered it."}
	}
	return object{"behavior": "deny", "message": "The user denied this. " + cmp.Or(v.Message, "No reason was given.")}
}
