package pi

import (
	"encoding/json"
	"slices"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// approval is what Reeve's extension asks about.
type approval struct {
	Call   string          `json:"call"`
	Parent string          `json:"parent"` // the call that made this one, such as a code mode script
	Tool   string          `json:"tool"`
	Input  json.RawMessage `json:"input"`
	Cwd    string          `json:"cwd"`

	// These are only for Pi's own edit and write.
	Path         string `json:"path"`
	RealPath     string `json:"realPath"` // where its symbolic links lead
	Diff         string `json:"diff"`
	ConfiguresPi bool   `json:"configuresPi"`
}

// describe offers, for the session, one exact command, changes to one file, or calls of one tool.
func (a approval) describe() provider.Asked {
	command, isCommand := commandOf(a.Tool, a.Input)
	call := record.Ask{Kind: record.RequestTool, Title: title(a.Tool, a.Input), Tool: a.Tool, Input: a.Input}
	switch {
	case isCommand:
		return provider.Asked{
			Ask:    record.Ask{Kind: record.RequestCommand, Title: command, Command: command, Cwd: a.Cwd},
			Scopes: []string{wire.Scope("command", a.Tool, a.Cwd, command)}, Partial: a.Tool == "powershell",
		}
	case isShell(a.Tool):
		return provider.Asked{Ask: call, Scopes: []string{wire.Scope("shell", a.Tool, a.Cwd, string(a.Input))}}
	case a.Diff == "":
		return provider.Asked{Ask: call, Scopes: []string{wire.Scope("tool", a.Tool)}, NamesTool: true}
	}
	change := record.Ask{Kind: record.RequestFileChange, Title: a.Tool + " " + a.Path, Diff: a.Diff}
	change.Locations = slices.Compact([]string{a.Path, a.RealPath})
	if a.ConfiguresPi {
		// The next Pi would run what is written there, so a mode that allows only file changes must not allow it.
		change.Kind = record.RequestTool
		change.Tool = a.Tool
		change.Title += ", which configures Pi"
	}
	return provider.Asked{Ask: change, Scopes: []string{wire.Scope("file", a.RealPath)}}
}

func (c *codec) approve(step *provider.Step, request uiRequest) error {
	var a approval
	if err := wire.Unmarshal([]byte(request.Placeholder), &a); err != nil {
		return err
	}
	ask := a.describe()
	ask.Decisions = wire.Decisions(true)
	ask.NoteWith = []record.Decision{record.Deny}
	c.ask(step, &dialog{id: request.ID, call: a.Call, parent: a.Parent, reply: verdictReply}, ask)
	return nil
}

func verdictReply(v record.Verdict) object {
	return object{"value": string(wire.Marshal(object{"allow": v.Decision == record.Allow, "note": v.Message}))}
}
