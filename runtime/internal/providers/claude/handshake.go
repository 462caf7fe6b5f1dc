package claude

import (
	"fmt"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// initialized is the reply to initialize, which may be asked again at any time.
type initialized struct {
	commandList
	Models  []model `json:"models"`
	Mode    string  `json:"current_permission_mode"`
	State   string  `json:"session_state"`
	Account account `json:"account"`
	Work    struct {
		Tasks int  `json:"background_tasks"`
		Busy  bool `json:"busy"`
	} `json:"work_in_flight"`
}

// initialize begins the handshake, of which each step below begins the next.
func (c *codec) initialize(step *provider.Step, open provider.Open) {
	c.open = open
	c.conversation = conversation(open)
	if !isConversationID(c.conversation) {
		step.Emit(mainAgent, provider.Unresumable{Error: "Claude Code names a conversation by a UUID, and this is none"})
		return
	}
	// Without the affordance, an interrupt kills every run's background agents.
	request := object{"subtype": "initialize", "perTaskStopAffordance": true, "hooks": hooks()}
	call(c, step, request, func(step *provider.Step, reply initialized, err error) {
		switch {
		case err != nil:
			broken(step, "Claude Code refused to initialize: %v", err)
		case reply.Mode != askingMode:
			broken(step, "Claude Code is in permission mode %q, and would not ask: remove the argument that sets it", reply.Mode)
		default:
			c.account = reply.Account
			c.models = reply.Models
			c.commands = reply.Commands
			c.meter.isRemote = reply.Account.Subscription != ""
			c.getSettings(step, c.checkSettings)
		}
	})
}

func (c *codec) checkSettings(step *provider.Step, s settings, err error) {
	switch {
	case err != nil:
		broken(step, "Claude Code does not show its settings: %v", err)
	case len(s.Errors) > 0:
		broken(step, "Claude Code would ignore a settings file and the rules in it, so correct it: %s", s.mistakes())
	case c.open.Effort != "" && s.Applied.Effort != c.open.Effort:
		refuseEffort(step, c.open.Effort, s.Applied)
	default:
		c.meter.model = s.Applied.Model
		call(c, step, object{"subtype": "apply_flag_settings", "settings": s.overrides(c.open)}, c.addTools)
	}
}

// addTools comes after the overrides, which keep its token from a proxy.
func (c *codec) addTools(step *provider.Step, _ struct{}, err error) {
	switch {
	case err != nil:
		broken(step, "Claude Code refused the settings that make it ask: %v", err)
	case c.open.Tools.URL == "":
		c.readTotals(step, struct{}{}, nil)
	default:
		call(c, step, object{"subtype": "mcp_set_servers", "servers": object{provider.ToolServer: object{
			"type": "http", "url": c.open.Tools.URL, "headers": object{"Authorization": "Bearer " + c.open.Tools.Token},
			"timeout": wire.ToolTimeout.Milliseconds(), "alwaysLoad": true,
		}}}, c.readTotals)
	}
}

// readTotals learns what a conversation has spent already, which is not this process's to report.
func (c *codec) readTotals(step *provider.Step, _ struct{}, err error) {
	switch {
	case err != nil: // a failure to connect is no error here: each turn lists it
		broken(step, "Claude Code refused Reeve's tools: %v", err)
	case c.open.Conversation == "" && !isFork(c.open):
		c.becomeReady(step)
	default:
		c.getUsage(step, func(step *provider.Step, all totals, err error) {
			c.meter.counted = all.usage()
			c.meter.lacksStart = err != nil
			c.becomeReady(step)
		})
	}
}

func (c *codec) becomeReady(step *provider.Step) {
	c.ready = true
	step.Emit(mainAgent, provider.Ready{
		Conversation: c.conversation,
		Capabilities: provider.Capabilities{Resume: true, Steer: true, StopSubagent: true, Probe: true, Forked: isFork(c.open)},
	})
}

// startFailed takes the result with which Claude exits in place of a handshake.
func (c *codec) startFailed(step *provider.Step, r result) {
	if isFork(c.open) || c.open.Conversation != "" && strings.Contains(r.StartupFailure, "resume") {
		step.Emit(mainAgent, provider.Unresumable{Error: r.problem()})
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
