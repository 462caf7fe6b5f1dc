package ledger

import "github.com/reeve-runtime/reeve/actors/record"

// Load takes a thread and its live records from the store. A state without a
// thread loads nothing. The next command or proposal for the thread must follow
// at once, and must be a Recover if anything was live.
func (l *Ledger) Load(state record.State) {
	if len(state.Threads) == 0 {
		return
	}
	t := l.admit(state.Threads[0])
	owners := map[string]*node{}
	for _, r := range state.Sessions {
		t.session = newSession(&r)
		owners[r.ID] = &t.session.node
	}
	hold := func(n *node, owner string) {
		owners[n.ID], t.nodes[n.ID] = n, n
		if n.Status == record.Queued {
			t.queue = append(t.queue, n)
		} else {
			owners[owner].adopt(n)
		}
	}
	for _, r := range state.Runs {
		hold(newRun(&r), r.Session)
	}
	for _, r := range state.Subagents {
		hold(newSubagent(&r, ""), r.Owner)
	}
	for _, r := range state.Requests {
		owner := owners[r.Owner]
		owner.requests = append(owner.requests, &request{Request: r, owner: owner})
	}
	for _, r := range state.Items {
		i := &item{Item: r, owner: owners[r.Owner]}
		if !i.IsClosed() {
			i.owner.items = append(i.owner.items, i)
		}
		if i.Kind == record.ItemMessage && i.Size > 0 {
			i.owner.message = i
		}
	}
}

func (r Recover) apply(tx *tx) {
	t := tx.thread
	t.strikes, tx.resting = r.Strikes, tx.resting || r.HoldQueue
	switch {
	case r.Cause != record.CauseActorFailed:
		tx.burySession(r.Cause, "")
	case t.session != nil:
		tx.burySession(r.Cause, actorFailed)
	default:
		tx.strike() // the panic may have been in opening one
	}
	// The store has no refs, so a provider that is still there cannot be told anything. It is killed instead.
	tx.effects = nil
}
