package exit

import (
	"errors"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// With --json, a command that gives an agent work or waits for it prints one summary, however it ends.
// So it prints none itself: it notes what it learns, and that is printed last, with the exit status.

// The codes of the problems that are no refusal of the daemon's.
const (
	codeFailed      record.Code = "failed"
	CodeHeld        record.Code = "held"
	codeAsked       record.Code = "asked"
	codeTimeout     record.Code = "timeout"
	codeInterrupted record.Code = "interrupted"
	codeNoDaemon    record.Code = "no_daemon"
	codeWrongUsage  record.Code = "wrong_usage"
)

// Summary is what a command has learnt of its work.
type Summary struct {
	threads []string
	Record  any // as it was last heard of; or for several providers, a list
}

// About notes an id, if it is a thread's.
func (s *Summary) About(id string) {
	if record.KindOf(id) == record.KindThread && !slices.Contains(s.threads, id) {
		s.threads = append(s.threads, id)
	}
}

// Forget is for a thread that has been deleted.
func (s *Summary) Forget(thread string) {
	s.threads = slices.DeleteFunc(s.threads, func(id string) bool { return id == thread })
}

// exitFields are those that a summary has beside its record's.
type exitFields struct {
	ThreadID   string          `json:"thread,omitempty"`
	Threads    []string        `json:"threads,omitempty"`
	ExitStatus int             `json:"exit_status"`
	Problem    *record.Problem `json:"problem,omitempty"`
}

// Value returns what is printed, for a command that has ended so.
func (s *Summary) Value(status int, err error) any {
	fields := exitFields{ExitStatus: status}
	if len(s.threads) == 1 {
		fields.ThreadID = s.threads[0]
	} else {
		fields.Threads = s.threads
	}
	if r, isRecord := s.Record.(record.Record); isRecord && errors.Is(err, ErrShown) && Failure(r) != nil {
		err = Failure(r)
	}
	if (status == statusInterrupted || status == statusHungUp) && !errors.Is(err, ErrInterrupted) {
		err = ErrInterrupted // and not the call that the signal cut short
	}
	if err != nil {
		fields.Problem = ProblemOf(err)
	}
	return withFields(s.Record, fields)
}

// withFields leaves a list as it is.
func withFields(value any, fields exitFields) any {
	switch r := value.(type) {
	case nil:
		return fields
	case record.Thread:
		return struct {
			record.Thread
			exitFields
		}{r, fields}
	case record.Run:
		return struct {
			record.Run
			exitFields
		}{r, fields}
	case record.Subagent:
		return struct {
			record.Subagent
			exitFields
		}{r, fields}
	case record.Task:
		return struct {
			record.Task
			exitFields
		}{r, fields}
	case record.Request:
		return struct {
			record.Request
			exitFields
		}{r, fields}
	}
	return value
}

// ProblemOf gives any error the form of the daemon's refusals.
func ProblemOf(err error) *record.Problem {
	problem := record.Problem{Code: codeFailed}
	refused, isRefusal := errors.AsType[*record.Problem](err)
	_, misused := errors.AsType[usageError](err)
	switch {
	case misused:
		problem.Code = codeWrongUsage
	case errors.Is(err, ErrTimedOut):
		problem.Code = codeTimeout
	case errors.Is(err, ErrInterrupted):
		problem.Code = codeInterrupted
	case errors.Is(err, ErrAsked):
		problem.Code = codeAsked
	case errors.Is(err, client.ErrNoDaemon):
		problem.Code = codeNoDaemon
	case isRefusal:
		problem = *refused
	}
	problem.Detail = strings.TrimSpace(err.Error())
	return &problem
}
