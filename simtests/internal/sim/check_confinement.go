package sim

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors"
	"github.com/reeve-runtime/reeve/actors/record"
)

// This file holds each process against what should bound it: its confinement, and a session's limits.

// localHost is the one port of this machine that scripts name.
const localHost = "localhost:3000"

// bounds are what a process of a thread should be launched with, at some commit.
type bounds struct {
	record.Confinement
	reachesLocalHost bool
}

func (w *world) boundsFor(thread string) (b bounds) {
	for above := thread; above != ""; above = w.disk.parentOf(above) {
		b.Sandbox = b.Sandbox || w.modeOf(above) == record.ModeAuto
	}
	b.NoWrites = w.modeOf(thread) == record.ModeReadOnly && (b.Sandbox || !w.lacksLandlock)
	dir := w.disk.records[thread].asThread.Cwd
	b.reachesLocalHost = b.Sandbox && deed{kind: record.RequestNetwork, what: localHost, dir: dir}.isAllowedBy(w.rulesFor(thread))
	return b
}

// checkConfinement holds a launch against the commit that decided it.
func (w *world) checkConfinement(launch actors.Launch, session *stored) {
	const check = "a process is confined as its mode says"
	got, wanted := bounds{launch.Confinement, slices.Contains(launch.LocalHosts, localHost)}, w.boundsAtLaunch[session.ID]
	w.reach(childIsSandboxed, got.Sandbox && session.gone == 0 && w.modeOf(launch.Thread) != record.ModeAuto && w.disk.parentOf(launch.Thread) != "")
	w.require(got == wanted, check, "%s has %+v, not %+v", session, got, wanted)
	shown := session.current.(record.Session).Confinement
	w.require(shown == launch.Confinement, check, "%s shows %+v, and has %+v", session, shown, launch.Confinement)
}

// checkPrompted holds of a run that Reeve has just started.
func (w *world) checkPrompted(s *stored, run record.Run) {
	launch, thread := w.processNamed(run.Session).launch, s.home.asThread
	w.require(launch.Model == thread.Model && launch.Effort == thread.Effort, "a provider is started as its thread says", "%s went to %+v", s, launch)
	got, wanted := launch.Confinement, w.boundsFor(s.Thread).Confinement
	w.require(got == wanted, "no prompt crosses a boundary", "%s went to a process with %+v, not %+v", s, got, wanted)
}

// exceededNow returns a thread's session, if the latest commit closed it for a limit that it really had passed.
func (w *world) exceededNow(thread string) *stored {
	for _, p := range w.processes {
		if session := w.disk.records[p.launch.Session]; p.exceeded && p.launch.Thread == thread && session.Cause == record.CauseResourceLimit && w.closedNow(session) {
			return session
		}
	}
	return nil
}

// checkLimitReached holds of a record that has just closed with the cause resource_limit.
func (w *world) checkLimitReached(s *stored) {
	failsWithSession := func(above *stored) bool {
		if above.is(record.KindTask) {
			return w.exceededNow(childOf(above)) != nil
		}
		session := w.exceededNow(above.Thread)
		wasStarting := session != nil && w.wasStarting(session)
		w.reach(limitPassedAtStart, wasStarting)
		return above == session || wasStarting && above.is(record.KindRun)
	}
	w.require(w.reachedNow(s, failsWithSession), "a limit ends its session and nothing else", "it took %s", s)
	if run, isRun := s.current.(record.Run); isRun {
		w.reach(limitFailsRun, true)
		w.require(s.Status == record.Failed && run.Error == excess, "a failure ends one run, and says why", "%s, with the error %q", s, run.Error)
	}
}
