package ledger

import (
	"fmt"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

// A session whose worker is away is detached, like any that has no link. It is attached again when
// the worker is back, or else given up once its shim is sure to have ended it.

func (s *session) isAway() bool { return s.contactChanges%2 == 1 }

// deriveContact tells a session when its worker has gone or come back, and has it attach if it can.
func (tx *tx) deriveContact() {
	t := tx.thread
	s := tx.thread.session
	isAway := t.machine.isAway()
	switch {
	case s == nil:
		return
	case isAway && s.IsClosed() && (tx.closing || t.machine.removed): // no word will come, so its end is left to its lease
		tx.releaseSession(record.CauseWorkerLost, "")
		return
	case isAway && !s.isAway():
		s.contactChanges++
		s.wasAway = true
		tx.mail(s.ID, Away{Absence: s.contactChanges, Lease: s.session.Lease})
	case !isAway && s.isAway():
		s.contactChanges++
		s.phaseIsTimed = false // the provider has been told nothing meanwhile
		tx.mail(s.ID, Back{})
		if s.surveying && !s.IsClosed() {
			tx.askForSurvey(s)
		}
	}
	switch {
	case isAway || s.IsClosed():
		tx.setDetached(s, isAway && s.Launched)
	case s.unlinked:
		tx.attachAgain(s)
	}
}

// extendLease comes before a shim on a worker is given one, since from then on it may have that.
func (tx *tx) extendLease(s *session, lease time.Duration) {
	if s.session.Worker != "" && s.session.Lease < lease {
		s.session.Lease = lease
		tx.touch(s.record)
	}
}

func (h HandingOver) apply(tx *tx) {
	for _, t := range tx.family.members {
		if s := t.openSession(); s != nil && s.Launched && t.Worker != "" {
			tx.on(t).extendLease(s, h.Lease)
		}
	}
}

func (l WorkerLost) apply(tx *tx) {
	t := tx.thread
	s := tx.thread.session
	if s == nil || s.ID != l.Session || s.contactChanges != l.Absence {
		return
	}
	why := fmt.Sprintf("worker %s stayed away for longer than limits.detach_grace", t.Worker)
	if k := t.task; k != nil && !s.IsClosed() && (k.inSession() || k.hasRun()) {
		tx.on(t.parent).endTask(k, record.CauseWorkerLost, why)
	}
	tx.releaseSession(record.CauseWorkerLost, why)
}

// leaveRemovedWorker ends what a thread had there, and holds what waits, in case one of that name is added again.
func (tx *tx) leaveRemovedWorker() {
	t := tx.thread
	if !t.machine.removed {
		return
	}
	why := t.describeRemoval()
	if t.task != nil {
		tx.on(t.parent).endTask(t.task, record.CauseWorkerLost, why)
	}
	tx.holdPersonsRuns(t.queue, record.CauseWorkerLost)
	tx.endSession(record.CauseWorkerLost, why)
	tx.cancelRetry(record.CauseWorkerLost)
}

func (t *thread) describeRemoval() string { return fmt.Sprintf("worker %s has been removed", t.Worker) }

// removedError is nil unless the thread's worker has been removed.
func (t *thread) removedError() error {
	if !t.machine.removed {
		return nil
	}
	return record.Unsupported.Errorf("thread %s was on worker %s, which has been removed: to go on, use 'reeve fork %[1]s --worker local'", t.Handle(), t.Worker)
}
