package ledger

import (
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// tx is one transaction on one thread. The rules are its methods: they change
// the thread in place, and note what they touched and what must follow.
type tx struct {
	*Ledger
	now     time.Time
	thread  *thread
	resting bool            // no run is to be started
	touched []record.Record // pointers, so that the commit holds each as it ends up
	seen    map[string]bool
	commit  record.Commit
	effects []Effect
}

func (l *Ledger) begin(now time.Time, t *thread) *tx {
	return &tx{Ledger: l, now: now, thread: t, resting: l.closing}
}

// header begins a new record of the thread.
func (tx *tx) header(id string, status record.Status) record.Header {
	return record.Header{ID: id, Thread: tx.thread.ID, Status: status, CreatedAt: tx.now}
}

// touch puts a record in the commit.
func (tx *tx) touch(r record.Record) {
	id := r.Head().ID
	if tx.seen[id] {
		return
	}
	if tx.seen == nil {
		tx.seen = map[string]bool{}
	}
	tx.seen[id] = true
	tx.touched = append(tx.touched, r)
}

// closeRecord gives a record its outcome.
func (tx *tx) closeRecord(r record.Record, h *record.Header, status record.Status, cause record.Cause) {
	h.Status, h.Cause, h.ClosedAt = status, cause, tx.now
	tx.touch(r)
}

func (tx *tx) mail(to string, mail any) {
	tx.effects = append(tx.effects, Effect{To: to, Mail: mail})
}

func (tx *tx) tell(command provider.Command) {
	tx.mail(tx.thread.session.ID, Tell{Command: command, Heard: tx.thread.session.seq})
}

// seal starts whatever has become due, derives what is derived, and ends the transaction.
func (tx *tx) seal() Outcome {
	t := tx.thread
	if t.unborn {
		tx.Forget(t.ID)
		return Outcome{}
	}
	tx.advance()
	tx.derivePhase()
	tx.deriveThread()
	if t.session == nil && (len(t.queue) == 0 || tx.resting) {
		if t.actor != "" {
			tx.mail(t.actor, Retire{})
		}
		tx.Forget(t.ID)
	}

	// A deleted thread's session is still winding down, and must not write it back.
	if !t.deleted {
		for _, r := range tx.touched {
			tx.commit.Add(r)
		}
	}
	outcome := Outcome{Effects: tx.effects}
	if !tx.commit.Empty() || len(tx.commit.Bulk) > 0 {
		tx.commit.Thread, tx.commit.At = t.ID, tx.now
		outcome.Commit = &tx.commit
	}
	return outcome
}

// deriveThread computes the thread's status, count and actions from what it owns.
func (tx *tx) deriveThread() {
	t := tx.thread
	status, pending := t.status(), t.pending()
	if t.busy() && (t.Settled || !t.SnoozedUntil.IsZero()) {
		t.Settled, t.SnoozedUntil = false, time.Time{}
		tx.touch(&t.Thread)
	}
	actions := t.actions()
	if status != t.Status || pending != t.PendingRequests || !slices.Equal(actions, t.Actions) {
		t.Status, t.PendingRequests, t.Actions = status, pending, actions
		tx.touch(&t.Thread)
	}
}
