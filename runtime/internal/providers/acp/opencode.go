package acp

import (
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// openCodeMCPCall knows only calls of Reeve's tools. It goes by a call's first
// title, which is the name of its tool: the model can choose the later ones.
func openCodeMCPCall(t *tool, asked toolCall) mcpCall {
	if t == nil || t.call.Kind != "other" || asked.Kind != "other" || asked.Title != t.firstTitle {
		return mcpCall{}
	}
	// OpenCode joins a server's name to its tool's with an underscore, so the prefix alone would also match a server named reeve_too.
	if name, found := strings.CutPrefix(t.firstTitle, provider.ToolServer+"_"); found && slices.Contains(provider.ToolNames(), name) {
		return mcpCall{Server: provider.ToolServer, Tool: name}
	}
	return mcpCall{}
}

// openCodeDiff returns the diff that OpenCode puts in a request's input. It
// derives the request's content from that, and leaves out each file for which
// it cannot, such as one whose changed lines are all indented.
func openCodeDiff(call toolCall) string {
	var input struct {
		Diff  string `json:"diff"`
		Files []struct {
			Path     string `json:"filePath"`
			MovePath string `json:"movePath"`
		} `json:"files"`
	}
	if call.Kind != "edit" || wire.UnmarshalInput(call.RawInput, &input) != nil {
		return ""
	}
	var moves strings.Builder
	for _, file := range input.Files {
		if file.MovePath != "" {
			moves.WriteString("rename from " + file.Path + "\nrename to " + file.MovePath + "\n")
		}
	}
	return moves.String() + input.Diff
}
