package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/runtime/client"
)

var statusStyles = map[record.Status]term.Style{
	record.Working: term.Cyan, record.Running: term.Cyan, record.Starting: term.Cyan, record.Open: term.Cyan,
	record.Waiting: term.Yellow, record.Pending: term.Yellow, record.Stopping: term.Yellow, record.Interrupting: term.Yellow,
	record.Ready: term.Green, record.Completed: term.Green, record.Answered: term.Green, record.Done: term.Green,
	record.Failed: term.Red,
}

func statusCell(h record.Header) term.Cell {
	text := string(h.Status)
	if h.Cause != "" {
		text += " (" + string(h.Cause) + ")"
	}
	return term.Cell{Text: text, Style: cmp.Or(statusStyles[h.Status], term.Dim)}
}

// standing is a record's status, with what else says where it stands.
func standing(r record.Record) term.Cell {
	cell := statusCell(r.Head())
	switch r := r.(type) {
	case record.Request:
		cell.Text = cmp.Or(decisionWords[r.Decision], cell.Text)
		if r.Status == record.Answered && !r.Kind.Approval() && r.Decision != record.Deny {
			cell.Text = string(r.Status)
		}
	case record.Thread:
		if r.QueueHeld {
			cell = term.Cell{Text: cell.Text + ", queue held", Style: term.Yellow}
		}
		if r.WorkerAway {
			cell = term.Cell{Text: cell.Text + ", worker away", Style: term.Yellow}
		}
	case record.Session:
		if r.IsClosed() && r.Detached {
			cell = term.Cell{Text: cell.Text + ", " + notYetDelivered, Style: term.Yellow}
		}
	case record.Run:
		if r.HeldBy != "" {
			cell = term.Cell{Text: cell.Text + ", held", Style: term.Yellow}
		}
	case record.Task:
		if r.Delivery != "" {
			cell.Text += ", " + string(r.Delivery)
		}
	}
	return cell
}

func offers(t record.Thread, action record.Action) bool { return slices.Contains(t.Actions, action) }

// kindWord is what a person would call a record.
func kindWord(r record.Record) string {
	if s, _ := r.(record.Subagent); s.Job {
		return "background job"
	}
	return record.KindOf(r.Head().ID).Name()
}

// summary says in a few words, not yet safe to print, what a record is about.
func summary(r record.Record) string {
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
		parts = append(parts, onWorker(fmt.Sprint("pid ", s.PID), s.Worker))
	}
	if s.Detached {
		parts = append(parts, "detached")
	}
	return words(append(parts, confinementWords(s.Confinement)...))
}

func confinementWords(c record.Confinement) (held []string) {
	if c.Sandbox {
		held = append(held, "sandboxed")
	}
	if c.NoWrites {
		held = append(held, "cannot write")
	}
	return held
}

func threadWords(t record.Thread) string {
	return fmt.Sprintf("%s · %s · %s · %s", t.ID, t.Provider, t.Mode, pathOn(t.Worker, t.Cwd))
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

// planStyle is the look of a line of a plan: a heading's, or that of how far its step has come.
func planStyle(line string) term.Style {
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

// attachmentWords is safe to print.
func attachmentWords(a record.Attachment) string {
	return term.ExactLine(fmt.Sprintf("attached %s (%s, %s)", a.Name, a.MediaType, plural(a.Size, "byte")))
}

// asker names the subagents and delegated threads that a request comes through, nearest first, not yet safe to print.
func asker(r record.Request, view *client.View) string {
	var through []string
	for s, ok := view.Get(r.Owner).(record.Subagent); ok; s, ok = view.Get(s.Owner).(record.Subagent) {
		through = append(through, fmt.Sprintf("subagent %q", cmp.Or(s.Title, s.ID)))
	}
	for t, _ := view.Get(r.Thread).(record.Thread); t.Parent != ""; t, _ = view.Get(t.Parent).(record.Thread) {
		through = append(through, fmt.Sprintf("task %q", t.Title))
	}
	return strings.Join(through, " of ")
}

func viewOf(state record.State) *client.View {
	view := new(client.View)
	view.Apply(record.Event{Type: record.EventSnapshot, Change: record.Change{State: state}})
	return view
}

var decisionWords = map[record.Decision]string{
	record.Allow: "allowed", record.AllowSession: "allowed for this session", record.Deny: "denied",
}

var causeWords = map[record.Cause]string{
	record.CauseStopped:          "it was stopped",
	record.CauseTurnEnded:        "the provider ended the turn",
	record.CauseProviderWithdrew: "the provider no longer needs it",
	record.CauseProviderExited:   "the provider exited",
	record.CauseStartFailed:      "the provider could not start",
	record.CauseResourceLimit:    "its session went over a limit on memory or processes",
	record.CauseDaemonShutdown:   "the daemon shut down",
	record.CauseDaemonRestart:    "the daemon was restarted",
	record.CauseDismissed:        "its thread was put aside",
	record.CauseStale:            "its provider never reported its end",
	record.CauseTimeout:          "it ran out of time",
	record.CauseRunFailed:        "an earlier run did not complete",
	record.CauseBudget:           "its family's budget is spent",
	record.CauseRateLimit:        "the provider's rate limit was reached",
	record.CauseWorkerLost:       "its worker was lost",
}

// ending says how a closed record closed.
func ending(r record.Record) string {
	if request, _ := r.(record.Request); request.NoteUnsent {
		request.NoteUnsent = false
		return ending(request) + ", but the note was not passed on"
	}
	h := r.Head()
	request, _ := r.(record.Request)
	switch {
	case request.AnsweredBy == record.ByMode:
		return decisionWords[request.Decision] + " by the thread's mode"
	case request.AnsweredBy == record.ByRule:
		return decisionWords[request.Decision] + " by " + namesOfRules(request.Rules)
	case request.Always:
		return "allowed always"
	case request.Kind == record.RequestNetwork && h.Cause == record.CauseProviderWithdrew:
		return "withdrawn: the connection gave up"
	case request.AnsweredBy == record.ByGrant:
		return "allowed earlier for this session"
	case request.Decision != "" && (request.Kind.Approval() || request.Decision == record.Deny):
		return decisionWords[request.Decision]
	case h.Cause == "":
		return string(h.Status)
	}
	return fmt.Sprintf("%s: %s", h.Status, cmp.Or(causeWords[h.Cause], string(h.Cause)))
}

// effort says what it took to get from the start of one run to the end of another, delegated runs included.
func effort(runs []record.Run, first, last record.Run) string {
	text := " in " + span(timeTaken(first, last))
	if u := usageSince(runs, first); u != (record.Usage{}) {
		text += fmt.Sprintf(" · %d tokens in, %d out", u.InputTokens, u.OutputTokens)
	}
	return text
}

func timeTaken(first, last record.Run) time.Duration {
	return max(last.ClosedAt.Sub(cmp.Or(first.StartedAt, last.StartedAt, last.ClosedAt)), 0)
}

func usageSince(runs []record.Run, first record.Run) (u record.Usage) {
	for _, run := range runs {
		if !run.CreatedAt.Before(first.CreatedAt) {
			u.InputTokens += run.Usage.InputTokens
			u.CachedInputTokens += run.Usage.CachedInputTokens
			u.OutputTokens += run.Usage.OutputTokens
		}
	}
	return u
}

// span writes a duration in its largest unit.
func span(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < 2*time.Minute:
		return fmt.Sprintf("%ds", max(d/time.Second, 0))
	case d < 2*time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 2*day:
		return fmt.Sprintf("%dh", d/time.Hour)
	}
	return fmt.Sprintf("%dd", d/day)
}

func homeRelative(path string) string {
	home, _ := os.UserHomeDir() // with none, no path is relative to it
	if rest, err := filepath.Rel(home, path); err == nil && filepath.IsLocal(rest) {
		return filepath.Join("~", rest)
	}
	return path
}

// plural is for a noun that takes an s.
func plural(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}
