package codex

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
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
	network, permissions := present(p.Network), present(p.Permissions)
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
	ask.Decisions = decisions(ask.Input == nil && cmp.Or(p.Kind, "command") == "command")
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
	if held == nil {
		return p.askFor(nil)
	}
	return p.askFor(held.Changes)
}

func (p *fileApproval) askFor(changes []change) (record.Ask, error) {
	if len(changes) == 0 {
		return record.Ask{}, errors.New("it does not say which files it would change")
	}
	return record.Ask{
		Kind: record.RequestFileChange, Title: withReason(changeTitle(changes), p.Reason), Diff: unifiedDiff(changes),
		Decisions: decisions(p.GrantRoot == ""), // for the session, it would cover all beneath that root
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
		Tool: "request_permissions", Input: p.Permissions, Cwd: p.Cwd, Decisions: decisions(false),
	}, nil
}

// A grant ends with the turn. A denial is a grant of nothing.
func (p *permissionsApproval) result(v record.Verdict) object {
	if v.Decision == record.Allow {
		return object{"permissions": p.Permissions, "scope": "turn"}
	}
	return object{"permissions": object{}, "scope": "turn"}
}

// olderApproval replies to the first version of the protocol's approvals, which its schema still has.
type olderApproval struct{}

func (olderApproval) result(v record.Verdict) object {
	words := map[record.Decision]string{record.Allow: "approved", record.AllowSession: "approved_for_session"}
	if word := words[v.Decision]; word != "" {
		return object{"decision": word}
	}
	return object{"decision": object{"denied": object{"rejection": cmp.Or(v.Message, "not approved")}}}
}

type olderCommandApproval struct {
	olderApproval
	Command []string `json:"command"`
	Cwd     string   `json:"cwd"`
	Reason  string   `json:"reason"`
}

func (p *olderCommandApproval) ask(*item) (record.Ask, error) {
	words := slices.Clone(p.Command)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\n\"'\\") {
			words[i] = strconv.Quote(word)
		}
	}
	return (&commandApproval{shellCommand: shellCommand{Command: strings.Join(words, " ")}, Cwd: p.Cwd, Reason: p.Reason}).ask(nil)
}

type olderPatchApproval struct {
	olderApproval
	Reason    string `json:"reason"`
	GrantRoot string `json:"grantRoot"`
	Files     map[string]struct {
		changeKind
		Content string `json:"content"`
		Hunks   string `json:"unified_diff"`
	} `json:"fileChanges"`
}

func (p *olderPatchApproval) ask(*item) (record.Ask, error) {
	var changes []change
	for _, path := range slices.Sorted(maps.Keys(p.Files)) {
		file := p.Files[path]
		changes = append(changes, change{Path: path, Kind: file.changeKind, Diff: cmp.Or(file.Hunks, file.Content)})
	}
	return (&fileApproval{Reason: p.Reason, GrantRoot: p.GrantRoot}).askFor(changes)
}
