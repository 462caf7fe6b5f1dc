package ledger

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
)

// This file is how the ledger stops taking work: by a drain, which lets what is running finish, or by a shutdown.

// SetDraining begins a drain, which refuses people new work and starts only what is for an
// open task; or calls one off, after which each family is to be given a Proceed.
func (l *Ledger) SetDraining(draining bool) { l.draining = draining }

var errShuttingDown = record.Unavailable.Errorf("the daemon is shutting down")

// mayTake refuses every command in a shutdown, and a person's new work in a drain.
func (l *Ledger) mayTake(cmd command.Command) error {
	if l.closing {
		return errShuttingDown
	}
	switch cmd.Intent.(type) {
	case record.CreateThread, record.Send, record.Compact, record.Delegate, command.FollowUp, command.Resume, command.Instruct:
		if l.draining && (cmd.Caller.IsPerson() || cmd.Caller.Outside) {
			return record.Unavailable.Errorf("the daemon takes no new work: it shuts down once what is running has finished")
		}
	}
	return nil
}

// Drained reports whether the ledger is draining, and nothing is left that a shutdown would cut short.
func (l *Ledger) Drained() bool {
	if !l.draining {
		return false
	}
	isAtWork := func(t *thread) bool {
		s := t.openSession()
		return s != nil && (s.inUse() || s.session.Detached) || t.task != nil && t.hasDue() && !t.family.paused
	}
	for _, m := range l.machines {
		if slices.ContainsFunc(m.occupants, isAtWork) || slices.ContainsFunc(m.reserved, isAtWork) {
			return false
		}
	}
	return true
}

func (Proceed) apply(tx *tx) { tx.everywhere() }

// Close refuses all further commands and starts nothing more. Each family is then to be given a Shutdown.
func (l *Ledger) Close() { l.closing = true }

func (Shutdown) apply(tx *tx) {
	for _, member := range tx.everywhere() {
		member.cutTasks(record.CauseDaemonShutdown, "")
		member.endSession(record.CauseDaemonShutdown, "")
	}
}
