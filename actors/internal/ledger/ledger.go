// Package ledger makes Reeve's decisions: state and a command in, changed records
// and effects out. Every fact is decided here and nowhere else.
//
// It does no I/O, starts no goroutine, and is handed its time and its ids. It
// knows neither actors' addresses nor any provider's name.
package ledger

import (
	"maps"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/consent"
	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
)

// Ledger holds the families that have live work, and their live records.
type Ledger struct {
	limits   Limits
	newID    func(record.Kind) string
	rules    *consent.Book
	families map[string]*family
	machines map[string]*machine
	unshared []*machine // those whose slots Due has yet to look at again
	draining bool
	closing  bool
}

// New returns a ledger that has no family, and the rules that are stored for all threads.
func New(limits Limits, newID func(record.Kind) string, rules []record.Rule) *Ledger {
	own := &machine{Worker: record.Worker{Status: record.Ready, Slots: limits.MaxSessions}}
	return &Ledger{limits: limits, newID: newID, rules: consent.NewBook(rules), families: map[string]*family{}, machines: map[string]*machine{"": own}}
}

// Place names a thread. Its family is the unit of loading, of failure and of a transaction.
type Place struct{ Family, Thread string }

// Time is the present, by two clocks.
type Time struct {
	Wall time.Time
	// Awake does not advance while the machine sleeps, and so is what silence is measured on. Only its differences mean anything.
	Awake time.Duration
}

// Outcome is what one command did. None of it may be seen before Commit, and
// every commit before it, is durable.
type Outcome struct {
	First   Prelude
	Commit  *journal.Commit // nil if nothing changed
	Effects []Effect
	Reply   command.Reply
	Err     error // a *record.Problem; then the command itself has changed nothing
}

// Prelude is a proposal, if any, for another family. What comes of that is to be stored before the outcome that names it.
type Prelude struct {
	At       Place
	Proposal Proposal
}

// Consider applies an actor's proposal. One for a family that is not loaded
// changes nothing, since such a family has no actors.
func (l *Ledger) Consider(now Time, at Place, proposal Proposal) Outcome {
	t := l.find(at)
	if t == nil {
		return Outcome{}
	}
	tx := l.begin(now, t)
	proposal.apply(tx)
	return tx.seal()
}

func (l *Ledger) find(at Place) *thread {
	if f := l.families[at.Family]; f != nil {
		return f.threads[at.Thread]
	}
	return nil
}

// IsLoaded reports whether the family is in memory.
func (l *Ledger) IsLoaded(family string) bool { return l.families[family] != nil }

// Empty reports whether no family is in memory, and so no process is left.
func (l *Ledger) Empty() bool { return len(l.families) == 0 }

// Families lists those that are in memory.
func (l *Ledger) Families() []string { return slices.Sorted(maps.Keys(l.families)) }

// addThread puts a thread in memory, after its parent.
func (l *Ledger) addThread(r record.Thread) *thread {
	f := l.families[r.FamilyID()]
	if f == nil {
		f = &family{threads: map[string]*thread{}}
		l.families[r.ID] = f
	}
	t := &thread{
		Thread: r, family: f, parent: f.threads[r.Parent], machine: l.machineNamed(r.Worker), isUnused: r.LastRun.ID == "",
		nodes: map[string]*node{}, requests: map[string]*request{},
	}
	f.threads[r.ID] = t
	f.members = append(f.members, t)
	return t
}

// Forget drops a family from memory, whatever state a panic has left it in.
// It returns its threads' counts of failures, for the Recover that follows.
func (l *Ledger) Forget(family string) (failures map[string]int) {
	f := l.families[family]
	if f == nil {
		return nil
	}
	delete(l.families, family)
	failures = map[string]int{}
	for _, t := range f.members {
		t.machine.forget(t)
		setMember(&l.unshared, t.machine, true)
		if t.failures > 0 {
			failures[t.ID] = t.failures
		}
	}
	return failures
}
