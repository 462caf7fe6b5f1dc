package acp

import (
	"fmt"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
)

const protocolVersion = 1

type initializeResult struct {
	ProtocolVersion int `json:"protocolVersion"`
	AgentInfo       struct {
		Name string `json:"name"`
	} `json:"agentInfo"`
	AgentCapabilities struct {
		LoadSession         bool `json:"loadSession"`
		SessionCapabilities struct {
			Resume *struct{} `json:"resume"`
		} `json:"sessionCapabilities"`
		MCPCapabilities struct {
			HTTP bool `json:"http"`
		} `json:"mcpCapabilities"`
	} `json:"agentCapabilities"`
}

type sessionResult struct {
	SessionID     string `json:"sessionId"`
	ConfigOptions []struct {
		ID       string `json:"id"`
		Category string `json:"category"`
	} `json:"configOptions"`
}

func (c *codec) initialize(step *provider.Step, open provider.Open) {
	capabilities := object{"subagents": object{}, "elicitation": object{"form": object{}, "url": object{}}}
	params := object{"protocolVersion": protocolVersion, "clientCapabilities": capabilities, "clientInfo": object{"name": "reeve", "version": "1"}}
	jsonrpc.Call(&c.peer, step, "initialize", params, func(step *provider.Step, result initializeResult, err error) {
		if !result.AgentCapabilities.MCPCapabilities.HTTP {
			open.Tools = provider.Tools{}
		}
		c.agent, c.offeredTools = result.AgentInfo.Name, open.Tools.URL != ""
		switch can := result.AgentCapabilities; {
		case err != nil:
			broken(step, "refused the handshake: %v", err)
		case result.ProtocolVersion != protocolVersion:
			broken(step, "speaks version %d of ACP, and Reeve speaks version %d", result.ProtocolVersion, protocolVersion)
		case open.Conversation != "" && can.SessionCapabilities.Resume != nil:
			c.resume(step, "session/resume", open)
		case open.Conversation != "" && can.LoadSession:
			c.resume(step, "session/load", open)
		default:
			c.begin(step, open)
		}
	})
}

func mcpServers(tools provider.Tools) []object {
	if tools.URL == "" {
		return []object{}
	}
	headers := []object{{"name": "Authorization", "value": "Bearer " + tools.Token}}
	return []object{{"type": "http", "name": provider.ToolServer, "url": tools.URL, "headers": headers}}
}

func (c *codec) resume(step *provider.Step, method string, open provider.Open) {
	params := object{"sessionId": open.Conversation, "cwd": open.Cwd, "mcpServers": mcpServers(open.Tools)}
	jsonrpc.Call(&c.peer, step, method, params, func(step *provider.Step, result sessionResult, err error) {
		if err != nil {
			step.Emit(latest, provider.Notice{Text: "The agent refused to resume: " + err.Error()})
			c.begin(step, open)
			return
		}
		result.SessionID = open.Conversation
		c.chooseModel(step, result, open.Model)
	})
}

func (c *codec) begin(step *provider.Step, open provider.Open) {
	params := object{"cwd": open.Cwd, "mcpServers": mcpServers(open.Tools)}
	jsonrpc.Call(&c.peer, step, "session/new", params, func(step *provider.Step, result sessionResult, err error) {
		if err != nil {
			broken(step, "could not begin a conversation: %v", err)
			return
		}
		if result.SessionID == "" {
			broken(step, "began a conversation without an id")
			return
		}
		c.chooseModel(step, result, open.Model)
	})
}

// chooseModel ends the handshake. A model that cannot be had fails it, since
// going on with another would spend the person's money on what they did not ask for.
func (c *codec) chooseModel(step *provider.Step, session sessionResult, model string) {
	c.session = session.SessionID
	ready := func(step *provider.Step, _ struct{}, err error) {
		if err != nil {
			broken(step, "cannot use the model %q: %v", model, err)
			return
		}
		c.ready = true
		step.Emit(latest, provider.Ready{Conversation: c.session, Capabilities: provider.Capabilities{StopSubagent: true}})
	}
	if model == "" {
		ready(step, struct{}{}, nil)
		return
	}
	method, params := "session/set_model", object{"sessionId": c.session, "modelId": model}
	for _, option := range session.ConfigOptions {
		if option.Category == "model" || option.ID == "model" { // the category is optional
			method, params = "session/set_config_option", object{"sessionId": c.session, "configId": option.ID, "value": model}
			break
		}
	}
	jsonrpc.Call(&c.peer, step, method, params, ready)
}

func broken(step *provider.Step, format string, args ...any) {
	step.Emit(latest, provider.Broken{Error: "the agent " + fmt.Sprintf(format, args...)})
}
