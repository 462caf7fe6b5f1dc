package ledger

import (
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

// Nothing in this file is decided. It all follows from what a thread owns.

// tally is what a thread adds to the totals of those above it.
type tally struct {
	pending     int // requests
	questions   int // those of them that block nothing
	busy        int // threads whose files are in use
	resident    int // threads that keep the family in memory
	leftovers   int // threads with a session or a queue that a Stop from above would reach
	personsWork int // threads with a person's own work, which that Stop would spare
}

func (t *tally) add(other tally, times int) {
	t.pending += times * other.pending
	t.questions += times * other.questions
	t.busy += times * other.busy
	t.resident += times * other.resident
	t.leftovers += times * other.leftovers
	t.personsWork += times * other.personsWork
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
	own := tally{
		pending: t.blocking() + len(t.questions), questions: len(t.questions), busy: count(t.usesFiles()), resident: count(tx.needsActor()),
		leftovers: count(t.hasLeftovers()), personsWork: count(t.hasPersonsWork()),
	}
	for above := t; above != nil; above = above.parent {
		above.total.add(t.own, -1)
		above.total.add(own, 1)
	}
	t.own = own
	if t.busy() {
		tx.markActive()
	}
	applied := t.mode()
	if applied == t.Mode {
		applied = ""
	}
	changes := []bool{
		set(&t.Status, new(t.status())), set(&t.PendingRequests, &t.total.pending),
		set(&t.AppliedMode, &applied), set(&t.QueueHeld, new(t.hasHeld())),
		set(&t.WorkerAway, new(t.machine.isAway() && (t.session != nil && t.session.session.Live() || t.hasDue() && !tx.paused))),
	}
	if actions := t.actions(); slices.Contains(changes, true) || !slices.Equal(actions, t.Actions) {
		t.Actions = actions
		tx.touch(&t.Thread)
	}
}

// markActive brings back a thread that was settled or snoozed.
func (tx *tx) markActive() {
	if t := tx.thread; t.Settled || !t.SnoozedUntil.IsZero() {
		t.Settled = false
		t.SnoozedUntil = time.Time{}
		tx.touch(&t.Thread)
	}
}

// needsActor reports whether the thread has actors, or is about to.
func (tx *tx) needsActor() bool {
	t := tx.thread
	return t.session != nil || (t.busy() || !t.retryAt().IsZero()) && !tx.paused
}

// deriveActors gives each open task an actor, and takes the thread's away once it has no use for one.
func (tx *tx) deriveActors() {
	t := tx.thread
	for _, k := range t.tasks {
		switch {
		case tx.paused:
			tx.retireTask(k)
		case !k.watched:
			k.watched = true
			tx.spawnUnderThread(Spawn{Kind: record.KindTask, Node: k.ID, Deadline: deadline(k.CreatedAt, k.TimeoutSeconds)})
		}
	}
	tx.deriveAlarm()
	if t.actor != "" && !tx.needsActor() {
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

// mode returns the one that applies: the narrowest among the thread, those above it, and their workers' caps.
func (t *thread) mode() record.Mode {
	mode := t.Mode
	for above := t; above != nil; above = above.parent {
		if allowed := above.machine.cap(above.Mode); allowed.Narrower(mode) {
			mode = allowed
		}
	}
	return mode
}

// busy reports whether the thread has live work or a blocking request.
func (t *thread) busy() bool {
	return t.hasDue() || len(t.tasks) > 0 || t.session != nil && t.session.inUse()
}

func (t *thread) usesFiles() bool { return t.busy() || t.Outside == record.OutsideTerminal }

// hasDue reports whether a run or a wake is waiting to start.
func (t *thread) hasDue() bool { return t.next() != nil || t.wakeDue() }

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
	case t.session != nil && (t.session.Status == record.Interrupting || t.session.IsClosed() && t.session.session.Detached):
		return record.Stopping
	case t.busy():
		return record.Working
	}
	return record.Idle
}

// actions is built from the very conditions that accept or refuse each command.
func (t *thread) actions() []record.Action {
	canPutAside := t.canPutAside()
	actions := make([]record.Action, 0, 6)
	for _, offer := range []struct {
		record.Action
		offered bool
	}{
		{record.ActionSend, t.mayWorkIgnoringWorker() == nil && len(t.queue) < maxQueue},
		{record.ActionSteer, t.canSteer()},
		{record.ActionStop, t.busy() || t.openSession() != nil || len(t.queue)+len(t.owed)+t.total.questions+t.total.leftovers > 0},
		{record.ActionStopAll, t.total.personsWork > t.own.personsWork},
		{record.ActionResume, t.canResume()},
		{record.ActionTakeBack, t.Outside != ""},
		{record.ActionSettle, canPutAside && !t.Settled},
		{record.ActionSnooze, canPutAside},
		{record.ActionArchive, !t.Archived},
		{record.ActionDelete, t.canDelete()},
	} {
		if offer.offered {
			actions = append(actions, offer.Action)
		}
	}
	return actions
}
