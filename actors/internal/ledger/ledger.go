// Package ledger holds Reeve's rules: state and a command in, changed records
// and effects out. Every fact is decided here and nowhere else.
//
// It does no I/O, starts no goroutine, and is handed its time and its ids. It
// knows neither actors' addresses nor any provider's name.
package ledger

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/consent"
	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
)

// Limits that are not settings.
const (
	// maxQueue is how many runs may wait on one thread.
	maxQueue = 1000
	// maxOpen is how many subagents, requests and items one session may have open at once, and maxPending how many
	// requests a family may. A Stop closes them all in one transaction, for which every other thread waits.
	maxOpen    = 25_000
	maxPending = 10_000
	// maxSteering is the size of the messages that a turn has yet to take, in bytes. Past that, one is queued as a run.
	maxSteering = 8 << 20
	// maxOutput is how much a provider may have stored from one prompt to the next, in bytes, so
	// that one that runs wild does not fill the disk. An event counts as eventCost, beside its text.
	maxOutput = 1 << 30
	eventCost = 512
	// maxFamily is how many threads a family may have.
	maxFamily = 10_000
	// maxTask is the size of a task, and of a later message to its child, in bytes.
	maxTask = 256 << 10
	// maxQuestions is how many questions that block nothing may wait on one thread.
	maxQuestions = 100
	// maxGrants is how many scopes may be allowed for one session. Past that, allow_session is not offered.
	maxGrants = 10_000
	// maxRules is how many rules there may be for all threads, and maxFamilyRules for one family.
	maxRules       = 10_000
	maxFamilyRules = 100
	// maxFences is how many stopped runs and subagents a process may gather before a new one takes its next prompt.
	maxFences = 1000
	// maxFailures is how often a session is opened afresh for one run after Reeve's own failures, or for one wake that is never read.
	maxFailures = 3
	// maxTitle is the length of an item's or a subagent's title, in bytes.
	maxTitle = record.MaxItemTitle
	// maxName is the length of a thread's title, model and conversation, in characters.
	maxName = 200
	// maxText is the size of an error, and of all that an answer says, in bytes.
	maxText = 16 << 10
	// maxSteps is how many of a plan's steps its item lists apart from its text, and maxStep the size of each, in bytes.
	maxSteps = 100
	maxStep  = 500
	// maxTimeout is a run's or a task's, in seconds.
	maxTimeout = 365 * 24 * 60 * 60
	// maxYear is the last that RFC 3339 can write.
	maxYear = 9999
)

// Limits are the settings that the rules need.
type Limits struct {
	MaxSessions     int // on the daemon's own machine
	DetachGrace     time.Duration
	MaxTaskDepth    int
	IdleTimeout     time.Duration
	SubagentSilence time.Duration
}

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

// Do applies a command. Unless it creates its thread, the family must be loaded.
func (l *Ledger) Do(now Time, cmd command.Command) Outcome {
	if create, creates := cmd.Intent.(record.CreateThread); creates {
		l.addThread(record.Thread{Header: record.Header{ID: cmd.Thread, CreatedAt: now.Wall}, Worker: create.Worker}).family.unborn = true
	}
	t := l.find(Place{cmd.Family, cmd.Thread})
	if t == nil || t.family.deleted {
		return Outcome{Err: record.NotFound.Errorf("there is no thread %s", cmd.Thread)}
	}
	if t.family.paused {
		t.family.paused = false
		t.family.fresh = true
	}
	tx := l.begin(now, t)
	reply, err := tx.do(cmd)
	outcome := tx.seal()
	outcome.Reply = reply
	outcome.Err = err
	if outcome.Commit != nil && err == nil && cmd.Idempotency.Key != "" {
		outcome.Commit.Receipt = &command.Receipt{Idempotency: cmd.Idempotency, Reply: reply}
	}
	return outcome
}

var errShuttingDown = record.Unavailable.Errorf("the daemon is shutting down")

func (tx *tx) do(cmd command.Command) (command.Reply, error) {
	if tx.closing {
		return command.Reply{}, errShuttingDown
	}
	switch cmd.Intent.(type) {
	case record.CreateThread, record.Send, record.Compact, record.Delegate, command.FollowUp, command.Resume, command.Instruct:
		if tx.draining && (cmd.Caller.IsPerson() || cmd.Caller.Outside) {
			return command.Reply{}, record.Unavailable.Errorf("the daemon takes no new work: it shuts down once what is running has finished")
		}
	}
	caller, err := tx.checkCaller(cmd.Caller)
	if err != nil {
		return command.Reply{}, err
	}
	switch intent := cmd.Intent.(type) {
	case record.CreateThread:
		return command.Reply{ID: tx.thread.ID, Created: true}, tx.create(intent, cmd.Checkout)
	case record.UpdateThread:
		return command.Reply{ID: tx.thread.ID}, tx.update(intent)
	case command.DeleteThread:
		return command.Reply{ID: tx.thread.ID}, tx.delete(intent)
	case record.Send:
		return tx.send(intent)
	case command.Stop:
		tx.stop(intent)
		return command.Reply{ID: intent.ID}, nil
	case command.Resume:
		return command.Reply{ID: tx.thread.ID}, tx.resume()
	case record.Compact:
		return tx.compact(intent)
	case record.MarkRead:
		tx.markRead(intent.Run)
		return command.Reply{ID: tx.thread.ID}, nil
	case command.HandOff:
		return tx.handOff()
	case command.TakeBack:
		tx.takeBack()
		return command.Reply{ID: tx.thread.ID}, nil
	case command.Collect:
		tx.collect(intent.Task, "")
		return command.Reply{ID: intent.Task}, nil
	case command.Answer:
		return command.Reply{ID: intent.Request}, tx.answer(intent, caller)
	case record.Delegate:
		return tx.delegate(intent, caller, cmd.Checkout)
	case command.FollowUp:
		return tx.followUp(intent, caller)
	case command.Interrupt:
		tx.interrupt()
		return command.Reply{ID: tx.thread.ID}, nil
	case command.Undone:
		return tx.undone(intent), nil
	case command.Merged:
		tx.merged(intent)
		return command.Reply{ID: tx.thread.ID}, nil
	case command.Fetched:
		tx.fetched(intent)
		return command.Reply{ID: tx.thread.ID}, nil
	case command.Instruct:
		return tx.instruct(intent)
	case command.RetireWorktree:
		return command.Reply{ID: tx.thread.ID}, tx.retireWorktree()
	case command.AskToChange:
		return tx.askToChange(intent, caller)
	case command.AskUser:
		return tx.askUser(intent)
	}
	panic(fmt.Sprintf("ledger: unknown intent %T", cmd.Intent))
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

// SetDraining begins a drain, which refuses people new work and starts only what is for an
// open task; or calls one off, after which each family is to be given a Proceed.
func (l *Ledger) SetDraining(draining bool) { l.draining = draining }

// Drained reports whether the ledger is draining, and nothing is left that a shutdown would cut short.
func (l *Ledger) Drained() bool {
	if !l.draining {
		return false
	}
	isAtWork := func(t *thread) bool {
		s := t.openSession()
		return s != nil && (s.inUse() || s.session.Detached) || t.task != nil && t.hasDue() && !t.family.paused
	}
	for _, m := range l.machines {
		if slices.ContainsFunc(m.occupants, isAtWork) || slices.ContainsFunc(m.reserved, isAtWork) {
			return false
		}
	}
	return true
}

func (Proceed) apply(tx *tx) { tx.everywhere() }

// Close refuses all further commands and starts nothing more. Each family is then to be given a Shutdown.
func (l *Ledger) Close() { l.closing = true }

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
		keep(&l.unshared, t.machine, true)
		if t.failures > 0 {
			failures[t.ID] = t.failures
		}
	}
	return failures
}
