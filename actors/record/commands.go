package record

import (
	"fmt"
	"time"
)

// Command is something that a person or an agent asks of one thread.
type Command struct {
	// Thread is the thread's id, and Family its FamilyID. A CreateThread brings a new one as both.
	Thread, Family string
	Intent         Intent
	Caller         Caller // zero for a person
	Checkout       Checkout
	Idempotency    Idempotency
}

// Caller is the agent that gives a command.
type Caller struct {
	Thread, Session string
	Run             string // the one that was running when the call began, if any
}

// Checkout is the worktree that has been made for the thread that a command creates, and its directory there.
type Checkout struct {
	Worktree
	Cwd string
}

// Intent is one of the types below.
type Intent interface{ intent() }

// CreateThread makes a thread. Its provider starts with the first run.
type CreateThread struct {
	Cwd          string    `json:"cwd" doc:"The absolute path of an existing directory. A leading ~ is the daemon's home."`
	Provider     string    `json:"provider,omitempty"`
	Mode         Mode      `json:"mode,omitempty" doc:"read-only, ask, edits or full."`
	Model        string    `json:"model,omitempty"`
	Title        string    `json:"title,omitempty"`
	Conversation string    `json:"conversation,omitempty" doc:"The provider's id of a conversation to continue."`
	Isolation    Isolation `json:"isolation,omitempty" doc:"shared, or worktree for a git worktree on a new branch from HEAD."`
}

// UpdateThread sets the fields that are not nil: all of them, or none.
type UpdateThread struct {
	Mode         *Mode      `json:"mode,omitempty" doc:"read-only, ask, edits or full."`
	Model        *string    `json:"model,omitempty"`
	Title        *string    `json:"title,omitempty"`
	Conversation *string    `json:"conversation,omitempty" doc:"Another of the provider's conversations, or an empty string to begin afresh. The thread must be idle."`
	Settled      *bool      `json:"settled,omitempty"`
	SnoozedUntil *time.Time `json:"snoozed_until,omitempty" nullable:"true" doc:"A past time, or null, ends the snooze."`
	Archived     *bool      `json:"archived,omitempty"`
}

// DeleteThread removes an idle top-level thread, with its family and their history.
type DeleteThread struct{}

// Send gives the thread's agent a prompt.
type Send struct {
	Prompt         string `json:"prompt"`
	Steer          bool   `json:"steer,omitempty" doc:"Join the running turn if the provider can; otherwise queue."`
	TimeoutSeconds int    `json:"timeout_seconds,omitempty" doc:"Stop the run this long after it starts."`
}

// Stop ends the thread, run, subagent or task that has this id, and all beneath it.
type Stop struct {
	ID   string
	All  bool // for a thread, also what a person has begun on the threads beneath
	Hold bool // for a run, hold those that are queued behind it: a program has given up, and no person has looked at them
}

// Resume starts the runs that are held on the thread, and any wake that has stalled.
type Resume struct{}

// Answer decides a request.
type Answer struct {
	Request string
	Verdict
}

// Delegate hands work to a new child of the thread, in its directory.
type Delegate struct {
	Task           string    `json:"task" doc:"The child's prompt."`
	Provider       string    `json:"provider,omitempty" doc:"The default is the parent's."`
	Model          string    `json:"model,omitempty" doc:"The default is the parent's, on the same provider."`
	Mode           Mode      `json:"mode,omitempty" doc:"The parent's, which is the default, or a narrower one."`
	Title          string    `json:"title,omitempty"`
	Isolation      Isolation `json:"isolation,omitempty" doc:"shared, or worktree for a git worktree on a new branch from HEAD."`
	TimeoutSeconds int       `json:"timeout_seconds,omitempty" doc:"Stop the task this long after it is made."`
	WaitSeconds    int       `json:"wait_seconds,omitempty" doc:"Wait this long for it to end before replying; 45 at most."`
	Key            string    `json:"key,omitempty" doc:"Repeating a key on one thread gives the task that has it."`
}

// FollowUp gives a child of the thread more work: within its open task, or else as a new one.
type FollowUp struct{ Child, Message string }

// Interrupt stops the run that a delegated thread is doing for its task.
type Interrupt struct{}

// Collect notes that a task's result is being returned to the caller's run.
type Collect struct{ Task string }

// AskUser leaves a question that blocks nothing.
type AskUser struct {
	Question string
	Options  []string
}

func (Delegate) intent()     {}
func (FollowUp) intent()     {}
func (Interrupt) intent()    {}
func (Collect) intent()      {}
func (AskUser) intent()      {}
func (CreateThread) intent() {}
func (UpdateThread) intent() {}
func (DeleteThread) intent() {}
func (Send) intent()         {}
func (Stop) intent()         {}
func (Resume) intent()       {}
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
	ForeignHost     Code = "foreign_host"
	NotFound        Code = "not_found"
	RequestClosed   Code = "request_closed"
	ThreadBusy      Code = "thread_busy"
	ThreadArchived  Code = "thread_archived"
	TooLarge        Code = "too_large"
	Invalid         Code = "invalid"
	UnknownProvider Code = "unknown_provider"
	Unsupported     Code = "unsupported"
	ModeEscalation  Code = "mode_escalation"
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
	Remedy  string   `json:"remedy,omitempty" doc:"With a spent sign-in code, the command that makes another."`
	Request *Request `json:"request,omitempty" doc:"With request_closed, the request as it closed."`
}

func (p *Problem) Error() string { return p.Detail }

// Unwrap returns the problem's code.
func (p *Problem) Unwrap() error { return p.Code }
