package wording

import (
	"cmp"
	"fmt"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

var statusStyles = map[record.Status]term.Style{
	record.Working: term.Cyan, record.Running: term.Cyan, record.Starting: term.Cyan, record.Open: term.Cyan,
	record.Waiting: term.Yellow, record.Pending: term.Yellow, record.Stopping: term.Yellow, record.Interrupting: term.Yellow,
	record.Ready: term.Green, record.Completed: term.Green, record.Answered: term.Green, record.Done: term.Green,
	record.Failed: term.Red,
}

// Status is a record's status and its cause, in the colour of that status.
func Status(h record.Header) term.Cell {
	text := string(h.Status)
	if h.Cause != "" {
		text += " (" + string(h.Cause) + ")"
	}
	return term.Cell{Text: text, Style: cmp.Or(statusStyles[h.Status], term.Dim)}
}

// Standing is a record's status, with what else says where it stands.
func Standing(r record.Record) term.Cell {
	cell := Status(r.Head())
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
			cell = term.Cell{Text: cell.Text + ", " + NotYetDelivered, Style: term.Yellow}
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

// Ending says how a closed record closed.
func Ending(r record.Record) string {
	if request, _ := r.(record.Request); request.NoteUnsent {
		request.NoteUnsent = false
		return Ending(request) + ", but the note was not passed on"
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

var holdWords = map[record.Cause]string{
	record.CauseRunFailed: "an earlier run did not complete",
	record.CauseTimeout:   "an earlier run ran out of time",
	record.CauseTurnEnded: "the provider cut an earlier run short",
	record.CauseStopped:   "a thread above it was stopped",
	record.CauseBudget:    "its family has reached its budget",
	record.CauseRateLimit: "the provider's rate limit is reached",
	record.CauseRestored:  "the store was put back from a backup",
}

// WhyHeld says why a run waits for a person, or gives "" if it does not.
func WhyHeld(run record.Run) string {
	return cmp.Or(holdWords[run.HeldBy], causeWords[run.HeldBy], string(run.HeldBy))
}
