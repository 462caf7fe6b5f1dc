package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

func (tx *tx) update(u record.UpdateThread) error {
	t := tx.thread
	if u.SnoozedUntil != nil {
		u.SnoozedUntil = new(u.SnoozedUntil.UTC())
		if !u.SnoozedUntil.After(tx.now) {
			u.SnoozedUntil = new(time.Time)
		}
	}
	if err := cmp.Or(checkUpdate(u), t.mayUpdate(u)); err != nil {
		return err
	}

	if t.switches(u) {
		tx.switchConversation(*u.Conversation)
	}
	if u.Name != nil {
		tx.rename(*u.Name)
	}
	// Only the act stops things: a person may have begun work beneath a thread since it was archived.
	archives := u.Archived != nil && *u.Archived && !t.Archived
	changes := []bool{
		set(&t.Mode, u.Mode), set(&t.Model, u.Model), set(&t.Effort, u.Effort), set(&t.Title, u.Title),
		set(&t.MaxTokens, u.MaxTokens), set(&t.MaxCost, u.MaxCost), set(&t.AutoResume, u.AutoResume),
		set(&t.Settled, u.Settled), set(&t.SnoozedUntil, u.SnoozedUntil), set(&t.Archived, u.Archived),
	}
	if slices.Contains(changes, true) {
		tx.touch(&t.Thread)
	}
	if u.AutoResume != nil { // even unchanged, it brings back a retry that was stopped
		tx.followAutoResume()
	}
	if t.Settled || archives {
		tx.withdrawQuestions(record.CauseDismissed)
		tx.markRead("")
	}
	if archives {
		t.ArchivedAt = tx.now
		tx.stopThread()
	} else if !t.Archived {
		t.ArchivedAt = time.Time{}
	}
	if u.Mode != nil || u.MaxTokens != nil || u.MaxCost != nil {
		tx.everywhere() // these apply to those beneath
	}
	return nil
}

func (t *thread) mayUpdate(u record.UpdateThread) error {
	switch {
	case t.parent != nil && (u.MaxTokens != nil || u.MaxCost != nil || u.AutoResume != nil):
		return record.Unsupported.Errorf("thread %s was delegated, and only a top-level thread has a budget or resumes by itself: set that on %s", t.Handle(), t.Family)
	case t.switches(u) && t.Outside != "":
		return t.outsideError()
	case t.switches(u) && t.busy():
		return t.busyError()
	}
	if u.Mode != nil && *u.Mode != t.Mode {
		if err := t.machine.mayHaveMode(*u.Mode); err != nil {
			return err
		}
	}
	putsAside := u.Settled != nil && *u.Settled || u.SnoozedUntil != nil && !u.SnoozedUntil.IsZero()
	unarchives := u.Archived != nil && !*u.Archived
	if putsAside && (!unarchives || t.busy()) {
		return t.mayPutAside()
	}
	return nil
}

func (t *thread) switches(u record.UpdateThread) bool {
	return u.Conversation != nil && *u.Conversation != t.Conversation
}

// switchConversation notes the one that is left, which is then still there to go back to.
func (tx *tx) switchConversation(conversation string) {
	if t := tx.thread; t.Conversation != "" {
		tx.notice(t.ID, fmt.Sprintf("The thread has left conversation %s. From here on, its agent does not remember that one.", t.Conversation))
	}
	tx.endSession(record.CauseReplaced, "")
	tx.cancelRetry(record.CauseReplaced)
	tx.setConversation(conversation)
	tx.thread.Context = record.Context{}
}
