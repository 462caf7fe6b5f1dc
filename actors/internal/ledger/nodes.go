package ledger

import (
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// family is a top-level thread and every thread delegated from it.
type family struct {
	members []*thread // in order of creation, so each is after its parent
	threads map[string]*thread
	fresh   bool // it has just been loaded, and nothing has been derived
	unborn  bool // its CreateThread has not been accepted
	deleted bool
}

// thread is a thread and all that is live in it.
type thread struct {
	record.Thread
	family *family
	parent *thread
	// actor names this start of the thread's actor, so that the death of an
	// earlier one ends nothing. It is empty while there is none.
	actor string
	// session stays after it has closed, until its actor is gone: only then
	// are its processes known to be dead, and its slot free.
	session  *session
	queue    []*node
	nodes    map[string]*node    // queued runs, and every node that is open or owns something open
	requests map[string]*request // those pending, or answered and not yet delivered
	strikes  int
	dueSince time.Time // while it waits for a slot

	task      *task      // the open one that it works for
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
	heard    time.Time // its last sign of life
	message  *item     // the last that it began
}

// session is the node at the top of a process's work, and what is known of that process.
type session struct {
	node
	session *record.Session
	can     provider.Capabilities
	model   string
	widest  record.Mode // what was allowed under this mode may still be in force
	seq     uint64
	output  int // since the last prompt
	// conversation becomes the thread's with the first turn: providers do not save one that has had none.
	conversation string
	grants       map[string]bool // the scopes that a person has allowed for the session
	ownTrust     record.Trust    // what was decided for this session alone

	basis     basis
	surveying bool      // a Survey has had no reply
	stale     bool      // a new process would serve the next prompt better
	explained bool      // the timeline says why a prompt waits for another
	turnEnded time.Time // when the last did, or else the handshake

	// turn is the run that the provider is working on. A stopped run stays here
	// until the provider confirms, which keeps the next run out.
	turn *node
	// folded names the run that absorbed a turn which the provider began by itself.
	folded map[string]string
	// stopped holds the speakers whose late events are born closed.
	stopped map[provider.Speaker]*fence
	// unconfirmed holds the stopped subagents whose end the provider has not reported.
	unconfirmed map[string]bool

	subagents map[string]*node    // by Ref
	asked     map[string]*request // pending, by Ref
	items     map[string]*item    // open, by Ref

	phase      Phase
	epoch      uint64
	phaseSince time.Time
}

// fence is all that is kept of a stopped run or subagent.
type fence struct {
	node  string
	cause record.Cause
}

type request struct {
	record.Request
	ref    string
	owner  *node
	scopes []string
	// replyTakesNote has the decisions whose reply carries a note. Any other in NoteWith has it steered into the turn.
	replyTakesNote []record.Decision
}

type item struct {
	record.Item
	ref   string
	owner *node
	steer string // the whole message, in case it has to be queued
}

func newSession(r *record.Session) *session {
	return &session{
		node:        node{Header: &r.Header, record: r, error: &r.Error},
		session:     r,
		grants:      map[string]bool{},
		folded:      map[string]string{},
		stopped:     map[provider.Speaker]*fence{},
		unconfirmed: map[string]bool{},
		subagents:   map[string]*node{},
		asked:       map[string]*request{},
		items:       map[string]*item{},
	}
}

func newRun(r *record.Run) *node {
	return &node{Header: &r.Header, record: r, error: &r.Error, run: r, speaker: provider.Speaker{Run: r.ID}}
}

func newSubagent(r *record.Subagent, ref string) *node {
	return &node{Header: &r.Header, record: r, error: &r.Error, subagent: r, speaker: provider.Speaker{Subagent: ref}}
}

func (n *node) adopt(child *node) {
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

// owns reports whether the session has a live run, subagent or request.
func (s *session) owns() bool { return len(s.children) > 0 || len(s.requests) > 0 }

// inUse reports whether the session has work, or its provider says that some is coming.
func (s *session) inUse() bool { return s.owns() || s.session.Busy }

func without[T comparable](list []T, member T) []T {
	if i := slices.Index(list, member); i >= 0 {
		return slices.Delete(list, i, i+1)
	}
	return list
}
