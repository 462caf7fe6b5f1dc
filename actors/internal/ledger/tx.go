package ledger

import (
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
)

// tx is one transaction, as seen from one thread of its family. Its methods make the
// ledger's decisions: they change the records in place, and note what they touched and what must follow.
type tx struct {
	*draft
	thread     *thread
	unfinished *record.Run // the last of the thread's to close in a way that holds its queue
	surveyed   bool        // its session is known to be up to date
}

// draft is what a transaction has done so far, on whichever threads.
type draft struct {
	*Ledger
	now     time.Time
	awake   time.Duration
	family  *family
	paused  bool            // no run is to be started
	visited []*tx           // a thread comes after its parent
	touched []record.Record // pointers, so that the commit holds each as it ends up
	seen    map[string]bool
	commit  journal.Commit
	effects []Effect
	first   Prelude
}

func (l *Ledger) begin(now Time, t *thread) *tx {
	d := &draft{Ledger: l, now: now.Wall, awake: now.Awake, family: t.family, paused: l.closing || t.family.paused}
	if t.family.underived {
		t.family.underived = false
		d.everywhere()
	}
	return d.on(t)
}

// on turns to a thread of the family. It and those above it are looked at again when the transaction is sealed.
func (d *draft) on(t *thread) *tx {
	if t.visit == nil {
		if t.parent != nil {
			d.on(t.parent)
		}
		t.visit = &tx{draft: d, thread: t}
		d.visited = append(d.visited, t.visit)
	}
	return t.visit
}

// everywhere turns to every thread of the family, each after its parent.
func (d *draft) everywhere() []*tx {
	for _, t := range d.family.members {
		d.on(t)
	}
	return d.visited
}

// header begins a new record of the thread.
func (tx *tx) header(id string, status record.Status) record.Header {
	return record.Header{ID: id, Thread: tx.thread.ID, Status: status, CreatedAt: tx.now}
}

// touch puts a record in the commit.
func (tx *tx) touch(r record.Record) {
	id := r.Head().ID
	if tx.seen[id] || id == "" { // a stand-in has no id
		return
	}
	if tx.seen == nil {
		tx.seen = map[string]bool{}
	}
	tx.seen[id] = true
	tx.touched = append(tx.touched, r)
}

// set takes a nil value for one that was not given.
func set[T comparable](field, value *T) (changed bool) {
	if value == nil || *field == *value {
		return false
	}
	*field = *value
	return true
}

// setField touches a record only if that changes one of its fields.
func setField[T comparable](tx *tx, r record.Record, field *T, value T) {
	if *field != value {
		*field = value
		tx.touch(r)
	}
}

// closeRecord gives a record its outcome.
func (tx *tx) closeRecord(r record.Record, h *record.Header, status record.Status, cause record.Cause) {
	assert(!h.IsClosed(), "it closes once", h.ID)
	h.Status = status
	h.Cause = cause
	h.ClosedAt = tx.now
	tx.touch(r)
}

func (tx *tx) mail(to string, mail any) {
	tx.effects = append(tx.effects, Effect{To: to, Mail: mail})
}

// spawn has an actor start that of a node in this thread.
func (tx *tx) spawn(owner string, spawn Spawn) {
	spawn.Place = tx.thread.place()
	tx.mail(owner, spawn)
}

// spawnUnderOwner starts the actor of a run or a subagent.
func (tx *tx) spawnUnderOwner(n *node) {
	if n.run != nil {
		tx.spawn(n.owner.ID, Spawn{Kind: record.KindRun, Node: n.ID, Deadline: deadline(n.run.StartedAt, n.run.TimeoutSeconds)})
		return
	}
	tx.spawn(n.owner.ID, Spawn{Kind: record.KindSubagent, Node: n.ID})
	tx.listen(n)
}

// seal does whatever has become due, derives what is derived, and ends the transaction.
func (d *draft) seal() Outcome {
	top := d.family.top()
	if d.family.unaccepted {
		d.Forget(top.ID)
		return Outcome{}
	}
	isOverBudget := d.family.isOverBudget()
	if isOverBudget {
		d.stopAtBudget()
	}
	for i := 0; i < len(d.visited); i++ { //nolint:intrange // ending a task turns to the threads beneath it
		d.visited[i].leaveRemovedWorker()
		d.visited[i].failTaskIfHeld()
	}
	// Children come first, since a task's end is news for the thread above.
	for _, tx := range slices.Backward(d.visited) {
		if t := tx.thread; t.machine.removed {
			tx.stallWake(record.CauseWorkerLost, t.describeRemoval())
		}
		if isOverBudget {
			tx.stallWake(record.CauseBudget, d.family.describeBudget())
		}
		tx.concludeTask()
		tx.advance()
		tx.deriveContact()
		tx.deriveSlot()
		tx.derivePhase()
		tx.deriveActors()
		tx.deriveThread()
		tx.commitNotes()
		tx.thread.assertInvariants()
		tx.thread.visit = nil
	}
	if top.total.resident == 0 {
		d.Forget(top.ID)
	}

	// A deleted family's sessions are still winding down, and must not write it back.
	if d.family.deleted {
		d.commit.Text = nil
		d.commit.Bulk = nil
	} else {
		d.commitTouched()
	}
	for _, rule := range d.commit.Rules { // last, so that a panic leaves none in memory that the store lacks
		d.rules.Add(rule)
	}
	outcome := Outcome{First: d.first, Effects: d.effects}
	if !d.commit.Empty() || len(d.commit.Bulk)+len(d.commit.Notes)+len(d.commit.Spent) > 0 {
		d.commit.Family = top.ID
		d.commit.At = d.now
		outcome.Commit = &d.commit
	}
	return outcome
}

func (d *draft) commitTouched() {
	counts := map[record.Kind]int{}
	for _, r := range d.touched {
		counts[record.KindOf(r.Head().ID)]++
	}
	d.commit.Grow(counts)
	for _, r := range d.touched {
		d.commit.Add(r)
		leaveToStore(r)
	}
}
