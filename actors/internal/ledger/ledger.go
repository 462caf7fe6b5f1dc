// Package ledger holds Reeve's rules: state and a command in, changed records
// and effects out. Every fact is decided here and nowhere else.
//
// It does no I/O, starts no goroutine, and is handed its time and its ids. It
// knows neither actors' addresses nor any provider's name.
package ledger

import (
	"fmt"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

// Limits that are not settings.
const (
	// maxQueue is how many runs may wait on one thread.
	maxQueue = 1000
	// maxOpen is how many subagents, requests and items one session may have open at once.
	maxOpen = 50_000
	// maxStrikes is how often a session is opened afresh for one run after Reeve's own failures.
	maxStrikes = 3
	// maxTitle is the length of an item's or a subagent's title, in bytes.
	maxTitle = 1 << 10
	// maxName is the length of a thread's title, model and conversation, in characters.
	maxName = 200
	// maxText is the size of an error, and of all that an answer says, in bytes.
	maxText = 16 << 10
	// maxTimeout is a run's, in seconds.
	maxTimeout = 365 * 24 * 60 * 60
	// maxYear is the last that RFC 3339 can write.
	maxYear = 9999
)

// Limits are the settings that the rules need.
type Limits struct {
	MaxSessions     int
	IdleTimeout     time.Duration
	SubagentSilence time.Duration
}

// Ledger holds the threads that have live work, and their live records.
type Ledger struct {
	limits  Limits
	newID   func(record.Kind) string
	threads map[string]*thread
	slots   slots
	closing bool
}

// New returns an empty ledger.
func New(limits Limits, newID func(record.Kind) string) *Ledger {
	return &Ledger{limits: limits, newID: newID, threads: map[string]*thread{}}
}

// Outcome is what one command did. None of it may be seen before Commit, and
// every commit before it, is durable.
type Outcome struct {
	Commit  *record.Commit // nil if nothing changed
	Effects []Effect
	Reply   record.Reply
	Err     error // a *record.Problem; then there is no Commit
}

// Do applies a person's command. Unless it creates its thread, the thread must be held or just loaded.
func (l *Ledger) Do(now time.Time, cmd record.Command) Outcome {
	t := l.threads[cmd.Thread]
	if _, creates := cmd.Intent.(record.CreateThread); creates {
		t = l.admit(record.Thread{Header: record.Header{ID: cmd.Thread, CreatedAt: now}})
		t.unborn = true
	} else if t == nil || t.deleted {
		return Outcome{Err: record.NotFound.Errorf("there is no thread %s", cmd.Thread)}
	}
	tx := l.begin(now, t)
	reply, err := tx.do(cmd.Intent)
	outcome := tx.seal()
	outcome.Reply, outcome.Err = reply, err
	if outcome.Commit != nil && cmd.Idempotency.Key != "" {
		outcome.Commit.Receipt = &record.Receipt{Idempotency: cmd.Idempotency, Reply: reply}
	}
	return outcome
}

func (tx *tx) do(intent record.Intent) (record.Reply, error) {
	if tx.closing {
		return record.Reply{}, record.Unavailable.Errorf("the daemon is shutting down")
	}
	switch intent := intent.(type) {
	case record.CreateThread:
		return record.Reply{ID: tx.thread.ID, Created: true}, tx.create(intent)
	case record.UpdateThread:
		return record.Reply{ID: tx.thread.ID}, tx.update(intent)
	case record.DeleteThread:
		return record.Reply{ID: tx.thread.ID}, tx.delete()
	case record.Send:
		return tx.send(intent)
	case record.Stop:
		tx.stop(intent.ID)
		return record.Reply{ID: intent.ID}, nil
	case record.Answer:
		return record.Reply{ID: intent.Request}, tx.answer(intent)
	}
	panic(fmt.Sprintf("ledger: unknown intent %T", intent))
}

// Consider applies an actor's proposal. One for a thread that is not held
// changes nothing, since such a thread has nothing live.
func (l *Ledger) Consider(now time.Time, thread string, proposal Proposal) Outcome {
	t := l.threads[thread]
	if t == nil {
		return Outcome{}
	}
	tx := l.begin(now, t)
	proposal.apply(tx)
	return tx.seal()
}

// Holds reports whether the thread is in memory.
func (l *Ledger) Holds(thread string) bool { return l.threads[thread] != nil }

// Empty reports whether no thread is in memory, and so no process is left.
func (l *Ledger) Empty() bool { return len(l.threads) == 0 }

// Close refuses all further commands and starts nothing more. It returns the
// held threads, each of which is then to be given a Shutdown.
func (l *Ledger) Close() []string {
	l.closing = true
	ids := make([]string, 0, len(l.threads))
	for id := range l.threads {
		ids = append(ids, id)
	}
	slices.Sort(ids)
	return ids
}

func (l *Ledger) admit(r record.Thread) *thread {
	t := &thread{Thread: r, nodes: map[string]*node{}, requests: map[string]*request{}}
	l.threads[r.ID] = t
	return t
}

// Forget drops a thread from memory, whatever state a panic has left it in.
// It returns the strikes against the thread, for the Recover that follows.
func (l *Ledger) Forget(thread string) (strikes int) {
	t := l.threads[thread]
	if t == nil {
		return 0
	}
	delete(l.threads, thread)
	l.slots.release(t)
	l.slots.want(t, false)
	return t.strikes
}
