package ledger

import (
	"cmp"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

func (tx *tx) create(c record.CreateThread) error {
	mode := cmp.Or(c.Mode, record.ModeAsk)
	err := cmp.Or(checkMode(&mode), checkName("title", &c.Title), checkName("model", &c.Model), checkName("conversation", &c.Conversation))
	if err != nil {
		return err
	}
	t := tx.thread
	t.Provider, t.Model, t.Cwd, t.Mode = c.Provider, c.Model, c.Cwd, mode
	t.Title, t.Conversation = c.Title, c.Conversation
	t.unborn = false
	tx.touch(&t.Thread)
	return nil
}

func checkMode(mode *record.Mode) error {
	if mode != nil && !slices.Contains(record.Modes(), *mode) {
		return record.Invalid.Errorf("%q is not a mode: use read-only, ask, edits or full", *mode)
	}
	return nil
}

func checkName(field string, name *string) error {
	if name != nil && len([]rune(*name)) > maxName {
		return record.Invalid.Errorf("the %s is too long: keep it to %d characters", field, maxName)
	}
	return nil
}

func (tx *tx) update(u record.UpdateThread) error {
	t := tx.thread
	if err := cmp.Or(checkMode(u.Mode), checkName("title", u.Title), checkName("model", u.Model)); err != nil {
		return err
	}
	if u.SnoozedUntil != nil {
		until := u.SnoozedUntil.UTC()
		if until.Year() > maxYear {
			return record.Invalid.Errorf("snoozed_until is after the year %d", maxYear)
		}
		if !until.After(tx.now) {
			until = time.Time{}
		}
		u.SnoozedUntil = &until
	}
	if u.Settled != nil && *u.Settled || u.SnoozedUntil != nil && !u.SnoozedUntil.IsZero() {
		unarchives := u.Archived != nil && !*u.Archived
		if err := t.mayRest(); err != nil && (!unarchives || t.busy()) {
			return err
		}
	}

	changes := []bool{
		set(&t.Mode, u.Mode), set(&t.Model, u.Model), set(&t.Title, u.Title),
		set(&t.Settled, u.Settled), set(&t.SnoozedUntil, u.SnoozedUntil), set(&t.Archived, u.Archived),
	}
	if slices.Contains(changes, true) {
		tx.touch(&t.Thread)
	}
	if t.Archived {
		tx.stopThread()
	}
	if s := t.openSession(); s != nil && s.widest.Narrower(t.Mode) {
		s.widest = t.Mode
	}
	return nil
}

func set[T comparable](field, value *T) (changed bool) {
	if value == nil || *field == *value {
		return false
	}
	*field = *value
	return true
}

func (tx *tx) delete() error {
	t := tx.thread
	if t.busy() {
		return t.busyError()
	}
	tx.stopThread()
	t.deleted = true
	tx.commit.Deleted = []string{t.ID}
	return nil
}

// busy reports whether the thread has live work or a blocking request.
func (t *thread) busy() bool {
	return len(t.queue) > 0 || t.session != nil && t.session.inUse()
}

func (t *thread) pending() int {
	if t.session == nil {
		return 0
	}
	return len(t.session.asked)
}

func (t *thread) status() record.Status {
	switch {
	case t.pending() > 0:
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
		{record.ActionStop, len(t.queue) > 0 || t.openSession() != nil},
		{record.ActionSettle, rests && !t.Settled},
		{record.ActionSnooze, rests},
		{record.ActionArchive, !t.Archived},
		{record.ActionDelete, !t.busy()},
	} {
		if offer.offered {
			actions = append(actions, offer.Action)
		}
	}
	return actions
}

// canRest reports whether the thread may be settled or snoozed.
func (t *thread) canRest() bool { return !t.Archived && !t.busy() }

func (t *thread) mayRest() error {
	switch {
	case t.canRest():
		return nil
	case t.Archived:
		return t.archivedError()
	}
	return t.busyError()
}

func (t *thread) busyError() error {
	return record.ThreadBusy.Errorf("thread %s is %s: stop it, or wait until it is idle", t.ID, t.status())
}

func (t *thread) archivedError() error {
	return record.ThreadArchived.Errorf("thread %s is archived: unarchive it first", t.ID)
}
