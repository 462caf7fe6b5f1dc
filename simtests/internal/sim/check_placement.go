package sim

import (
	"errors"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
)

// These checks hold where work runs, and in which mode, against what the ledger had been told of its workers.

const (
	picksLeastLoaded = "auto picks a least loaded worker that qualifies"
	drainTakesNone   = "a worker that is draining or removed gets no new work"
	capHolds         = "a mode past a worker's cap is refused"
	// promiseLasts is how long a choice may count towards a worker's load.
	promiseLasts = time.Minute
)

// capping is the cap of a thread's worker, from one change on.
type capping struct {
	seq  uint64
	mode record.Mode
}

// choice is one of auto's.
type choice struct {
	worker string
	at     time.Duration // by the awake clock
}

func isWider(mode, limit record.Mode) bool {
	return limit != "" && slices.Index(record.Modes(), mode) > slices.Index(record.Modes(), limit)
}

func (s *stored) capAt(seq uint64) record.Mode {
	for _, c := range slices.Backward(s.caps) {
		if c.seq <= seq {
			return c.mode
		}
	}
	return ""
}

// listingOf is the machine of a thread, as the latest commit knew it.
func (w *world) listingOf(thread string) listing { return w.roster.of(w.machineOf(thread)) }

// noteCaps comes before the checks of a commit. A family that is not in memory hears of a new cap only with its next.
func (w *world) noteCaps(commit *journal.Commit) {
	for _, s := range w.disk.ofFamily[commit.Family] {
		if thread := s.asThread; thread.Worker != "" {
			s.listing = w.roster.of(thread.Worker)
			if s.listing.MaxMode != s.capAt(w.disk.seq()) {
				s.caps = append(s.caps, capping{w.disk.seq(), s.listing.MaxMode})
				w.reach(capNarrowsThread, w.before(s) != nil && isWider(thread.Mode, s.listing.MaxMode))
			}
		}
	}
}

// mayBeBehind reports whether a family may have been out of memory as its workers changed. Any command then brings it up to date.
func (w *world) mayBeBehind(family string) bool {
	records := w.disk.ofFamily[family]
	hasChanged := func(s *stored) bool {
		now := w.daemon.known.of(s.listing.Name)
		return s.listing.Name != "" && (now.MaxMode != s.listing.MaxMode || now.removed != s.listing.removed || now.isAway() != s.listing.isAway())
	}
	return slices.ContainsFunc(records, hasChanged) && !slices.ContainsFunc(records, func(s *stored) bool { return s.is(record.KindSession) && s.open() })
}

// checkPlaced holds of a record as it is born.
func (w *world) checkPlaced(s *stored) {
	switch r := s.current.(type) {
	case record.Thread:
		w.checkTakesWork(s, s.ID)
	case record.Task:
		w.reach(taskCrossesMachines, w.machineOf(s.Thread) != w.machineOf(r.ChildThread))
		w.checkTakesWork(s, r.ChildThread)
	case record.Session:
		machine, isForTask := w.listingOf(s.Thread), w.assignedAt(s.Thread, w.disk.seq()) != nil
		w.require(r.Worker == machine.Name, "a thread stays on its worker", "%s is on %q", s, r.Worker)
		w.require(!machine.removed && (!machine.Draining || isForTask), drainTakesNone, "%s was opened", s)
		w.checkSessionLimit(machine)
	}
}

func (w *world) checkTakesWork(s *stored, thread string) {
	machine := w.listingOf(thread)
	w.require(!machine.Draining && !machine.removed, drainTakesNone, "%s was given %s", machine.Name, s)
}

// checkSessionLimit counts one that has closed out of its worker's hearing too.
func (w *world) checkSessionLimit(machine listing) {
	live := 0
	for _, s := range w.disk.all {
		if session, isSession := s.current.(record.Session); isSession && s.gone == 0 && session.Live() && session.Worker == machine.Name {
			live++
		}
	}
	w.require(live <= machine.Slots, "sessions keep within their limit", "%d are open on %q", live, machine.Name)
}

// checkPromptPlaced holds of a run that Reeve has just started.
func (w *world) checkPromptPlaced(s *stored) {
	machine := w.listingOf(s.Thread)
	w.require(!machine.Draining || w.assignedAt(s.Thread, w.disk.seq()) != nil, drainTakesNone, "%s was started", s)
	w.require(!machine.isAway(), "no prompt goes to a worker that is away", "%s did", s)
}

// checkPlacementReply holds of the ledger's reply to any command.
func (w *world) checkPlacementReply(o *order) {
	target, isNewWork := w.targetOf(o)
	if !isNewWork {
		return
	}
	if o.Caller.Session != "" && w.machineOf(o.Caller.Thread) != "" && target == "" {
		w.reach(workerReachesHome, errors.Is(o.err, record.Forbidden))
		w.require(o.err != nil, "an agent on a worker starts nothing on the daemon's machine", "%T was accepted", o.Intent)
	}
	create, _ := o.Intent.(record.CreateThread)
	delegate, _ := o.Intent.(record.Delegate)
	if o.alone && isWider(create.Mode+delegate.Mode, w.daemon.known.of(target).MaxMode) {
		w.reach(capRefusesMode, true)
		w.require(o.err != nil, capHolds, "%+v was accepted", o.Intent)
	}
}

// meetsDrain reports whether a command may have been for a worker that was draining.
func (w *world) meetsDrain(o *order) bool {
	target, isNewWork := w.targetOf(o)
	return isNewWork && (o.daemon.known.of(target).Draining || !o.alone && o.daemon.hasDrained[target])
}

// checkChoice holds as the ledger picks a worker, or with no name, finds none. A choice may count for a while, or not at all.
func (w *world) checkChoice(o *order, needs command.Needs, name string) {
	d := w.daemon
	qualifies := func(l listing) bool {
		lacksLabel := slices.ContainsFunc(needs.Labels, func(label string) bool { return !slices.Contains(l.Labels, label) })
		return l.Name != "" && l.Status == record.Ready && !l.removed && !lacksLabel && !isWider(needs.Mode, l.MaxMode)
	}
	chosen := d.known.of(name)
	w.require(name == "" || qualifies(chosen), picksLeastLoaded, "%+v will not do for %+v", chosen, needs)
	for _, k := range w.workers {
		other := d.known.of(k.name)
		if k.name == name || !qualifies(other) {
			continue
		}
		w.require(name != "" || needs.FreeSlot, picksLeastLoaded, "none was picked, though %s will do", k.name)
		atMost := w.slotsNeeded(k.name)
		if !o.alone || needs.FreeSlot && atMost >= other.Slots {
			continue
		}
		for _, earlier := range d.choices {
			atMost += either(earlier.worker == k.name && w.awake()-earlier.at <= promiseLasts+clockSlack, 1, 0)
		}
		atLeast := w.threadsAtWork(name)
		w.reach(autoWeighsLoad, atLeast+atMost > 0)
		w.require(name != "" && (atLeast+1)*other.Slots <= (atMost+1)*chosen.Slots, picksLeastLoaded,
			"%q has %d of %d in use, and %s at most %d of %d", name, atLeast, chosen.Slots, k.name, atMost, other.Slots)
	}
	d.choices = append(d.choices, choice{name, w.awake()})
}

// threadsAtWork counts those of a machine that are sure to need a slot.
func (w *world) threadsAtWork(machine string) int {
	threads := map[string]bool{}
	for _, s := range w.disk.all {
		if s.open() && (s.is(record.KindRun) && s.Status == record.Running || isDue(s) && !w.mayBePaused(s)) && w.machineOf(s.Thread) == machine {
			threads[s.Thread] = true
		}
	}
	return len(threads)
}
