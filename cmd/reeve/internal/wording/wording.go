// Package wording says what a record is and how it stands, so that every command, the inbox and an editor say the same.
//
// It only makes text, which is not yet safe to print unless a function says so. It asks the daemon nothing, and prints nothing.
package wording

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// Handle is what a person would type for a record: a thread's name, or else the id.
func Handle(r record.Record) string {
	t, _ := r.(record.Thread)
	return cmp.Or(t.Handle(), r.Head().ID)
}

// Kind is what a person would call a record.
func Kind(r record.Record) string {
	if s, _ := r.(record.Subagent); s.Job {
		return "background job"
	}
	return record.KindOf(r.Head().ID).Name()
}

// Summary says in a few words, not yet safe to print, what a record is about.
func Summary(r record.Record) string {
	switch r := r.(type) {
	case record.Thread:
		return r.Title
	case record.Session:
		return sessionSummary(r)
	case record.Run:
		if r.Origin == record.OriginCompact && r.Prompt != "" {
			return originWords[r.Origin] + ": " + r.Prompt
		}
		return cmp.Or(originWords[r.Origin], r.Prompt)
	case record.Subagent:
		return r.Title
	case record.Task:
		return r.Title
	case record.Request:
		if len(r.Questions) > 0 {
			return r.Questions[0].Text
		}
		if r.Plan != "" && r.Command == "" {
			return term.ExactLine("plan: " + strings.TrimLeft(record.TitleFrom(r.Plan), "# "))
		}
		// Joined by a space, the second line of a command could pass for the end of a comment.
		return term.ExactLine(strings.TrimSpace(cmp.Or(r.Command, r.Title, r.Tool) + " " + string(r.Input)))
	case record.Item:
		return cmp.Or(r.Title, r.Text)
	}
	return ""
}

func sessionSummary(s record.Session) string {
	var parts []string
	if s.Detached || s.PID != 0 && !s.IsClosed() {
		parts = append(parts, OnWorker(fmt.Sprint("pid ", s.PID), s.Worker))
	}
	if s.Detached {
		parts = append(parts, "detached")
	}
	return phrase.List(append(parts, Confinement(s.Confinement)...))
}

// Confinement lists what the kernel keeps a session from.
func Confinement(c record.Confinement) (held []string) {
	if c.Sandbox {
		held = append(held, "sandboxed")
	}
	if c.NoWrites {
		held = append(held, "cannot write")
	}
	return held
}

// originWords stand in for the prompts that nobody typed.
var originWords = map[record.Origin]string{
	record.OriginProvider: "begun by the provider",
	record.OriginWake:     "woken with the results of tasks",
	record.OriginAnswer:   "given the answer to its question",
	record.OriginMerge:    "asked to resolve the conflicts of a merge",
	record.OriginCompact:  "asked to compact its conversation",
	record.OriginRetry:    "asked to go on after a rate limit",
}

// PlanStyle is the look of a line of a plan: a heading's, or that of how far its step has come.
func PlanStyle(line string) term.Style {
	switch {
	case strings.HasPrefix(line, "- [x] "):
		return term.Green
	case strings.HasPrefix(line, "- [>] "):
		return term.Cyan
	case strings.HasPrefix(line, "#"):
		return term.Bold
	}
	return term.Plain
}

// Asker names the subagents and delegated threads that a request comes through, nearest first, not yet safe to print.
func Asker(r record.Request, view *client.View) string {
	var through []string
	for s, ok := view.Get(r.Owner).(record.Subagent); ok; s, ok = view.Get(s.Owner).(record.Subagent) {
		through = append(through, fmt.Sprintf("subagent %q", cmp.Or(s.Title, s.ID)))
	}
	for t, _ := view.Get(r.Thread).(record.Thread); t.Parent != ""; t, _ = view.Get(t.Parent).(record.Thread) {
		through = append(through, fmt.Sprintf("task %q", t.Title))
	}
	return strings.Join(through, " of ")
}
