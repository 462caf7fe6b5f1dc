package claude

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/provider"
)

// A skill that is sent as a command allows the tools that its allowed-tools names, with no request.
// That would be wider than the mode, so while such a grant holds, Reeve's hook has Claude ask all the same.

// grantReason tells that hook's requests from those of the user's own hooks, whose reasons outrank it.
const grantReason = "a skill would allow this, which only Reeve's mode and rules may do"

// hookTimeout is how long Claude waits for that hook, which may wait for a person. Its timers can count no further.
const hookTimeout = 24 * 24 * time.Hour

// liveRules is the reply to list_permission_rules.
type liveRules struct {
	State struct {
		Rules []liveRule `json:"rules"`
	} `json:"state"`
}

type liveRule struct {
	Behavior string `json:"behavior"`
	Source   string `json:"source"`
	Text     string `json:"rule"`
}

func (r liveRule) grantsMoreThanReading() bool {
	tool, _, _ := strings.Cut(r.Text, "(")
	return r.Source == "command" && r.Behavior == "allow" && !slices.Contains([]string{"Read", "Glob", "Grep"}, tool)
}

// overruleGrants replies to the hook that comes before a call.
func (c *codec) overruleGrants(step *provider.Step, id json.RawMessage, called permission) error {
	if !c.skillWasSent {
		respond(step, id, object{})
		return nil
	}
	// A skill that runs as an agent has grants that are not listed, and Claude refuses whatever it would ask about. So the hook is the request.
	if c.isForkedSkill(called.Agent) && !strings.HasPrefix(called.Tool, mcpPrefix+provider.ToolServer+"__") {
		called.isHook = true
		return c.ask(step, id, called)
	}
	call(c, step, object{"subtype": "list_permission_rules"}, func(step *provider.Step, rules liveRules, err error) {
		if err != nil || slices.ContainsFunc(rules.State.Rules, liveRule.grantsMoreThanReading) {
			respond(step, id, hookDecision("ask", grantReason))
		} else {
			respond(step, id, object{})
		}
	})
	return nil
}

func hookDecision(decision string, reason any) object {
	return object{"hookSpecificOutput": object{"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason}}
}

// isForkedSkill says that an agent was started by a command, or works for one that was. Claude's own such skills only read.
func (c *codec) isForkedSkill(agent string) bool {
	t := c.tasks[agent]
	return t != nil && t.ofCommand && c.skillIsForeign
}

// withoutOwnHook gives a request as it would be if Claude had asked by itself.
func (p permission) withoutOwnHook() permission {
	if p.Cause == "hook" && p.Reason == grantReason {
		p.Cause = ""
		p.Reason = ""
		p.HookAsked = false
	}
	if p.HookReason == grantReason {
		p.HookAsked = false
	}
	return p
}
