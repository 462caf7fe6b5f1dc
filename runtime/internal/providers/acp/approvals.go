package acp

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// approval is all that is known of what a permission request would allow. A dialect may add to it.
type approval struct {
	asked  toolCall // as the request has it
	open   *tool    // nil if the call was not announced, or is over
	failed bool     // the call has already failed
	call   toolCall // what was announced, and what was asked

	diff   string
	detail string // for the title
	plan   string
	// tool and server are the agent's own word on what is called. A title is not: the model can choose that.
	tool, server string
	// bounds are whatever else a grant for the session must match.
	bounds     []string
	partial    bool     // some of what would be allowed is unknown, so no grant can name it
	elsewhere  bool     // it is a command that may run in another directory than it says
	local      bool     // as in provider.Asked
	moved      []string // where files are moved to
	host       string   // that it fetches from
	forPerson  bool
	isObsolete bool // no answer can change anything
}

func newApproval(v *voice, asked toolCall) approval {
	a := approval{asked: asked, call: asked, open: v.tools[asked.ID]}
	if a.open != nil {
		a.call = a.open.call.with(asked)
	} else {
		a.failed = slices.Contains(v.failed, asked.ID)
	}
	a.diff = a.call.diff()
	a.bounds = []string{a.call.output()}
	if a.call.Kind == "switch_mode" { // which is how an agent asks to carry out a plan
		a.plan = a.call.output()
	}
	return a
}

// editKinds are the kinds of call that only change files. Any other may carry a diff too, and do more.
var editKinds = []string{"edit", "delete", "move"}

// describe says what a call would do. One that is not plainly a command or an
// edit is a tool with its whole input, which edits mode does not allow.
func (a approval) describe() record.Ask {
	call := a.call
	ask := record.Ask{Title: strings.TrimSpace(call.Title + " " + a.detail), Locations: call.locations(), Host: a.host, Plan: a.plan}
	line, isCommand := call.commandLine()
	switch {
	case isCommand:
		ask.Kind = record.RequestCommand
		ask.Command = cmp.Or(line.Command, call.Title) // Gemini gives the command only as the title
		ask.Cwd = line.Cwd
		if len(line.rest) > 0 {
			ask.Input = call.RawInput // the rest, such as arguments, is part of what would be approved
		}
	case slices.Contains(editKinds, call.Kind) && a.diff != "":
		ask.Kind = record.RequestFileChange
		ask.Diff = a.diff
		ask.Locations = append(call.files(), a.moved...)
	default:
		ask.Kind = record.RequestTool
		ask.Tool = cmp.Or(a.tool, call.Kind, "other")
		ask.Input = call.RawInput
		ask.Diff = a.diff
	}
	return ask
}

// doesMore reports whether a command or a change has input that its request has no place for.
func (a approval) doesMore() bool {
	line, isCommand := a.call.commandLine()
	if isCommand {
		delete(line.rest, "timeout")
		return a.partial || a.elsewhere || len(line.rest) > 0
	}
	// A move whose ends are not both named could lead anywhere.
	return a.partial || a.call.Kind == "move" && len(a.call.files()) < 2
}

func (a approval) namesTool() bool {
	return a.tool != "" && a.describe().Kind == record.RequestTool && strings.Join(a.bounds, "") == ""
}

// scopes names what a grant for the session would cover. ACP does not name a
// call's tool, so unless a dialect does, a grant covers only the very same call.
func (a approval) scopes(ask record.Ask) (scopes []string) {
	exactly := func(parts ...string) []string {
		return []string{wire.Scope(append(parts, wire.Scope(a.bounds...))...)}
	}
	switch {
	case a.partial, a.call.Kind == "switch_mode":
		return nil
	case ask.Kind == record.RequestFileChange:
		for _, file := range ask.Locations {
			scopes = append(scopes, wire.Scope("file", file))
		}
		return scopes
	case ask.Kind == record.RequestCommand && ask.Command != "":
		line, _ := a.call.commandLine()
		return exactly("command", ask.Command, ask.Cwd, string(wire.Marshal(line.rest)), wire.Scope(ask.Locations...), a.call.diff())
	case a.tool != "":
		return exactly("tool", a.server, a.tool)
	case wire.Present(ask.Input) != nil || ask.Title != "":
		return exactly("call", a.call.Kind, ask.Title, string(ask.Input), wire.Scope(ask.Locations...), ask.Diff)
	}
	return nil
}

// commandLine is the input of a call that runs a command.
type commandLine struct {
	Command     string `json:"command"`
	Cwd         string `json:"cwd"`
	Description string `json:"description"`
	rest        map[string]json.RawMessage
}

func (call toolCall) commandLine() (line commandLine, readable bool) {
	if call.Kind != "execute" {
		return line, false
	}
	if call.RawInput == nil {
		return line, true
	}
	if wire.UnmarshalInput(call.RawInput, &line) != nil || json.Unmarshal(call.RawInput, &line.rest) != nil {
		return line, false
	}
	for _, known := range []string{"command", "cwd", "description"} {
		delete(line.rest, known)
	}
	return line, true
}

func (call toolCall) locations() (paths []string) {
	for _, place := range call.Places {
		if place.Path != "" {
			paths = append(paths, place.Path)
		}
	}
	return paths
}

// files lists those that a change names, or none if it leaves one unnamed.
func (call toolCall) files() []string {
	paths := call.locations()
	for _, content := range call.Content {
		if content.Type == "diff" {
			paths = append(paths, content.Path)
		}
	}
	if slices.Contains(paths, "") {
		return nil
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (call toolCall) diff() string {
	var diffs []string
	for _, content := range call.Content {
		if content.Type == "diff" {
			diffs = append(diffs, wire.Diff(content.Path, content.Path, content.OldText, content.NewText))
		}
	}
	return strings.Join(diffs, "") // which does not copy a single one
}
