package ledger

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
)

// Load takes a family from the store. The next command or proposal for
// it must follow at once, and must be a Recover if it had a session.
func (l *Ledger) Load(stored journal.Family) {
	in := loader{nodes: map[string]*node{}, sessions: map[string]*session{}}
	for _, r := range stored.Threads {
		in.family = l.addThread(r).family
		in.underived = true
	}
	for _, r := range stored.Sessions {
		in.session(&r)
	}
	for _, notes := range stored.Notes {
		in.notes(notes)
	}
	for _, r := range stored.Runs {
		in.run(&r)
	}
	for _, r := range stored.Subagents {
		in.subagent(&r)
	}
	for _, r := range stored.Tasks {
		in.task(r)
	}
	for _, r := range stored.Requests {
		in.request(r)
	}
	for _, r := range stored.Items {
		in.item(r)
	}
}

// loader is given each record after its owner.
type loader struct {
	*family
	nodes    map[string]*node
	sessions map[string]*session
}

func (in loader) session(r *record.Session) {
	s := newSession(r)
	s.Launched = r.Detached // one that has closed has no notes to say so
	in.threads[r.Thread].session = s
	in.sessions[r.ID] = s
	in.nodes[r.ID] = &s.node
}

func (in loader) notes(stored journal.Notes) {
	s := in.sessions[stored.Session]
	s.load(stored)
	for _, fence := range stored.Fences {
		s.unconfirmed += count(fence.Unconfirmed)
	}
}

// sessionOf gives a stand-in for a record whose session is not live. Only a bug leaves one, and it is ended with the stand-in.
func (in loader) sessionOf(h record.Header) *session {
	t := in.threads[h.Thread]
	if t.session == nil {
		t.session = newSession(&record.Session{})
	}
	return t.session
}

// ownerOf likewise gives the session for an owner that cannot have this record.
func (in loader) ownerOf(h record.Header, owner string) *node {
	if n := in.nodes[owner]; n != nil && (!n.IsClosed() || record.KindOf(h.ID) == record.KindSubagent) {
		return n
	}
	return &in.sessionOf(h).node
}

func (in loader) refOf(h record.Header) journal.Ref {
	if ref := in.sessionOf(h).refs.get(h.ID); ref != nil {
		return *ref
	}
	return journal.Ref{Name: h.ID} // its session has no notes, and is about to end
}

func (in loader) run(r *record.Run) {
	t := in.threads[r.Thread]
	n := newRun(r)
	if s := t.session; s != nil && s.Turn == r.ID {
		s.turn = n
	}
	if !r.Live() {
		return
	}
	t.nodes[n.ID] = n
	in.nodes[n.ID] = n
	switch {
	case r.Status == record.Queued && r.Origin == record.OriginRetry:
		t.queue = slices.Insert(t.queue, 0, n)
	case r.Status == record.Queued:
		t.queue = append(t.queue, n)
	default:
		in.ownerOf(r.Header, r.Session).addChild(n)
	}
}

func (in loader) subagent(r *record.Subagent) {
	n := newSubagent(r, in.refOf(r.Header).Name)
	in.ownerOf(r.Header, r.Owner).addChild(n)
	in.threads[r.Thread].nodes[n.ID] = n
	in.nodes[n.ID] = n
	if !r.IsClosed() {
		in.sessionOf(r.Header).subagents[n.speaker.Subagent] = n
	}
}

func (in loader) task(r record.Task) {
	t := in.threads[r.Thread]
	k := &task{Task: r, child: in.threads[r.ChildThread]}
	if k.IsClosed() {
		t.owed = append(t.owed, k)
		return
	}
	t.tasks = append(t.tasks, k)
	k.child.task = k
}

func (in loader) request(stored record.Request) {
	t := in.threads[stored.Thread]
	r := &request{Request: stored}
	t.requests[r.ID] = r
	leaveToStore(&r.Request)
	switch {
	case r.IsClosed(): // its answer is in the outbox
	case r.Blocking:
		r.ref = in.refOf(r.Header)
		r.owner = in.ownerOf(r.Header, r.Owner)
		r.owner.requests = append(r.owner.requests, r)
		t.session.asked[r.ref.Name] = r
	default:
		t.questions = append(t.questions, r)
	}
}

func (in loader) item(r record.Item) {
	i := &item{Item: r, ref: in.refOf(r.Header), owner: in.ownerOf(r.Header, r.Owner)}
	if !i.IsClosed() {
		i.owner.items = append(i.owner.items, i)
		in.sessionOf(r.Header).items[i.ref.Name] = i
	}
	if i.Kind == record.ItemMessage && i.Size > 0 {
		i.owner.message = i
	}
}
