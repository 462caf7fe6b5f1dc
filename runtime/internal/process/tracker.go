//go:build linux || darwin

package process

import (
	"errors"
	"os"
	"slices"
	"sync"
	"time"
)

const (
	// trackInterval is the longest pause between two looks at the process table.
	trackInterval = time.Second
	// A fork prompts a look at once, but a storm of them gets only one for each
	// lookSpacing, after the first lookBurst.
	lookSpacing = 20 * time.Millisecond
	lookBurst   = 20
	// leaderMemory is how long the last look vouches for a process session whose leader
	// is dead. Any longer, as in a shim that was stopped, and the number may have been reused.
	leaderMemory = 3 * trackInterval
)

// forks tells when processes fork.
type forks interface {
	watch(pid int)
	// await returns once a watched process has forked since the last call, or after limit.
	await(limit time.Duration)
}

// tracker finds a shim's descendants where orphans go to init, as on macOS, by
// remembering them from one look at the process table to the next. Linux needs
// none, and builds it only to test it.
type tracker struct {
	self        identity
	mark        string
	table       func() []entry
	environment func(pid int) []string
	forks       forks

	mu       sync.Mutex
	lookedAt time.Time
	members  map[identity]bool
	// leaders are the numbers of the process sessions that members lead or may
	// since have begun, each with the member that has or had that number.
	leaders   map[int]identity
	strangers map[identity]time.Time // until when each one's environment is worth reading
}

// track follows this process's descendants for the rest of its life.
func track(mark string, forks forks) (descendants, error) {
	self, exists := lookUp(os.Getpid())
	if !exists {
		return nil, errors.New("the process table cannot be read")
	}
	t := &tracker{
		self: self.identity, mark: mark,
		table: table, environment: environment, forks: forks,
	}
	t.list() // so that the provider's own start is seen
	go t.follow()
	return t, nil
}

func (t *tracker) follow() {
	var due time.Time
	for news := false; ; {
		// A new member may have forked before it was watched.
		if !news {
			t.forks.await(trackInterval)
		}
		if earliest := time.Now().Add(-lookBurst * lookSpacing); due.Before(earliest) {
			due = earliest
		}
		due = due.Add(lookSpacing)
		time.Sleep(time.Until(due))
		_, news = t.look(time.Now())
	}
}

func (t *tracker) list() []entry {
	living, _ := t.look(time.Now())
	return living
}

// awaitNone wants two empty looks, since a process that forks and exits during one can hide from it.
func (t *tracker) awaitNone() {
	for empty := 0; empty < 2; time.Sleep(sweepInterval) {
		empty++
		if len(t.list()) > 0 {
			empty = 0
		}
	}
}

// look returns the living descendants, and whether it has met any for the first time.
func (t *tracker) look(now time.Time) (living []entry, news bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	rows := t.table()
	if len(rows) == 0 {
		return nil, false // it could not be read, which is no reason to forget
	}
	t.forgetDoubtfulLeaders(rows, now)

	var found []entry
	dependants := map[int][]entry{} // by the number of the parent, and of the leader
	strangers := map[identity]time.Time{}
	for _, e := range rows {
		if _, led := t.leaders[e.leader]; led || e.identity == t.self || t.members[e.identity] || t.isMarked(e, now, strangers) {
			found = append(found, e)
		}
		dependants[e.parent] = append(dependants[e.parent], e)
		dependants[e.leader] = append(dependants[e.leader], e)
	}

	members := map[identity]bool{}
	leaders := map[int]identity{}
	for i := 0; i < len(found); i++ {
		e := found[i]
		if members[e.identity] {
			continue
		}
		// Only a session that a member began is taken whole. A marked process may be in
		// a stranger's: an application that an agent opens shares one with all the others.
		members[e.identity] = true
		leaders[e.pid] = e.identity
		if leader, led := t.leaders[e.leader]; led {
			leaders[e.leader] = leader
		}
		found = append(found, dependants[e.pid]...)
		if !t.members[e.identity] {
			news = true
			t.forks.watch(e.pid)
		}
		if e.identity != t.self && !e.zombie {
			living = append(living, e)
		}
	}
	t.lookedAt = now
	t.members = members
	t.leaders = leaders
	t.strangers = strangers
	return living, news
}

func (t *tracker) forgetDoubtfulLeaders(rows []entry, now time.Time) {
	if now.Sub(t.lookedAt) > leaderMemory {
		clear(t.leaders)
	}
	for _, e := range rows {
		if t.leaders[e.pid] != e.identity {
			delete(t.leaders, e.pid)
		}
	}
}

// isMarked notes in strangers until when to ask again.
func (t *tracker) isMarked(e entry, now time.Time, strangers map[identity]time.Time) bool {
	until, met := t.strangers[e.identity]
	if !met {
		until = now.Add(trackInterval)
	}
	if t.lookedAt.Before(until) {
		environ := t.environment(e.pid)
		if slices.Contains(environ, t.mark) {
			return true
		}
		// One that shows nothing may only be in the middle of an exec.
		if len(environ) > 0 {
			until = time.Time{}
		}
	}
	strangers[e.identity] = until
	return false
}
