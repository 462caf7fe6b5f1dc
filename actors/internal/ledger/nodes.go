package ledger

import (
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/consent"
	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// family is a top-level thread and every thread delegated from it.
type family struct {
	members    []*thread // in order of creation, so each is after its parent
	threads    map[string]*thread
	rules      *consent.Book // its own, once they have been needed
	underived  bool          // all its threads are yet to be derived
	paused     bool          // it starts nothing until its next command
	unaccepted bool          // its CreateThread has not been accepted
	deleted    bool
}

func (f *family) top() *thread { return f.members[0] }

// thread is a thread and all that is live in it.
type thread struct {
	record.Thread
	family  *family
	parent  *thread
	machine *machine
	// actor names this start of the thread's actor, so that the death of an
	// earlier one ends nothing. It is empty while there is none.
	actor string
	// session stays after it has closed, until its actor is gone: only then
	// are its processes known to be dead, and its slot free.
	session  *session
	queue    []*node
	nodes    map[string]*node    // queued runs, and every node that is open or owns something open
	requests map[string]*request // those pending, or answered and not yet delivered
	failures int                 // in a row, to start its next run or wake
	dueSince time.Time           // while it waits for a slot
	alarm    alarm
	isUnused bool // it has yet to have any work

	task      *task      // the open one that it works for
	lastTask  *task      // the one that closed while its run was the session's turn, if this daemon saw that
	tasks     []*task    // the open ones that it has delegated
	owed      []*task    // those that have ended, and whose results it has not had
	questions []*request // pending, and blocking nothing

	own, total tally // as last derived; the total includes all threads beneath
	visit      *tx   // during a transaction that has turned to it
}

func (t *thread) place() Place { return Place{Family: t.FamilyID(), Thread: t.ID} }

func (t *thread) isWithin(above *thread) bool {
	return t == above || t.parent != nil && t.parent.isWithin(above)
}

// withDescendants returns the thread and then those beneath it, each after its parent.
func (t *thread) withDescendants() []*thread {
	return slices.DeleteFunc(slices.Clone(t.family.members), func(other *thread) bool { return !other.isWithin(t) })
}

type task struct {
	record.Task
	child   *thread
	watched bool // it has an actor
}

// node is a session, a run or a subagent: something that owns and can be ended.
type node struct {
	*record.Header
	record   record.Record // a pointer to the record that Header is part of
	error    *string
	owner    *node
	children []*node
	requests []*request // pending
	items    []*item    // open

	run      *record.Run // nil unless it is one
	subagent *record.Subagent
	speaker  provider.Speaker
	message  *item // the last that it began

	began, heard time.Duration // its first and last signs of life, by Time.Awake
	probed       bool          // since the last
}

// session is the node at the top of a process's work, and what is known of that process.
type session struct {
	node
	session *record.Session
	notes

	// turn is the run that the provider is working on. A stopped run stays here
	// until the provider confirms, which keeps the next run out.
	turn        *node
	subagents   map[string]*node    // open, by ref
	asked       map[string]*request // pending, by ref
	items       map[string]*item    // open, by ref
	unconfirmed int                 // fences

	surveying        bool          // a Survey has had no reply
	sharedWith       []string      // the other threads that have had a turn in its checkout during its own
	unpriced         bool          // the timeline says that its provider reports no cost
	checkpointFailed bool          // and the timeline says so
	inherited        bool          // from the last daemon, and not yet caught up with
	quietSince       time.Duration // when its last turn ended, by Time.Awake
	epoch            uint64        // counts the phases that its actor has been told of
	phaseIsTimed     bool          // the last of those stands

	unlinked       bool   // it is owed an Attach
	contactChanges uint64 // counts its worker's goings and comings, and so is odd while that is away
	wasAway        bool   // since it was last caught up with
}

type request struct {
	record.Request
	ref   journal.Ref
	owner *node
}

type item struct {
	record.Item
	ref   journal.Ref
	owner *node
}

func newSession(r *record.Session) *session {
	return &session{
		node:      node{Header: &r.Header, record: r, error: &r.Error},
		session:   r,
		subagents: map[string]*node{},
		asked:     map[string]*request{},
		items:     map[string]*item{},
	}
}

func newRun(r *record.Run) *node {
	return &node{Header: &r.Header, record: r, error: &r.Error, run: r, speaker: provider.Speaker{Run: r.ID}}
}

func newSubagent(r *record.Subagent, ref string) *node {
	return &node{Header: &r.Header, record: r, error: &r.Error, subagent: r, speaker: provider.Speaker{Subagent: ref}}
}

func (n *node) addChild(child *node) {
	child.owner = n
	n.children = append(n.children, child)
}

// live reports whether anything is open in or beneath the node.
func (n *node) live() bool { return !n.IsClosed() || len(n.children) > 0 }

// openSession returns the thread's session unless it has closed.
func (t *thread) openSession() *session {
	if t.session == nil || t.session.IsClosed() {
		return nil
	}
	return t.session
}

// sessionNamed returns the thread's open session if it has this id.
func (t *thread) sessionNamed(id string) *session {
	if s := t.openSession(); s != nil && s.ID == id {
		return s
	}
	return nil
}

func (t *thread) hasRunningTurn() bool {
	s := t.openSession()
	return s != nil && s.turn != nil && !s.turn.IsClosed()
}

// owns reports whether the session has a live run, subagent or request.
func (s *session) owns() bool { return len(s.children) > 0 || len(s.requests) > 0 }

// inUse reports whether the session has work, or its provider says that some is coming.
func (s *session) inUse() bool { return s.owns() || s.session.Busy }
