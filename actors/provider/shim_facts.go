package provider

import "github.com/reeve-runtime/reeve/actors/record"

// These facts come from the shim, and not from a codec.

// Started gives the provider's process id.
type Started struct{ PID int }

// Wrote says that the command with this number is in the provider's input.
type Wrote struct {
	Command uint64
	Moot    bool // it came too late to mean anything, so nothing was written
}

// Collected says that the speaker has been given a task's result, by one of Reeve's tools.
type Collected struct{ Task string }

// Failed stands for a codec's Broken or Unresumable, or for the provider's exit.
type Failed struct {
	Error       string
	Stderr      string // its end
	Unresumable bool
}

// Exceeded says that the session's processes have passed a limit, and are being killed.
type Exceeded struct{ Error string }

// Checkpointed gives the files at the start of the speaker's turn, or at its end, before the TurnEnded.
type Checkpointed struct {
	Ends              bool
	record.Checkpoint // zero if Changes has an error
	Changes           record.Changes
	Branch            string
}

// SetUp says that Open's Setup has succeeded.
type SetUp struct{}

// Panicked says that the codec has, which is a bug in Reeve. Nothing follows it.
type Panicked struct{ Reason, Stack string }

func (Started) fact()      {}
func (Wrote) fact()        {}
func (Collected) fact()    {}
func (Failed) fact()       {}
func (Exceeded) fact()     {}
func (Checkpointed) fact() {}
func (SetUp) fact()        {}
func (Panicked) fact()     {}
