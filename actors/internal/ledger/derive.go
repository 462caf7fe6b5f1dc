package ledger

import (
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

// Nothing in this file is decided. It all follows from what a thread owns.

// tally is what a thread adds to the totals of those above it.
type tally struct {
	pending   int // requests
	questions int // those of them that block nothing
	busy      int // threads
	held      int // threads that keep the family in memory
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// deriveThread computes the thread's status, count and actions. Those beneath it have been derived.
func (tx *tx) deriveThread() {
	t := tx.thread
	own := tally{pending: t.blocking() + len(t.questions), questions: len(t.questions), busy: count(t.busy()), held: count(tx.held())}
	for above := t; above != nil; above = above.parent {
		above.total.pending += own.pending - t.own.pending
		above.total.questions += own.questions - t.own.questions
		above.total.busy += own.busy - t.own.busy
		above.total.held += own.held - t.own.held
	}
	t.own = own
	if t.busy() {
		tx.stir()
	}
	applied := t.mode()
	if applied == t.Mode {
		applied = ""
	}
	status, actions := t.status(), t.actions()
	if status != t.Status || t.total.pending != t.PendingRequests || applied != t.AppliedMode || !slices.Equal(actions, t.Actions) {
		t.Status, t.PendingRequests, t.AppliedMode, t.Actions = status, t.total.pending, applied, actions
		tx.touch(&t.Thread)
	}
}

// stir ends a thread's rest, since there is new activity.
func (tx *tx) stir() {
	if t := tx.thread; t.Settled || !t.SnoozedUntil.IsZero() {
		t.Settled, t.SnoozedUntil = false, time.Time{}
		tx.touch(&t.Thread)
	}
}

// held reports whether the thread has actors, or is about to.
func (tx *tx) held() bool { return tx.thread.session != nil || tx.thread.busy() && !tx.resting }

// deriveActors gives each open task an actor, and takes the thread's away once it has no use for one.
func (tx *tx) deriveActors() {
	t := tx.thread
	for _, k := range t.tasks {
		switch {
		case tx.resting:
			tx.retireTask(k)
		case !k.watched:
			k.watched = true
			tx.spawnUnderThread(Spawn{Kind: record.KindTask, Node: k.ID, Deadline: deadline(k.CreatedAt, k.TimeoutSeconds)})
		}
	}
	if t.actor != "" && !tx.held() {
		tx.mail(t.actor, Retire{})
		t.actor = ""
	}
}

// spawnUnderThread first starts the thread's own actor, if there is none.
func (tx *tx) spawnUnderThread(spawn Spawn) {
	t := tx.thread
	if t.actor == "" {
		t.actor = t.ID + "@" + spawn.Node
		tx.spawn(Root, Spawn{Kind: record.KindThread, Node: t.actor})
	}
	tx.spawn(t.actor, spawn)
}

// mode returns the narrowest mode among the thread and those above it, which is the one that applies.
func (t *thread) mode() record.Mode {
	mode := t.Mode
	for above := t.parent; above != nil; above = above.parent {
		if above.Mode.Narrower(mode) {
			mode = above.Mode
		}
	}
	return mode
}

// busy reports whether the thread has live work or a blocking request.
func (t *thread) busy() bool {
	return t.hasDue() || len(t.tasks) > 0 || t.session != nil && t.session.inUse()
}

// hasDue reports whether a run or a wake is waiting to start.
func (t *thread) hasDue() bool { return len(t.queue) > 0 || t.wakeDue() }

func (t *thread) blocking() int {
	if t.session == nil {
		return 0
	}
	return len(t.session.asked)
}

func (t *thread) status() record.Status {
	switch {
	case t.blocking() > 0:
		return record.Waiting
	case t.session != nil && t.session.Status == record.Interrupting:
		return record.Stopping
	case t.busy():
		return record.Working
	}
	return record.Idle
}

// actions is built from the very conditions that accept or refuse each command.
func (t *thread) actions() []record.Action {
	rests := t.canRest()
	actions := make([]record.Action, 0, 6)
	for _, offer := range []struct {
		record.Action
		offered bool
	}{
		{record.ActionSend, t.canQueue()},
		{record.ActionSteer, t.canSteer()},
		{record.ActionStop, t.busy() || t.openSession() != nil || len(t.owed)+t.total.questions > 0},
		{record.ActionSettle, rests && !t.Settled},
		{record.ActionSnooze, rests},
		{record.ActionArchive, !t.Archived},
		{record.ActionDelete, t.canDelete()},
	} {
		if offer.offered {
			actions = append(actions, offer.Action)
		}
	}
	return actions
}
