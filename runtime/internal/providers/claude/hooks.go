package claude

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// The ids of the hooks by which Claude calls Reeve.
const (
	commandHook = "command"
	toolHook    = "tool"
	skillHook   = "skill"
	reloadHook  = "reload"
)

// maxCommandDirs is how many commands' directories are remembered. A request follows its hook closely.
const maxCommandDirs = 64

// commandDir is where a call's command would run, which its request does not say.
type commandDir struct{ call, dir string }

func hooks() object {
	return object{
		"PreToolUse": []object{
			{"matcher": "Bash|PowerShell|Monitor", "hookCallbackIds": []string{commandHook}, "timeout": hookTimeout.Seconds()},
			{"matcher": "^(Edit|Write|NotebookEdit|WebFetch|WebSearch|Skill|Workflow|mcp__.*)$", "hookCallbackIds": []string{toolHook}, "timeout": hookTimeout.Seconds()},
		},
		"UserPromptExpansion": []object{{"hookCallbackIds": []string{skillHook}}},
		"ConfigChange":        []object{{"matcher": "project_settings|local_settings|skills", "hookCallbackIds": []string{reloadHook}}},
	}
}

func (c *codec) hookCalled(step *provider.Step, m controlRequest) error {
	var hook struct {
		ID    string `json:"callback_id"`
		Input struct {
			origin
			Call        string        `json:"tool_use_id"`
			Cwd         string        `json:"cwd"`
			Tool        string        `json:"tool_name"`
			Arguments   wire.Borrowed `json:"tool_input"`
			SkillSource string        `json:"command_source"`
		} `json:"input"`
	}
	if err := json.Unmarshal(m.Request, &hook); err != nil {
		return err
	}
	called := permission{origin: hook.Input.origin, Tool: hook.Input.Tool, Call: hook.Input.Call, Input: hook.Input.Arguments}
	switch hook.ID {
	case commandHook:
		c.commandDirs = wire.AppendLatest(c.commandDirs, commandDir{hook.Input.Call, hook.Input.Cwd}, maxCommandDirs)
		return c.overruleGrants(step, m.ID, called)
	case toolHook:
		return c.overruleGrants(step, m.ID, called)
	case skillHook:
		c.skillWasSent = true
		c.skillIsForeign = c.skillIsForeign || hook.Input.SkillSource != "bundled"
		respond(step, m.ID, object{})
	case reloadHook:
		// Trust was given to the files as they were at the launch. The next prompt gets a new process, and asks again.
		respond(step, m.ID, object{"decision": "block", "reason": "Reeve applies this change at the next prompt."})
	default:
		return errors.New("the hook is not one of Reeve's")
	}
	return nil
}

// dirOf returns "" if the call's hook has not run.
func (c *codec) dirOf(call string) string {
	for _, command := range slices.Backward(c.commandDirs) {
		if command.call == call {
			return command.dir
		}
	}
	return ""
}
