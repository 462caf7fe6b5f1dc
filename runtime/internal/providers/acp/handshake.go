package acp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
)

const (
	protocolVersion = 1
	// maxResumeTries counts the calls of both methods together.
	maxResumeTries = 3
)

// handshake is what its later steps need of the first.
type handshake struct {
	open provider.Open
	ways []string // the methods by which the agent can resume
}

type initializeResult struct {
	ProtocolVersion int `json:"protocolVersion"`
	AgentInfo       struct {
		Name string `json:"name"`
	} `json:"agentInfo"`
	AgentCapabilities struct {
		LoadSession         bool                `json:"loadSession"`
		SessionCapabilities sessionCapabilities `json:"sessionCapabilities"`
		PromptCapabilities  promptCapabilities  `json:"promptCapabilities"`
		MCPCapabilities     struct {
			HTTP bool `json:"http"`
		} `json:"mcpCapabilities"`
	} `json:"agentCapabilities"`
}

type sessionCapabilities struct {
	Resume *struct{} `json:"resume"`
	List   *struct{} `json:"list"`
	Delete *struct{} `json:"delete"`
}

type sessionResult struct {
	SessionID string `json:"sessionId"`
	settings
}

func (c *codec) initialize(step *provider.Step, open provider.Open) {
	capabilities := object{
		"subagents": object{}, "elicitation": object{"form": object{}, "url": object{}}, "session": object{"notices": object{}, "compaction": object{}},
	}
	params := object{"protocolVersion": protocolVersion, "clientCapabilities": capabilities, "clientInfo": object{"name": "reeve", "version": "1"}}
	jsonrpc.Call(&c.peer, step, "initialize", params, func(step *provider.Step, result initializeResult, err error) {
		if !result.AgentCapabilities.MCPCapabilities.HTTP {
			open.Tools = provider.Tools{}
		}
		c.dialect = dialectOf(result.AgentInfo.Name)
		c.open = open
		c.accepts = result.AgentCapabilities.PromptCapabilities
		c.sessions = result.AgentCapabilities.SessionCapabilities
		c.offeredTools = open.Tools.URL != ""
		h := handshake{open: open, ways: result.waysToResume()}
		switch {
		case err != nil:
			broken(step, "refused the handshake: %v", err)
		case result.ProtocolVersion != protocolVersion:
			broken(step, "speaks version %d of ACP, and Reeve speaks version %d", result.ProtocolVersion, protocolVersion)
		case open.Inquiry:
			step.Emit(latest, provider.Ready{})
		case open.Conversation == "":
			c.newConversation(step, h)
		case len(h.ways) == 0:
			step.Emit(latest, provider.Unresumable{Error: "the agent offers neither session/resume nor session/load"})
		case !c.dialect.isID(open.Conversation):
			step.Emit(latest, provider.Unresumable{Error: "that is not the id of a conversation"})
		default:
			c.session = open.Conversation
			c.bill.isUnknown = true
			c.resume(step, h, nil)
		}
	})
}

// waysToResume puts first the method that replays no history.
func (r initializeResult) waysToResume() (methods []string) {
	if r.AgentCapabilities.SessionCapabilities.Resume != nil {
		methods = append(methods, "session/resume")
	}
	if r.AgentCapabilities.LoadSession {
		methods = append(methods, "session/load")
	}
	return methods
}

func mcpServers(tools provider.Tools) []object {
	if tools.URL == "" {
		return []object{}
	}
	headers := []object{{"name": "Authorization", "value": "Bearer " + tools.Token}}
	return []object{{"type": "http", "name": provider.ToolServer, "url": tools.URL, "headers": headers}}
}

// resume takes the agent's methods in turn. It tries again whatever the error, since
// agents have no common way to tell a conversation that is gone from a passing fault.
func (c *codec) resume(step *provider.Step, h handshake, refusals []string) {
	if len(refusals) == maxResumeTries {
		step.Emit(latest, provider.Unresumable{Error: strings.Join(slices.Compact(refusals), "; then: ")})
		return
	}
	method := h.ways[len(refusals)%len(h.ways)]
	params := object{"sessionId": h.open.Conversation, "cwd": h.open.Cwd, "mcpServers": mcpServers(h.open.Tools)}
	jsonrpc.Call(&c.peer, step, method, params, func(step *provider.Step, result sessionResult, err error) {
		if err != nil {
			c.resume(step, h, append(refusals, err.Error()))
			return
		}
		result.SessionID = h.open.Conversation
		c.chooseModel(step, h, result)
	})
}

func (c *codec) newConversation(step *provider.Step, h handshake) {
	params := object{"cwd": h.open.Cwd, "mcpServers": mcpServers(h.open.Tools)}
	jsonrpc.Call(&c.peer, step, "session/new", params, func(step *provider.Step, result sessionResult, err error) {
		if err != nil {
			broken(step, "could not begin a conversation: %v", err)
			return
		}
		if result.SessionID == "" {
			broken(step, "began a conversation without an id")
			return
		}
		c.chooseModel(step, h, result)
	})
}

func (c *codec) becomeReady(step *provider.Step, h handshake) {
	warning := c.dialect.warning()
	if warning != "" && c.setup.NeedsPlugin {
		broken(step, "did not load Reeve's plugin, without which it would run the project's own")
		return
	}
	c.ready = true
	step.Emit(latest, provider.Ready{Conversation: c.session, Capabilities: provider.Capabilities{Resume: len(h.ways) > 0, StopSubagent: true}})
	for _, text := range []string{c.setup.Notice, warning} {
		if text != "" {
			step.Emit(latest, provider.Notice{Text: text})
		}
	}
}

func broken(step *provider.Step, format string, args ...any) {
	step.Emit(latest, provider.Broken{Error: "the agent " + fmt.Sprintf(format, args...)})
}
