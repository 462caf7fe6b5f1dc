package codex

import (
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// protectedFolders are those that Codex's sandbox keeps an agent from writing, since they decide what runs later.
var protectedFolders = []string{".git", ".codex", ".agents"}

// approval replies for a command or a patch. It never says "cancel", which interrupts whichever
// turn is running when it arrives, nor anything that Codex would remember or write into the user's rules.
type approval struct{}

func (approval) result(v record.Verdict) object {
	if v.Decision == record.Allow {
		return object{"decision": "accept"}
	}
	return object{"decision": "decline"}
}

type commandApproval struct {
	approval
	shellCommand
	Kind        string          `json:"kind"`
	Cwd         string          `json:"cwd"`
	Reason      string          `json:"reason"`
	Permissions json.RawMessage `json:"additionalPermissions"`
	Network     json.RawMessage `json:"networkApprovalContext"`
}

func (p *commandApproval) ask(in requestContext) (provider.Asked, error) {
	if p.Command == "" && in.item != nil {
		p.shellCommand = in.item.shellCommand
	}
	network := wire.Present(p.Network)
	permissions := wire.Present(p.Permissions)
	ask := provider.Asked{
		Ask:       record.Ask{Kind: record.RequestCommand, Title: p.script(), Command: p.Command, Cwd: p.Cwd},
		ForPerson: strings.Contains(p.Reason, "` requires approval"), // only these words tell of a rule of the user's
	}
	ask.Partial = network != nil || permissions != nil || cmp.Or(p.Kind, "command") != "command"
	switch {
	case network != nil:
		ask.Title = "reach the network: " + string(network)
		ask.Input = network
	case permissions != nil:
		ask.Title = "run with more permissions: " + string(permissions)
		ask.Input = permissions
	case p.Command == "":
		return ask, errors.New("it does not say which command it would run")
	case p.Kind == "writeStdin":
		ask.Title = "type into a running command"
	case cmp.Or(p.Kind, "command") == "command":
		// A reason is the one sign that the command is to run outside the sandbox.
		ask.Scopes = []string{wire.Scope("command", p.Command, p.Cwd, strconv.FormatBool(p.Reason != ""))}
	}
	ask.Title = withReason(ask.Title, p.Reason)
	return ask, nil
}

func withReason(title, reason string) string {
	if reason == "" {
		return title
	}
	return title + " (" + reason + ")"
}

type fileApproval struct {
	approval
	Reason    string `json:"reason"`
	GrantRoot string `json:"grantRoot"`
}

// The request itself has no diff. That came with its item.
func (p *fileApproval) ask(in requestContext) (provider.Asked, error) {
	if in.item == nil || len(in.item.Changes) == 0 {
		return provider.Asked{}, errors.New("it does not say which files it would change")
	}
	changes := in.item.Changes
	asked := provider.Asked{Ask: record.Ask{
		Kind: record.RequestFileChange, Title: withReason(changeTitle(changes), p.Reason), Diff: unifiedDiff(changes), Locations: changedFiles(changes),
	}}
	asked.ForPerson = slices.ContainsFunc(asked.Locations, in.isProtected)
	if p.GrantRoot != "" {
		asked.Title += ", and write beneath " + p.GrantRoot
		asked.Partial = true
		return asked, nil
	}
	for _, file := range asked.Locations {
		asked.Scopes = append(asked.Scopes, wire.Scope("file", file))
	}
	return asked, nil
}

// isProtected passes over the folders that the project itself lies in, as Codex's own worktrees do in its home.
func (in requestContext) isProtected(file string) bool {
	relative, inProject := beneath(in.cwd, file)
	_, inHome := beneath(in.home, file)
	_, projectInHome := beneath(in.home, in.cwd)
	if inHome && (!inProject || !projectInHome) {
		return true
	}
	if inProject {
		file = relative
	}
	names := strings.Split(strings.ToLower(filepath.ToSlash(file)), "/")
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(protectedFolders, name) })
}

func beneath(dir, file string) (relative string, found bool) {
	relative, err := filepath.Rel(dir, file)
	return relative, err == nil && relative != "." && filepath.IsLocal(relative)
}

type permissionsApproval struct {
	Cwd         string          `json:"cwd"`
	Reason      string          `json:"reason"`
	Permissions json.RawMessage `json:"permissions"`
}

func (p *permissionsApproval) ask(requestContext) (provider.Asked, error) {
	return provider.Asked{Ask: record.Ask{
		Kind: record.RequestTool, Title: withReason("more permissions for this turn", p.Reason),
		Tool: "request_permissions", Input: p.Permissions, Cwd: p.Cwd,
	}}, nil
}

// A grant ends with the turn. A denial is a grant of nothing.
func (p *permissionsApproval) result(v record.Verdict) object {
	if v.Decision == record.Allow {
		return object{"permissions": p.Permissions, "scope": "turn"}
	}
	return object{"permissions": object{}, "scope": "turn"}
}
