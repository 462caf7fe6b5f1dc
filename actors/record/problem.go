package record

import "fmt"

// Code names a kind of refusal. It is an error, so errors.Is(err, NotFound) works on a Problem.
type Code string

// The codes.
const (
	Unauthorized    Code = "unauthorized"
	Forbidden       Code = "forbidden"
	ForeignHost     Code = "foreign_host"
	NotFound        Code = "not_found"
	RequestClosed   Code = "request_closed"
	ThreadBusy      Code = "thread_busy"
	ThreadArchived  Code = "thread_archived"
	Conflict        Code = "conflict"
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
	Code       Code     `json:"code" doc:"Stable, for programs."`
	Detail     string   `json:"detail" doc:"For people."`
	Remedy     string   `json:"remedy,omitempty" doc:"With a spent sign-in code, the command that makes another."`
	Files      []string `json:"files,omitempty" doc:"With conflict, the first 100 that are in the way."`
	Resolvable bool     `json:"resolvable,omitempty" doc:"With conflict, that a merge with resolve would hand those files to the agent."`
	Request    *Request `json:"request,omitempty" doc:"With request_closed, the request as it closed."`
}

func (p *Problem) Error() string { return p.Detail }

// Unwrap returns the problem's code.
func (p *Problem) Unwrap() error { return p.Code }
