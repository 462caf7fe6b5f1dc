// Package exit is how a command ends: the signals that end it, the errors that have a status of their own, and the summary
// that --json prints. It knows no command, and prints nothing.
package exit

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// The exit statuses.
const (
	statusFailed      = 1
	statusUsage       = 2
	statusTimedOut    = 124
	statusHungUp      = 129 // as a shell gives for a program that SIGHUP has killed
	statusInterrupted = 130
)

// The errors that end a command, and are nobody's refusal.
var (
	ErrTimedOut    = errors.New("timed out")
	ErrInterrupted = errors.New("interrupted")
	// ErrHungUp is the interrupt that nobody has chosen, and so is no reason to stop an agent's work.
	ErrHungUp = fmt.Errorf("%w by a hang-up", ErrInterrupted)
	// ErrAsked ends a command that may not wait for an answer.
	ErrAsked = errors.New("the agent asked for something, and --on-request is fail")
	// ErrCtrlC is the cause of the end of a command's context, unless that was another signal.
	ErrCtrlC = fmt.Errorf("%w by Ctrl-C", context.Canceled)
	// ErrShown is a failure that the output has already explained.
	ErrShown = errors.New("failed")
)

// usageError is a mistake on the command line.
type usageError struct{ error }

// Usage marks an error as a mistake on the command line.
func Usage(err error) error { return usageError{err} }

// Usagef returns a mistake on the command line.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Failure says how a record ended, unless it ended well.
func Failure(r record.Record) error {
	if status := r.Head().Status; status == record.Completed || status == record.Answered || status == record.Idle {
		return nil
	}
	run, _ := r.(record.Run)
	task, _ := r.(record.Task)
	return fmt.Errorf("%s %s", r.Head().ID, strings.TrimSpace(wording.Ending(r)+"\n"+run.Error+task.Error))
}

// Explain returns a command's exit status, and what is left to say.
func Explain(ctx context.Context, command string, err error) (status int, message string) {
	_, misused := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return 0, ""
	case errors.Is(err, ErrShown):
		return statusFailed, ""
	case misused:
		return statusUsage, fmt.Sprintf("%s\nSee '%s --help'.", strings.TrimSpace(err.Error()), command)
	case errors.Is(err, ErrTimedOut):
		return statusTimedOut, err.Error()
	case errors.Is(context.Cause(ctx), ErrHungUp):
		return statusHungUp, ""
	case errors.Is(err, ErrInterrupted):
		return statusInterrupted, err.Error()
	case ctx.Err() != nil:
		return statusInterrupted, ""
	case errors.Is(err, client.ErrNoDaemon):
		return statusFailed, err.Error() + ": start one with 'reeve serve'"
	case errors.Is(err, record.ThreadArchived):
		return statusFailed, err.Error() + "\n'reeve archive THREAD --undo' unarchives a thread."
	}
	return statusFailed, err.Error()
}
