package claude

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// permission is can_use_tool, which carries approvals and the model's questions alike.
type permission struct {
	origin
	Tool   string        `json:"tool_name"`
	Call   string        `json:"tool_use_id"`
	Input  wire.Borrowed `json:"input"`
	Reason string        `json:"decision_reason"` // only where it is not the ordinary one
	Server struct {
		Name string `json:"name"`
	} `json:"mcp_server"`
	Path        string `json:"blocked_path"`
	Suggestions []struct {
		Type     string `json:"type"`
		Behavior string `json:"behavior"`
		Rules    []struct {
			Tool    string `json:"toolName"`
			Pattern string `json:"ruleContent"`
		} `json:"rules"`
	} `json:"permission_suggestions"`
	OnlyOnce bool `json:"suppress_always_allow_rule"`

	Cause      string `json:"decision_reason_type"`
	RuleSource string `json:"decision_reason_rule_source"`
	// The rest are set where a cause is hidden behind another. SafetyCheck is present if there is one.
	SafetyCheck *bool  `json:"classifier_approvable"`
	HookAsked   bool   `json:"hook_asked"`
	HookReason  string `json:"hook_ask_reason"`
	MatchedRule *struct {
		Source string `json:"source"`
	} `json:"matched_ask_rule"`

	isHook bool // it stands for Reeve's hook, which takes another reply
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
	return c.ask(step, m.ID, p.withoutOwnHook())
}

func (c *codec) ask(step *provider.Step, id json.RawMessage, p permission) error {
	asked := provider.Asked{Ask: record.Ask{Title: title(p.Tool, p.Input)}}
	if held := c.tools[p.Call]; held != nil {
		asked.Item = held.ref
	}
	if p.Reason != "" {
		asked.Title += " (" + p.Reason + ")"
	}
	if p.Path != "" {
		asked.Locations = []string{p.Path}
	}

	switch p.Tool {
	case "":
		return errors.New("the request names no tool")
	case "AskUserQuestion":
		return c.askQuestions(step, id, p, asked)
	case "Edit", "Write":
		return c.askAboutChange(step, id, p, asked)
	case "NotebookEdit":
		return c.askAboutNotebook(step, id, p, asked)
	case "Bash", "PowerShell", "Monitor":
		return c.askAboutCommand(step, id, p, asked)
	}
	c.askAboutTool(step, id, p, asked)
	return nil
}

// askAboutTool takes its scopes from the rules that Claude suggests: an MCP server's tool, a skill, a site or a folder to read.
func (c *codec) askAboutTool(step *provider.Step, id json.RawMessage, p permission, asked provider.Asked) {
	asked.Kind = record.RequestTool
	asked.Tool = toolName(p.Tool)
	asked.Input = bytes.Clone(p.Input)
	asked.Local = slices.Contains([]string{"Read", "Glob", "Grep", "WebFetch"}, p.Tool)
	if p.Tool == planTool {
		var hasMore bool
		asked.Plan, hasMore = planIn(p.Input)
		if asked.Plan != "" && !hasMore {
			asked.Input = nil
		}
	}
	if p.Tool == "WebFetch" {
		asked.Host = wire.HostOf(p.Input)
	}
	var file struct {
		Path string `json:"file_path"`
	}
	if p.Tool == "Read" && p.Path == "" && wire.UnmarshalInput(p.Input, &file) == nil {
		asked.Locations = []string{file.Path}
	}
	var covered []string
	for _, s := range p.Suggestions {
		if s.Type != "addRules" || s.Behavior != "allow" {
			continue
		}
		for _, rule := range s.Rules {
			asked.Scopes = append(asked.Scopes, wire.Scope("tool", p.Tool, rule.Tool, rule.Pattern))
			asked.NamesTool = rule.Pattern == ""
			covered = append(covered, strings.TrimSpace(rule.Tool+" "+rule.Pattern))
		}
	}
	asked.Covers = strings.Join(covered, ", ")
	step.Emit(p.speaker(), c.openApproval(id, p, asked))
}

func (c *codec) askAboutCommand(step *provider.Step, id json.RawMessage, p permission, asked provider.Asked) error {
	var input struct {
		Command     string `json:"command"`
		Unsandboxed bool   `json:"dangerouslyDisableSandbox"`
	}
	if err := wire.UnmarshalInput(p.Input, &input); err != nil {
		return err
	}
	if p.Tool == "Monitor" && input.Command == "" { // it watches a WebSocket
		c.askAboutTool(step, id, p, asked)
		return nil
	}
	asked.Kind = record.RequestCommand
	asked.Command = input.Command
	asked.Cwd = c.dirOf(p.Call)
	asked.Partial = p.Tool == "PowerShell" || asked.Cwd == "" // that is another language, or it may run anywhere
	if input.Unsandboxed {
		asked.Title = "outside the sandbox: " + asked.Title
	}
	if asked.Cwd != "" {
		asked.Scopes = []string{wire.Scope("command", p.Tool, input.Command, asked.Cwd, strconv.FormatBool(input.Unsandboxed))}
	}
	asked = c.openApproval(id, p, asked)
	if asked.ForPerson || p.Cause != "subcommandResults" {
		step.Emit(p.speaker(), asked)
		return nil
	}

	// For a line of several commands, Claude does not say whether an ask rule is among its reasons.
	c.getSettings(step, func(step *provider.Step, s settings, err error) {
		if c.requests.Ref(id) != asked.Ref {
			return // withdrawn meanwhile
		}
		if err != nil || s.mayAskAbout(p.Tool, input.Command) {
			asked.ForPerson = true
			asked.Scopes = nil
			asked.Decisions = wire.Decisions(false)
		}
		step.Emit(p.speaker(), asked)
	})
	return nil
}

// isForPerson says that a safety check, or a rule or a hook of the user's, is why Claude asks.
func (p permission) isForPerson() bool {
	switch {
	case p.Cause == "safetyCheck" || p.SafetyCheck != nil || p.Cause == "hook" || p.HookAsked:
		return true
	case p.MatchedRule != nil:
		return !p.isOwnRule(p.MatchedRule.Source)
	}
	return p.Cause == "rule" && !p.isOwnRule(p.RuleSource)
}

// isOwnRule tells Reeve's rules, which leave it to the mode. Where the user has one too, Claude names that.
func (p permission) isOwnRule(source string) bool {
	return source == "flagSettings" && slices.ContainsFunc(ownAskRules, func(rule string) bool {
		tool, _, _ := strings.Cut(rule, "(")
		return tool == p.Tool
	})
}

// openApproval tells Claude of no rule, so that it asks each time and a narrower mode holds at once.
func (c *codec) openApproval(id json.RawMessage, p permission, asked provider.Asked) provider.Asked {
	asked.ForPerson = p.isForPerson()
	if asked.ForPerson || p.OnlyOnce {
		asked.Scopes = nil
	}
	asked.Decisions = wire.Decisions(len(asked.Scopes) > 0)
	asked.NoteWith = []record.Decision{record.Deny}
	asked.Ref = c.requests.Add(id, request{from: p.speaker(), result: func(v record.Verdict) object {
		switch {
		case p.isHook && v.Decision == record.Allow:
			return object{} // Claude's own checks are still to come
		case p.isHook:
			return hookDecision("deny", denial(v)["message"])
		case v.Decision == record.Allow:
			return object{"behavior": "allow"}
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
