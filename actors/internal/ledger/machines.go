package ledger

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
)

// This file is what the ledger knows of the machines that agents run on, and which of them a new thread gets.

// placementLasts is how long a thread that has just been placed counts towards its worker's load, unless it has work sooner.
const placementLasts = time.Minute

// machine is the daemon's own, which has no name, or a worker.
type machine struct {
	record.Worker
	slots
	removed bool
	placed  []time.Duration // when each thread was placed that has yet to want a slot, by Time.Awake
}

func (m *machine) isAway() bool { return m.Status == record.Away }

func (m *machine) takesNewWork() bool { return m.Status == record.Ready && !m.removed }

// machineNamed takes one that it has not been told of for a worker that has been removed.
func (l *Ledger) machineNamed(name string) *machine {
	if l.machines[name] == nil {
		l.machines[name] = &machine{Worker: record.Worker{Name: name, Status: record.Away}, removed: true}
	}
	return l.machines[name]
}

// SetWorker takes the news of one. Each thread that it returns is then to be given a WorkerChanged.
// A worker that is removed can still be reached until it is away.
func (l *Ledger) SetWorker(worker record.Worker, removed bool) (concerned []Place) {
	m := l.machineNamed(worker.Name)
	if m.MaxMode != worker.MaxMode || m.removed != removed {
		concerned = l.refreshFamiliesOn(m)
	}
	m.Worker = worker
	m.removed = removed
	for _, t := range slices.Concat(m.occupants, m.reserved, m.waiters) {
		concerned = append(concerned, t.place())
	}
	return concerned
}

// refreshFamiliesOn is for news that also bears on a thread with no need of a slot: its cap applies to those beneath it, and it may have a retry.
func (l *Ledger) refreshFamiliesOn(m *machine) (tops []Place) {
	for _, id := range l.Families() {
		if f := l.families[id]; slices.ContainsFunc(f.members, func(t *thread) bool { return t.machine == m }) {
			f.underived = true
			tops = append(tops, f.top().place())
		}
	}
	return tops
}

// apply leaves it all to what is derived.
func (WorkerChanged) apply(*tx) {}

// Choose names the least loaded worker that has what a thread needs, and counts that thread in its load.
func (l *Ledger) Choose(awake time.Duration, needs command.Needs) (string, error) {
	var best *machine
	var reasons []string
	for _, name := range slices.Sorted(maps.Keys(l.machines)) {
		m := l.machines[name]
		if name == "" || m.removed {
			continue
		}
		m.placed = slices.DeleteFunc(m.placed, func(at time.Duration) bool { return awake-at > placementLasts })
		if reason := m.lacks(needs); reason != "" {
			reasons = append(reasons, name+" "+reason)
		} else if best == nil || m.isLessLoaded(best, needs) {
			best = m
		}
	}
	switch {
	case best == nil && len(reasons) == 0:
		return "", record.Invalid.Errorf("there is no worker: add one with 'reeve worker add NAME'")
	case best == nil:
		return "", record.Unavailable.Errorf("no worker can take this: %s", record.Cut(strings.Join(reasons, "; "), maxTitle))
	case needs.FreeSlot && best.claimed(nil) >= best.Slots:
		return "", record.LimitReached.Errorf("every worker that could take this has all its sessions in use: wait for a task to end, or do this work without delegating it")
	}
	best.placed = append(best.placed, awake)
	return best.Name, nil
}

// lacks says why a worker will not do, or gives "".
func (m *machine) lacks(needs command.Needs) string {
	missing := slices.IndexFunc(needs.Labels, func(label string) bool { return !slices.Contains(m.Labels, label) })
	switch {
	case m.Status != record.Ready:
		return "is " + string(m.Status)
	case needs.Provider != "" && !slices.Contains(m.Providers, needs.Provider):
		return "has no " + needs.Provider
	case missing >= 0:
		return "lacks the label " + needs.Labels[missing]
	case m.cap(needs.Mode) != needs.Mode:
		return "accepts no mode wider than " + string(m.MaxMode)
	}
	return ""
}

// isLessLoaded goes by the share of its slots that each would then have in use. A thread that was just placed may never want a slot, so it keeps no task out.
func (m *machine) isLessLoaded(other *machine, needs command.Needs) bool {
	own := m.claimed(nil)
	others := other.claimed(nil)
	if isFree := own < m.Slots; needs.FreeSlot && isFree != (others < other.Slots) {
		return isFree
	}
	return (own+len(m.placed)+1)*other.Slots < (others+len(other.placed)+1)*m.Slots
}

func (m *machine) dropPlacement() {
	if len(m.placed) > 0 {
		m.placed = m.placed[1:]
	}
}

func (m *machine) cap(mode record.Mode) record.Mode {
	if m.MaxMode != "" && m.MaxMode.Narrower(mode) {
		return m.MaxMode
	}
	return mode
}

// mayHaveMode refuses one that would only be narrowed. It accepts "", which is a default.
func (m *machine) mayHaveMode(mode record.Mode) error {
	if m.cap(mode) != mode {
		return record.ModeEscalation.Errorf("worker %s accepts no mode wider than %s: ask for that or a narrower one, or use another worker", m.Name, m.MaxMode)
	}
	return nil
}

// mayTakeWork is for a new thread or task.
func (m *machine) mayTakeWork() error {
	switch {
	case m.removed:
		return record.Invalid.Errorf("there is no worker %.100q: see 'reeve worker ls'", m.Name)
	case m.Draining:
		return record.Unavailable.Errorf("worker %s is draining, and takes no new work: use another", m.Name)
	}
	return nil
}

// worktree returns the one that the thread works in, which may be that of a thread above it.
func (t *thread) worktree() record.Worktree {
	if t.Worktree.Path == "" && t.parent != nil && t.parent.machine == t.machine {
		return t.parent.worktree()
	}
	return t.Worktree
}
