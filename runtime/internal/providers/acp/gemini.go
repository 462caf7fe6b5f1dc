package acp

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
)

// mcpCall names the server and the tool of a call.
type mcpCall struct {
	Server string `json:"server_name"`
	Tool   string `json:"tool_name"`
}

// geminiMCPCall reads what Gemini itself says of a call. A title would not do: the model can choose that.
func geminiMCPCall(call toolCall) mcpCall {
	var meta struct {
		Gemini struct {
			MCP mcpCall `json:"mcp"`
		} `json:"gemini-cli"`
	}
	if json.Unmarshal(call.Meta, &meta) != nil {
		return mcpCall{}
	}
	return meta.Gemini.MCP
}

// withoutWholeServers drops Gemini's first "always" for an MCP tool, which covers every tool of its server.
func withoutWholeServers(options []permissionOption) []permissionOption {
	return slices.DeleteFunc(options, func(option permissionOption) bool { return option.ID == "proceed_always_server" })
}

// withGeminiDetails adds what Gemini gives only as prose: a command's directory, or a tool's arguments.
func withGeminiDetails(ask record.Ask, call toolCall, mcp mcpCall) record.Ask {
	if mcp.Server != "" {
		ask.Tool = mcp.Server + "." + mcp.Tool
	}
	ask.Title = strings.TrimSpace(ask.Title + " " + call.output())
	return ask
}
