package record

import (
	"fmt"
	"time"
)

// Command is something that a person asks of one thread.
type Command struct {
	// Thread is the thread's id. A CreateThread brings a new one.
	Thread      string
	Intent      Intent
	Idempotency Idempotency
}

// Intent is a CreateThread, UpdateThread, DeleteThread, Send, Stop or Answer.
type Intent interface{ intent() }

// CreateThread makes a thread. Its provider starts with the first run.
type CreateThread struct {
	Cwd          string `json:"cwd" doc:"The absolute path of an existing directory."`
	Provider     string `json:"provider,omitempty"`
	Mode         Mode   `json:"mode,omitempty" doc:"read-only, ask, edits or full."`
	Model        string `json:"model,omitempty"`
	Title        string `json:"title,omitempty"`
	Conversation string `json:"conversation,omitempty" doc:"The provider's id of a conversation to continue."`
}

// UpdateThread sets the fields that are not nil: all of them, or none.
type UpdateThread struct {
	Mode         *Mode      `json:"mode,omitempty" doc:"read-only, ask, edits or full."`
	Model        *string    `json:"model,omitempty"`
	Title        *string    `json:"title,omitempty"`
	Settled      *bool      `json:"settled,omitempty"`
	SnoozedUntil *time.Time `json:"snoozed_until,omitempty" nullable:"true" doc:"A past time, or null, ends the snooze."`
	Archived     *bool      `json:"archived,omitempty"`
}

// DeleteThread removes an idle thread and its history.
type DeleteThread struct{}

// Send gives the thread's agent a prompt.
type Send struct {
	Prompt         string `json:"prompt"`
	Steer          bool   `json:"steer,omitempty" doc:"Join the running turn if the provider can; otherwise queue."`
	TimeoutSeconds int    `json:"timeout_seconds,omitempty" doc:"Stop the run this long after it starts."`
}

// Stop ends the thread, run or subagent that has this id, and all beneath it.
type Stop struct{ ID string }

// Answer decides a request.
type Answer struct {
	Request string
	Verdict
}

func (CreateThread) intent() {}
func (UpdateThread) intent() {}
func (DeleteThread) intent() {}
func (Send) intent()         {}
func (Stop) intent()         {}
func (Answer) intent()       {}

// Idempotency lets a client repeat a command without repeating its effect.
type Idempotency struct {
	Key         string `json:"key"`
	Fingerprint string `json:"fingerprint"` // of the command, to notice a key used for another
}

// Reply is what an accepted command gave.
type Reply struct {
	ID      string `json:"id"`      // the record that it concerns
	Created bool   `json:"created"` // by this command
}

// Code names a kind of refusal. It is an error, so errors.Is(err, NotFound) works on a Problem.
type Code string

// The codes.
const (
	Unauthorized    Code = "unauthorized"
	NotFound        Code = "not_found"
	RequestClosed   Code = "request_closed"
	ThreadBusy      Code = "thread_busy"
	ThreadArchived  Code = "thread_archived"
	TooLarge        Code = "too_large"
	Invalid         Code = "invalid"
	UnknownProvider Code = "unknown_provider"
	Unsupported     Code = "unsupported"
	LimitReached    Code = "limit_reached"
	Unavailable     Code = "unavailable"
)

func (c Code) Error() string { return string(c) }

// Errorf returns a Problem with this code.
func (c Code) Errorf(format string, args ...any) error {
	return &Problem{Code: c, Detail: fmt.Sprintf(format, args...)}
}

// Problem is a refusal. The refused command changed nothing.
type Problem struct {
	Code    Code     `json:"code" doc:"Stable, for programs."`
	Detail  string   `json:"detail" doc:"For people."`
	Request *Request `json:"request,omitempty" doc:"With request_closed, the request as it closed."`
}

func (p *Problem) Error() string { return p.Detail }

// Unwrap returns the problem's code.
func (p *Problem) Unwrap() error { return p.Code }
