// Package command holds what the ledger is asked to do, by a person or an agent.
//
// It is plain data, for the daemon's own use.
package command

import (
	"time"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// Command is something that a person or an agent asks of one thread.
type Command struct {
	// Thread is the thread's id, and Family its FamilyID. A CreateThread brings a new one as both.
	// A command about the rules has neither.
	Thread, Family string
	Intent         Intent
	Caller         Caller
	Checkout       Checkout
	Idempotency    Idempotency
}

// Caller is who gives a command: a person, an agent or the daemon. The zero value is nobody, and is refused.
type Caller struct {
	Token  string // the name of a person's
	Daemon bool   // it says what it has done to the files, for whoever asked

	Thread, Session string
	Run             string // the latest turn when the call began, which may be over
	Outside         bool   // it is that thread's agent, which runs outside Reeve and has no session
}

// IsPerson reports whether the caller has come in with a token.
func (c Caller) IsPerson() bool { return c.Token != "" }

// MayGiveWork takes two workers' names, with "" for the daemon's machine. An agent on a worker may start nothing there,
// beside the store and the token, since a worker can speak as any of its agents.
func (c Caller) MayGiveWork(from, to string) error {
	if from != "" && to == "" && !c.IsPerson() {
		return record.Forbidden.Errorf("an agent on a worker cannot give work to the daemon's own machine: use a worker")
	}
	return nil
}

// Checkout is the worktree that has been made for the thread that a command creates, and its directory there.
type Checkout struct {
	record.Worktree
	Cwd string

	// These are a fork's.
	ForkOf    string
	Inherited record.Inheritance
	// FilesOf says in words which files it has, if later ones are out of reach.
	FilesOf string
}

// Intent is one of the types below, or a record.CreateThread, UpdateThread, Send, Compact, MarkRead or Delegate, which clients share.
type Intent any

// DeleteThread removes an idle top-level thread, with its family and their history.
type DeleteThread struct {
	// UnusedSince, unless it is zero, has it refused unless the thread was archived by then, and no agent has worked in its family since, or has work waiting.
	UnusedSince time.Time
}

// Stop ends the thread, run, subagent or task that has this id, and all beneath it.
type Stop struct {
	ID   string
	All  bool // for a thread, also what a person has begun on the threads beneath
	Hold bool // for a run, hold those that are queued behind it: a program has given up, and no person has looked at them
}

// Resume starts the runs that are held on the thread, and any wake that has stalled.
type Resume struct{}

// HandOff gives an idle thread to its provider's own terminal. The reply names any session whose processes have yet to end.
type HandOff struct{}

// TakeBack ends a thread's time outside.
type TakeBack struct{}

// Collect says that an outside agent has been given the result of one of its tasks.
type Collect struct{ Task string }

// Answer decides a request.
type Answer struct {
	Request string
	record.Verdict
}

// FollowUp gives a child of the thread more work: within its open task, or else as a new one.
type FollowUp struct{ Child, Message string }

// Interrupt stops the run that a delegated thread is doing for its task.
type Interrupt struct{}

// AskUser leaves a question that blocks nothing.
type AskUser struct {
	Question string
	Options  []string
}

// Undone says that the changes of one of the thread's runs have been reversed.
type Undone struct {
	Run           string
	Before, After record.Checkpoint
	Changes       record.Changes
}

// Merged says that the work in the thread's worktree has landed: in a branch, or with no Commit, in its parent's directory.
type Merged struct{ Into, Commit, Base string }

// Fetched says that the checkpoints of the thread's runs, up to this one, are in its worktree's source.
type Fetched struct{ Run string }

// Instruct queues a prompt of Reeve's own, which a person has asked for.
type Instruct struct{ Prompt string }

// RetireWorktree archives a thread that is idle, whose worktree is about to be pruned.
type RetireWorktree struct{}

// AskToChange asks leave for a change to the caller's files, which one of Reeve's tools would make.
type AskToChange struct{ provider.Asked }

// AddRule adds one for all threads, unless it is there already.
type AddRule struct{ record.Rule }

// RemoveRule removes the one that has this id.
type RemoveRule struct{ ID string }

// Needs is what a worker must have for a thread to be placed on it.
type Needs struct {
	Provider string // or "" for any
	Labels   []string
	Mode     record.Mode // or "" for any
	// FreeSlot is for a task, which cannot wait for one.
	FreeSlot bool
}

// Idempotency lets a command be repeated without repeating its effect.
type Idempotency struct {
	Key         string
	Fingerprint string // of the command, to notice a key used for another
}

// Reply is what an accepted command gave.
type Reply struct {
	ID      string // the record that it concerns
	Created bool   // by this command
}

// Receipt remembers what a command with an idempotency key gave.
type Receipt struct {
	Idempotency
	Reply
}
