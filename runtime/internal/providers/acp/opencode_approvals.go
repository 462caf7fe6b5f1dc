package acp

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

func (o *openCode) addToApproval(a *approval) {
	// One denial fails all of OpenCode's parallel calls, and it then asks about the others even so.
	a.isObsolete = a.failed
	diff, moved := openCodeDiff(a.asked)
	a.diff = cmp.Or(diff, a.diff)
	a.moved = moved
	a.bounds = nil
	report := o.reportOf(a)
	a.tool = report.Permission
	a.forPerson = report.ForPerson
	// OpenCode joins a server's name to its tool's with an underscore, so the prefix alone would also match a server named reeve_too.
	name, found := strings.CutPrefix(a.tool, provider.ToolServer+"_")
	if found && slices.Contains(provider.ToolNames(), name) {
		a.server = provider.ToolServer
	}
	switch {
	case a.tool == "external_directory":
		a.bounds = []string{string(a.asked.RawInput)}
		a.local = true
	case a.tool == "webfetch":
		a.host = wire.HostOf(a.asked.RawInput)
		a.local = true
	case a.call.Kind == "execute":
		completeCommand(a, report.Input)
	case string(a.asked.RawInput) == "{}" && report.Input != nil: // as for a read, or an MCP call
		a.call.RawInput = report.Input
	}
}

// reportOf returns the plugin's word on a request, or else what the call's own updates show.
func (o *openCode) reportOf(a *approval) (report pluginReport) {
	i := slices.IndexFunc(o.asking, func(r pluginReport) bool { return r.Call == a.asked.ID })
	if i >= 0 {
		report = o.asking[i]
		o.asking = slices.Delete(o.asking, i, i+1)
		return report
	}
	if a.open == nil {
		return report
	}
	report.Input = a.open.call.RawInput
	// A call's first title is the name of its tool. The model can choose the later ones.
	if a.open.call.Kind == "other" && a.asked.Kind == "other" && a.asked.Title == a.open.firstTitle {
		report.Permission = a.open.firstTitle
	}
	return report
}

// completeCommand adds a command's directory, which the request leaves out.
func completeCommand(a *approval, input json.RawMessage) {
	var asked, called struct {
		Command string `json:"command"`
		Workdir string `json:"workdir"`
	}
	known := wire.UnmarshalInput(a.asked.RawInput, &asked) == nil && wire.UnmarshalInput(input, &called) == nil
	if !known || asked.Command != called.Command {
		a.partial = true
		return
	}
	a.call.RawInput = wire.Marshal(object{"command": asked.Command, "cwd": called.Workdir})
}

// openCodeDiff returns the diff that OpenCode puts in a request's input. It
// derives the request's content from that, and leaves out each file for which
// it cannot, such as one whose changed lines are all indented.
func openCodeDiff(call toolCall) (diff string, moved []string) {
	var input struct {
		Diff  string `json:"diff"`
		Files []struct {
			Path     string `json:"filePath"`
			MovePath string `json:"movePath"`
		} `json:"files"`
	}
	if call.Kind != "edit" || wire.UnmarshalInput(call.RawInput, &input) != nil {
		return "", nil
	}
	var moves strings.Builder
	for _, file := range input.Files {
		if file.MovePath != "" {
			moves.WriteString("rename from " + file.Path + "\nrename to " + file.MovePath + "\n")
			moved = append(moved, file.MovePath)
		}
	}
	return moves.String() + input.Diff, moved
}
