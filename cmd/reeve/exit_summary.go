package main

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// With --json, a command that gives an agent work or waits for it prints one summary, however it ends.
// So it prints none itself: it notes what it learns, and run prints that with the exit status.

// The codes of the problems that are no refusal of the daemon's.
const (
	codeFailed      record.Code = "failed"
	codeHeld        record.Code = "held"
	codeAsked       record.Code = "asked"
	codeTimeout     record.Code = "timeout"
	codeInterrupted record.Code = "interrupted"
	codeNoDaemon    record.Code = "no_daemon"
	codeWrongUsage  record.Code = "wrong_usage"
)

const summaryAnnotation = "summary"

// summedUp returns the annotations of such a command.
func summedUp() map[string]string { return map[string]string{summaryAnnotation: "yes"} }

func isSummedUp(cmd *cobra.Command) bool { return cmd.Annotations[summaryAnnotation] != "" }

// hasJSONFlag is for a command line whose parsing may have failed before it got that far.
func hasJSONFlag(args []string) (isOn bool) {
	for _, arg := range args {
		if arg == "--" {
			break
		}
		if value, hasValue := strings.CutPrefix(arg, "--json="); hasValue {
			isOn, _ = strconv.ParseBool(value) // what is no truth value asks for nothing
		} else if arg == "--json" {
			isOn = true
		}
	}
	return isOn
}

// exitFacts is what a command has learnt for its summary.
type exitFacts struct {
	threads []string
	record  any // as it was last heard of; or for several providers, a list
}

// about notes an id, if it is a thread's.
func (f *exitFacts) about(id string) {
	if record.KindOf(id) == record.KindThread && !slices.Contains(f.threads, id) {
		f.threads = append(f.threads, id)
	}
}

// forget is for a thread that has been deleted.
func (f *exitFacts) forget(thread string) {
	f.threads = slices.DeleteFunc(f.threads, func(id string) bool { return id == thread })
}

// sumUp is report for a command that has a summary.
func (c *cli) sumUp(value any, show func()) {
	c.exit.record = value
	if !c.json {
		show()
	}
}

// exitFields are those that a summary has beside its record's.
type exitFields struct {
	ThreadID   string          `json:"thread,omitempty"`
	Threads    []string        `json:"threads,omitempty"`
	ExitStatus int             `json:"exit_status"`
	Problem    *record.Problem `json:"problem,omitempty"`
}

func (f *exitFacts) summary(status int, err error) any {
	fields := exitFields{ExitStatus: status}
	if len(f.threads) == 1 {
		fields.ThreadID = f.threads[0]
	} else {
		fields.Threads = f.threads
	}
	if r, isRecord := f.record.(record.Record); isRecord && errors.Is(err, errShown) && failure(r) != nil {
		err = failure(r)
	}
	if status == exitInterrupted && !errors.Is(err, errInterrupted) {
		err = errInterrupted // and not the call that the signal cut short
	}
	if err != nil {
		fields.Problem = problemOf(err)
	}
	return withFields(f.record, fields)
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

// problemOf gives any error the form of the daemon's refusals.
func problemOf(err error) *record.Problem {
	problem := record.Problem{Code: codeFailed}
	refused, isRefusal := errors.AsType[*record.Problem](err)
	_, misused := errors.AsType[usageError](err)
	switch {
	case misused:
		problem.Code = codeWrongUsage
	case errors.Is(err, errTimedOut):
		problem.Code = codeTimeout
	case errors.Is(err, errInterrupted):
		problem.Code = codeInterrupted
	case errors.Is(err, errAsked):
		problem.Code = codeAsked
	case errors.Is(err, client.ErrNoDaemon):
		problem.Code = codeNoDaemon
	case isRefusal:
		problem = *refused
	}
	problem.Detail = strings.TrimSpace(err.Error())
	return &problem
}
