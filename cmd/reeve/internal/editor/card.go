package editor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/card"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

// This file shows all that a request asks. What an agent wrote is in blocks of code, with whatever is invisible spelled out.

// headline is on one line and is not cut, since some clients show nothing else.
func headline(r record.Request) string {
	return term.ExactLine(strings.TrimSpace(cmp.Or(r.Command, r.Title, r.Tool, r.Host, string(r.Kind))))
}

func (s *session) workerOf(r record.Request) string {
	thread, _ := s.view.Get(r.Thread).(record.Thread)
	return thread.Worker
}

func (s *session) titleOf(r record.Request) string {
	if worker := s.workerOf(r); worker != "" {
		return "On worker " + worker + ": " + headline(r)
	}
	return headline(r)
}

func (s *session) callOf(r record.Request) object {
	call := object{"toolCallId": r.ID, "title": s.titleOf(r), "kind": kindOf(r), "status": "pending", "content": s.contentOf(r)}
	var locations []object
	for _, path := range r.Locations {
		locations = append(locations, object{"path": path})
	}
	if locations != nil && s.workerOf(r) == "" { // or the editor would open its own file of that name
		call["locations"] = locations
	}
	if input := inputOf(r); input != nil {
		call["rawInput"] = input
	}
	return call
}

// kindOf is never read or search, which some clients allow unasked.
func kindOf(r record.Request) string {
	switch r.Kind {
	case record.RequestCommand:
		return "execute"
	case record.RequestFileChange:
		return "edit"
	case record.RequestNetwork:
		return "fetch"
	}
	return "other"
}

func inputOf(r record.Request) any {
	if r.Command == "" {
		if len(r.Input) == 0 {
			return nil
		}
		return r.Input
	}
	input := object{"command": r.Command}
	if r.Cwd != "" {
		input["cwd"] = r.Cwd
	}
	if len(r.Input) > 0 {
		input["input"] = r.Input
	}
	return input
}

func (s *session) contentOf(r record.Request) []object {
	var text strings.Builder
	section := func(label, language, body string) {
		if body != "" {
			text.WriteString(label + "\n" + fenced(language, term.Exact(body)) + "\n")
		}
	}
	section("On the worker", "", s.workerOf(r))
	section("Asked by", "", wording.Asker(r, &s.view))
	if r.Kind == record.RequestTrust {
		text.WriteString("The provider would load this project's own programs and allow rules.\n\n")
	}
	if r.Title != r.Command && r.Kind.Approval() && len(r.Programs) == 0 {
		section("About", "", r.Title)
	}
	section("Command", "sh", r.Command)
	section("In", "", r.Cwd)
	section("Tool", "", r.Tool)
	section("Host", "", r.Host)
	section("Input", "json", card.LaidOut(r.Input))
	section("Plan", "markdown", r.Plan)
	for _, program := range r.Programs {
		section("It would load", "", program.File+":\n"+program.Text)
	}
	asker, _ := s.view.Get(r.Thread).(record.Thread)
	diffs, isExact := diffsOf(r.Diff, asker.Cwd)
	if !isExact || asker.Worker != "" { // the editor's own view is of its own files
		diffs = nil
		section("Changes", "diff", r.Diff)
	}
	section("It concerns", "", strings.Join(card.OtherLocations(r), "\n"))
	if !r.Kind.Approval() {
		section("It asks", "", wordsOf(r))
		section("Form", "json", card.LaidOut(r.Schema))
	}
	if !r.IsClosed() {
		section("What each answer is, in the provider's words", "", providersChoices(r))
		section(`"For this session" covers`, "", r.Covers)
		section(`"Always" adds these rules`, "", rulesOf(r))
	}
	if r.Kind == record.RequestNetwork {
		text.WriteString("Allowing or denying it stands for this host until the turn ends.\n")
	}
	content := []object{}
	if text.Len() > 0 {
		content = append(content, textContent(strings.TrimSpace(text.String())))
	}
	return append(content, diffs...)
}

// providersChoices are those that an answer can pick, and that say more than its name does.
func providersChoices(r record.Request) string {
	var lines []string
	for _, option := range r.Options {
		if option.Decision != "" && !strings.EqualFold(option.Name, string(option.Decision)) {
			lines = append(lines, string(option.Decision)+": "+option.Name)
		}
	}
	return strings.Join(lines, "\n")
}

func rulesOf(r record.Request) string {
	var lines []string
	for _, rule := range r.Proposed {
		lines = append(lines, wording.Rule(rule))
	}
	return strings.Join(lines, "\n")
}

type permissionOption struct {
	ID      string `json:"optionId"`
	Name    string `json:"name"`
	Kind    string `json:"kind"`
	verdict record.Verdict
}

// optionsOf has the narrowest of each kind first, which is the one that a program picks.
func optionsOf(r record.Request) []permissionOption {
	options := []permissionOption{
		{"allow", "Allow", "allow_once", record.Verdict{Decision: record.Allow}},
		{"allow_session", "Allow for this session", "allow_always", record.Verdict{Decision: record.AllowSession}},
		{"always", "Always allow", "allow_always", record.Verdict{Decision: record.Allow, Always: true}},
		{"deny", "Deny", "reject_once", record.Verdict{Decision: record.Deny}},
	}
	if r.Kind == record.RequestTrust {
		options = []permissionOption{
			{"allow", "Load them this once", "allow_once", record.Verdict{Decision: record.Allow, Once: true}},
			{"trust", "Load them, and remember", "allow_always", record.Verdict{Decision: record.Allow}},
			{"deny", "Go on without them", "reject_once", record.Verdict{Decision: record.Deny, Once: true}},
			{"distrust", "Go on without them, and remember", "reject_always", record.Verdict{Decision: record.Deny}},
		}
	}
	return slices.DeleteFunc(options, func(o permissionOption) bool {
		return !slices.Contains(r.Decisions, o.verdict.Decision) || o.verdict.Always && len(r.Proposed) == 0
	})
}
