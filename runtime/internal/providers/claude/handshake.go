package claude

import (
	"fmt"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// initialized is the reply to initialize, which may be asked again at any time.
type initialized struct {
	Mode    string  `json:"current_permission_mode"`
	State   string  `json:"session_state"`
	Account account `json:"account"`
}

func (c *codec) initialize(step *provider.Step, open provider.Open) {
	c.open, c.conversation = open, conversation(open)
	// Without the affordance, an interrupt kills every run's background agents.
	request := object{"subtype": "initialize", "perTaskStopAffordance": true}
	if open.Tools.URL != "" {
		request["mcpServers"] = object{provider.ToolServer: object{
			"type": "http", "url": open.Tools.URL, "headers": object{"Authorization": "Bearer " + open.Tools.Token},
			"timeout": wire.ToolTimeout.Milliseconds(), "alwaysLoad": true,
		}}
	}
	call(c, step, request, func(step *provider.Step, reply initialized, err error) {
		switch {
		case err != nil:
			broken(step, "Claude Code refused to initialize: %v", err)
		case reply.Mode != askingMode:
			broken(step, "Claude Code is in permission mode %q, and would not ask: remove the argument that sets it", reply.Mode)
		default:
			c.account = reply.Account
			c.keepAskingInPlanMode(step)
		}
	})
}

// The model can enter plan mode unasked, and there a classifier would approve commands in a person's place.
func (c *codec) keepAskingInPlanMode(step *provider.Step) {
	request := object{"subtype": "apply_flag_settings", "settings": object{"useAutoModeDuringPlan": false}}
	call(c, step, request, func(step *provider.Step, _ struct{}, err error) {
		if err != nil {
			broken(step, "Claude Code cannot be made to ask in plan mode: %v", err)
			return
		}
		c.ready = true
		step.Emit(mainAgent, provider.Ready{
			Conversation: c.conversation,
			Capabilities: provider.Capabilities{Steer: true, StopSubagent: true, Probe: true},
		})
	})
}

// startFailed takes the result with which Claude exits in place of a handshake. Any other
// failure than a missing conversation may pass, and is no reason to give that up.
func (c *codec) startFailed(step *provider.Step, r result) {
	if r.StartupFailure == "resume_target_not_found" && resumes(c.open) {
		step.Emit(mainAgent, provider.Unresumable{})
		return
	}
	broken(step, "Claude Code cannot start: %s", r.problem())
}

func broken(step *provider.Step, format string, args ...any) {
	step.Emit(mainAgent, provider.Broken{Error: fmt.Sprintf(format, args...)})
}

type statusChange struct {
	Mode string `json:"permissionMode"`
}

// statusChanged takes back a wider mode, such as one of the user's hooks can set.
func (c *codec) statusChanged(step *provider.Step, m statusChange) {
	if m.Mode != "" && m.Mode != askingMode && m.Mode != "plan" {
		c.tell(step, object{"subtype": "set_permission_mode", "mode": askingMode})
		notice(step, mainAgent, "Claude changed to permission mode %s. Reeve changed it back, so that it asks.", m.Mode)
	}
}
