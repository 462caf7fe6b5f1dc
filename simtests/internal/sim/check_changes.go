package sim

import (
	"reflect"
	"slices"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/actors/shim"
)

// These checks hold what runs, tasks and threads say that they changed against the edits that were really made.

const (
	bracketsTurn = "a run's checkpoints bracket its turn"
	changesOnce  = "a run gets its changes once"
	nothingHeld  = "nothing is left held in a shim"
	namesSharers = "a run names the threads that shared its checkout"
)

func hasChanges(run record.Run) bool { return run.After.Tree != "" || run.Changes.Error != "" }

// checkCheckpointAsked holds of a shim's action.
func (w *world) checkCheckpointAsked(s *simShim, asked shim.Checkpoint) {
	t := &s.truth
	w.require(s.process.launch.Checkout != "", bracketsTurn, "%s has one outside git", w.name(asked.Run))
	w.require(!asked.Ends || asked.Run == t.unfinishedBracket, changesOnce, "%s has an end with no start", w.name(asked.Run))
	w.reach(turnOutrunsCheckpoint, asked.Ends && s.isCheckpointing())
	t.unfinishedBracket = either(asked.Ends, "", asked.Run)
}

// checkPromptWaited holds as a prompt is written.
func (w *world) checkPromptWaited(p *process, run *stored) {
	if b := w.bracketOf(run.ID); p.launch.Checkout != "" && b.before == nil {
		b.beganUnawaited = true
		w.reach(stopOvertakesCheckpoint, true)
		w.require(run.IsClosed(), "a prompt waits for its first checkpoint", "that of %s did not", run)
	}
}

// checkRunChanges holds of a run that the latest commit has written.
func (w *world) checkRunChanges(s *stored, run, was record.Run) {
	if run.Session == "" {
		return
	}
	p, b := w.processNamed(run.Session), w.bracketOf(s.ID)
	if was.Session == "" && run.Origin != record.OriginProvider {
		b.editsAtStart = len(w.editsIn(p.launch.Cwd))
	}
	if w.closedNow(s) && !cutOff(s.Header) {
		w.require(hasChanges(run) == (p.launch.Checkout != ""), bracketsTurn, "%s ended with %+v", s, run.Changes)
	}
	w.require(was.Before.Tree == "" || run.Before == was.Before, changesOnce, "%s began at %q, and now at %q", s, was.Before.Tree, run.Before.Tree)
	switch {
	case hasChanges(was):
		w.require(run.After == was.After && reflect.DeepEqual(run.Changes, was.Changes), changesOnce, "%s had %+v, and has %+v", s, was.Changes, run.Changes)
	case hasChanges(run):
		w.reach(cutRunGetsChanges, was.IsClosed() && run.Changes.Files > 0)
		w.checkBracket(s, run, p)
		w.checkSharers(s, run, p)
		shown := w.disk.records[s.Thread].asThread.Changes
		w.require(run.Changes.Files == 0 || reflect.DeepEqual(shown, run.Changes) || w.laterRunChanged(s), "a thread shows its latest changes", "%+v after %s", shown, s)
	}
}

// laterRunChanged reports whether a later run of the same thread has changes too.
func (w *world) laterRunChanged(s *stored) bool {
	return slices.ContainsFunc(w.disk.thread(s.Thread), func(o *stored) bool {
		other := o.asRun
		return other.Changes.Files > 0 && o != s && !other.StartedAt.Before(s.asRun.StartedAt)
	})
}

func (w *world) checkBracket(s *stored, run record.Run, p *process) {
	b := w.bracketOf(s.ID)
	w.require(b.after != nil, bracketsTurn, "%s has a checkpoint that was never taken", s)
	if b.after == nil {
		return
	}
	run.Changes.SharedWith = nil
	taken := run.Before == b.before.Checkpoint && run.After == b.after.Checkpoint && reflect.DeepEqual(run.Changes, b.after.Changes)
	w.require(taken, bracketsTurn, "%s has %q to %q, not %q to %q", s, run.Before.Tree, run.After.Tree, b.before.Tree, b.after.Tree)
	if run.Changes.Error != "" {
		return
	}
	from, to := editsAt(run.Before), editsAt(run.After)
	w.require(from >= b.editsAtStart, bracketsTurn, "%s has an edit from before it started", s)
	for i, e := range w.editsIn(p.launch.Cwd) {
		w.require(e.turn != s.ID || (i >= from || b.beganUnawaited) && i < to, bracketsTurn, "%s lacks its edit of %s", s, e.file)
	}
}

// startOf returns the change that started a run.
func startOf(run *stored) uint64 {
	return run.versions[slices.IndexFunc(run.versions, func(v version) bool { return v.record.(record.Run).Session != "" })].seq
}

// checkSharers allows for a daemon that knows of an overlap only in memory.
func (w *world) checkSharers(s *stored, run record.Run, p *process) {
	if run.Changes.Files == 0 {
		return
	}
	var possible []string
	for _, o := range w.disk.all {
		other := o.asRun
		if other.Session == "" || o.Thread == s.Thread {
			continue
		}
		launch := w.processNamed(other.Session).launch
		overBefore := o.IsClosed() && !cutOff(o.Header) && o.ClosedAt.Before(run.StartedAt)
		if launch.Checkout != p.launch.Checkout || w.machineOf(o.Thread) != w.machineOf(s.Thread) || launch.Confinement.NoWrites || overBefore {
			continue
		}
		possible = append(possible, o.Thread)
		met := max(startOf(s), startOf(o))
		overlapped := o.at(met) != nil && !o.at(met).Head().IsClosed() && !s.at(met).Head().IsClosed()
		if overlapped && w.disk.log[met-1].epoch == w.disk.epoch {
			w.reach(runsShareCheckout, true)
			w.require(slices.Contains(run.Changes.SharedWith, o.Thread), namesSharers, "%s does not name that of %s", s, o)
		}
	}
	for _, thread := range run.Changes.SharedWith {
		w.require(slices.Contains(possible, thread), namesSharers, "%s names %s, which did not", s, w.name(thread))
	}
}

// checkTaskChanges holds after every commit. A task that has closed is not in the memory of the next daemon.
func (w *world) checkTaskChanges(task *stored) {
	var paths []string
	added := 0
	for _, s := range w.disk.ofThread[childOf(task)] {
		run := s.asRun
		if run.Task != task.ID || run.Changes.Files == 0 {
			continue
		}
		changed := s.versions[slices.IndexFunc(s.versions, func(v version) bool { return hasChanges(v.record.(record.Run)) })].seq
		if closed := task.at(changed - 1).Head(); closed.IsClosed() {
			w.reach(closedTaskGetsChanges, true)
			if w.epochOfClosing(task) != w.disk.log[changed-1].epoch {
				return
			}
		}
		paths = append(paths, run.Changes.Paths...)
		added += run.Changes.Added
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	got := task.asTask.Changes
	if got.Added != added || got.Files != len(paths) || !slices.Equal(got.Paths, paths) {
		w.fail("a task's changes are its runs' sum", "%s has %+v, and its runs added %d to %v", task, got, added, paths)
	}
}

func (w *world) epochOfClosing(s *stored) string {
	closed := s.versions[slices.IndexFunc(s.versions, func(v version) bool { return v.record.Head().IsClosed() })]
	return w.disk.log[closed.seq-1].epoch
}

// checkShimExit holds as a shim exits by itself.
func (w *world) checkShimExit(s *simShim) {
	w.require(!s.isCheckpointing() && s.truth.unfinishedBracket == "", nothingHeld, "%s left a checkpoint untaken", s.process.launch.Session)
}

// checkLastChanges holds once all is quiet: a daemon that has had a shim's link to the end has the changes of its last run.
func (w *world) checkLastChanges(p *process) {
	s := p.shim
	l := s.lastLink()
	keptLink := len(s.links) == 1 && !l.wasCut && l.daemon == w.daemon && !w.daemon.disturbed
	if !s.dead || s.killed || s.truth.wasGivenUp || p.worker != nil && s.truth.isForsaken || !keptLink {
		return
	}
	for _, o := range w.disk.thread(p.launch.Thread) {
		if run := o.asRun; run.Session == p.launch.Session && w.bracketOf(o.ID).after != nil {
			w.require(hasChanges(*run), changesOnce, "%s never did", o)
		}
	}
}

// checkStopHeard holds of an open session once all is quiet.
func (w *world) checkStopHeard(p *process) {
	if run := w.disk.records[p.codec.turn]; run != nil && cutOff(run.Header) {
		w.require(p.codec.interrupted[run.ID], "a stopped turn is interrupted", "%s was not", run)
	}
}

// checkBrackets holds once all has ended, when no turn can make another edit.
func (w *world) checkBrackets() {
	for _, s := range w.disk.all {
		if run := s.asRun; run.Session != "" && hasChanges(*run) {
			w.checkBracket(s, *run, w.processNamed(run.Session))
		}
	}
}

// waitsForCheckpoint reports whether a command is one that a shim may hold back while later ones pass.
func waitsForCheckpoint(p *process, command provider.Command) bool {
	switch command.(type) {
	case provider.Prompt, provider.Steer:
		return p.launch.Checkout != ""
	}
	return false
}
