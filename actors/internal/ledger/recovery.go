package ledger

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
)

// Load takes a family's threads and live records from the store. The next command
// or proposal for the family must follow at once, and must be a Recover if it had a session.
func (l *Ledger) Load(state record.State) {
	var f *family
	for _, r := range state.Threads {
		f = l.admit(r).family
		f.fresh = true
	}
	owners := map[string]*node{}
	for _, r := range state.Sessions {
		s := newSession(&r)
		f.threads[r.Thread].session, owners[r.ID] = s, &s.node
	}
	// Only a bug leaves a live record without a live owner. It is ended with the session, or with a stand-in for one.
	ownerOf := func(h record.Header, owner string) *node {
		t := f.threads[h.Thread]
		if n := owners[owner]; n != nil && (!n.IsClosed() || record.KindOf(h.ID) == record.KindSubagent) {
			return n
		} else if t.session == nil {
			t.session = newSession(&record.Session{})
		}
		return &t.session.node
	}
	hold := func(n *node, owner string) {
		t := f.threads[n.Thread]
		owners[n.ID], t.nodes[n.ID] = n, n
		if n.Status == record.Queued {
			t.queue = append(t.queue, n)
		} else {
			ownerOf(*n.Header, owner).adopt(n)
		}
	}
	for _, r := range state.Runs {
		hold(newRun(&r), r.Session)
	}
	for _, r := range state.Subagents {
		hold(newSubagent(&r, ""), r.Owner)
	}
	for _, r := range state.Tasks {
		t, k := f.threads[r.Thread], &task{Task: r, child: f.threads[r.ChildThread]}
		if k.IsClosed() {
			t.owed = append(t.owed, k)
		} else {
			t.tasks, k.child.task = append(t.tasks, k), k
		}
	}
	for _, r := range state.Requests {
		if r.Blocking {
			owner := ownerOf(r.Header, r.Owner)
			owner.requests = append(owner.requests, &request{Request: r, owner: owner})
		} else {
			f.threads[r.Thread].keepQuestion(&request{Request: r})
		}
	}
	for _, r := range state.Items {
		i := &item{Item: r, owner: ownerOf(r.Header, r.Owner)}
		if !i.IsClosed() {
			i.owner.items = append(i.owner.items, i)
		}
		if i.Kind == record.ItemMessage && i.Size > 0 {
			i.owner.message = i
		}
	}
}

func (r Recover) apply(tx *tx) {
	tx.paused = tx.paused || r.Pause
	detail, hadSession := "", tx.thread.session != nil
	if r.Cause == record.CauseActorFailed {
		detail = actorFailed
	}
	for _, member := range tx.everywhere() {
		member.thread.strikes = r.Strikes[member.thread.ID]
		if r.Restored {
			member.holdPersonsRuns(member.thread.queue, record.CauseRestored)
		}
	}
	for _, member := range tx.everywhere() {
		member.cutTasks(r.Cause, detail)
		member.burySession(r.Cause, detail)
		if r.Restored {
			member.cutExpiringTasks(r.Cause)
			member.stallWake(record.CauseRestored, "the store was put back from a backup, which starts nothing by itself")
		}
	}
	if r.Cause == record.CauseActorFailed && !hadSession {
		tx.strike() // the panic may have been in opening one
	}
}

// cutExpiringTasks is for a restored backup, in which a deadline would wake a thread by itself.
func (tx *tx) cutExpiringTasks(cause record.Cause) {
	for _, k := range slices.Clone(tx.thread.tasks) {
		if k.expires() {
			tx.endTask(k, cause, "")
		}
	}
}
