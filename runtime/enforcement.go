package runtime

import (
	"errors"

	"github.com/reeve-runtime/reeve/runtime/internal/confine"
	"github.com/reeve-runtime/reeve/runtime/internal/process"
)

// Enforcement is what this machine can hold an agent to.
type Enforcement struct {
	NoWrites Guard `json:"no_writes"` // of read-only mode
	Sandbox  Guard `json:"sandbox"`   // of auto mode
	Limits   Guard `json:"limits"`    // on a session's memory and processes
}

// Guard is one part of an [Enforcement].
type Guard struct {
	Enforced bool `json:"enforced"`
	// Problem says why it is not, and how to mend that. It may quote another program.
	Problem string `json:"problem,omitempty"`
}

var errNoLimits = errors.New("only Linux can measure a session, so run the daemon in a Linux container or virtual machine")

// CheckEnforcement tries what a daemon with this process's environment could enforce.
func CheckEnforcement() Enforcement {
	limits := errNoLimits
	if process.CanLimit {
		limits = nil
	}
	return Enforcement{NoWrites: guardUnless(confine.CheckNoWrites()), Sandbox: guardUnless(confine.CheckSandbox()), Limits: guardUnless(limits)}
}

func guardUnless(problem error) Guard {
	if problem != nil {
		return Guard{Problem: problem.Error()}
	}
	return Guard{Enforced: true}
}
