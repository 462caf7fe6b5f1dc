package codex

import (
	"cmp"
	"encoding/json"
	"errors"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// approval replies for a command or a patch. It never says "cancel", which
// interrupts whichever turn is running when it arrives, and never accepts an
// amendment, which Codex would write into the user's rules.
type approval struct{}

func (approval) result(v record.Verdict) object {
	words := map[record.Decision]string{record.Allow: "accept", record.AllowSession: "acceptForSession"}
	return object{"decision": cmp.Or(words[v.Decision], "decline")}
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

func (p *commandApproval) ask(held *item) (record.Ask, error) {
	if p.Command == "" && held != nil {
		p.shellCommand = held.shellCommand
	}
	network, permissions := wire.Present(p.Network), wire.Present(p.Permissions)
	ask := record.Ask{Kind: record.RequestCommand, Title: p.script(), Command: p.Command, Cwd: p.Cwd}
	switch {
	case network != nil:
		ask.Title, ask.Input = "reach the network: "+string(network), network
	case permissions != nil:
		ask.Title, ask.Input = "run with more permissions: "+string(permissions), permissions
	case p.Command == "":
		return ask, errors.New("it does not say which command it would run")
	case p.Kind == "writeStdin":
		ask.Title = "type into a running command"
	}
	ask.Title = withReason(ask.Title, p.Reason)
	// For the session, a plain approval covers that exact command. The others would open the sandbox.
	ask.Decisions = wire.Decisions(ask.Input == nil && cmp.Or(p.Kind, "command") == "command")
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
func (p *fileApproval) ask(held *item) (record.Ask, error) {
	if held == nil || len(held.Changes) == 0 {
		return record.Ask{}, errors.New("it does not say which files it would change")
	}
	return record.Ask{
		Kind: record.RequestFileChange, Title: withReason(changeTitle(held.Changes), p.Reason), Diff: unifiedDiff(held.Changes),
		Decisions: wire.Decisions(p.GrantRoot == ""), // for the session, it would cover all beneath that root
	}, nil
}

type permissionsApproval struct {
	Cwd         string          `json:"cwd"`
	Reason      string          `json:"reason"`
	Permissions json.RawMessage `json:"permissions"`
}

func (p *permissionsApproval) ask(*item) (record.Ask, error) {
	return record.Ask{
		Kind: record.RequestTool, Title: withReason("more permissions for this turn", p.Reason),
		Tool: "request_permissions", Input: p.Permissions, Cwd: p.Cwd, Decisions: wire.Decisions(false),
	}, nil
}

// A grant ends with the turn. A denial is a grant of nothing.
func (p *permissionsApproval) result(v record.Verdict) object {
	if v.Decision == record.Allow {
		return object{"permissions": p.Permissions, "scope": "turn"}
	}
	return object{"permissions": object{}, "scope": "turn"}
}
