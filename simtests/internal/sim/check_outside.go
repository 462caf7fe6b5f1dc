package sim

import (
	"errors"
	"slices"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
)

// These checks keep Reeve's own agents off a thread that is outside, and an outsider to its time there.

const (
	staysOutside  = "nothing starts on a thread that is outside"
	outsiderEnds  = "an outsider's work ends as its thread is taken back"
	movesByPerson = "a thread goes outside, and comes back, only when it is told to"
)

func (w *world) isGiven(thread string, intent command.Intent) bool {
	return w.person.awaits(func(o *order) bool { return o.Intent == intent && o.Thread == thread })
}

// wasOutside says who had a thread before the latest commit.
func (w *world) wasOutside(thread string) record.Outside {
	was, _ := w.before(w.disk.records[thread]).(record.Thread)
	return was.Outside
}

// handedOffNow reports whether the latest commit gave a thread to a terminal.
func (w *world) handedOffNow(thread string) bool {
	return w.wasOutside(thread) == "" && outsideOf(w.disk.records[thread]) == record.OutsideTerminal
}

// checkOutside holds of a thread after every commit.
func (w *world) checkOutside(s *stored) {
	thread := s.asThread
	w.require(slices.Contains(thread.Actions, record.ActionTakeBack) == (thread.Outside != ""), "what is derived agrees with the records", "%s offers %v", s, &thread.Actions)
	if was, isOld := w.before(s).(record.Thread); isOld && was.Outside != thread.Outside {
		w.checkMove(s, was)
	}
	if thread.Outside == "" {
		return
	}
	w.require(!slices.Contains(thread.Actions, record.ActionSend), staysOutside, "%s offers %v", s, thread.Actions)
	w.require(!thread.Worktree.Removed, staysPruned, "%s is open in a terminal", s)
	w.require(w.assignedAt(s.ID, w.disk.seq()) == nil, staysOutside, "%s has been given a task", s)
	for _, o := range w.disk.thread(s.ID) {
		isOutsiders := o.is(record.KindTask) && thread.Outside == record.OutsideAgent
		w.require(!o.open() || o.isQuestion() || o.asRun.HeldBy != "" || isOutsiders, staysOutside, "%s is open", o)
	}
}

func (w *world) checkMove(s *stored, was record.Thread) {
	if was.Outside == "" {
		w.reach(handedOff, true)
		w.require(w.handedOffNow(s.ID) && w.isGiven(s.ID, command.HandOff{}), movesByPerson, "%s has gone", s)
		w.require(was.Status != record.Working && was.Status != record.Waiting, "a handoff cuts nothing short", "%s was %s", s, was.Status)
		return
	}
	w.require(outsideOf(s) == "" && w.isGiven(s.ID, command.TakeBack{}), movesByPerson, "%s is back", s)
	for _, o := range w.disk.thread(s.ID) {
		if o.is(record.KindTask) && was.Outside == record.OutsideAgent {
			w.reach(takeBackStopsTask, w.closedNow(o))
			w.require(!o.live, outsiderEnds, "%s is left", o)
		}
	}
}

// checkOutsidersCall holds of the reply to one.
func (w *world) checkOutsidersCall(o *order) {
	thread := w.disk.records[o.Caller.Thread]
	then, _ := thread.at(o.seq).(record.Thread)
	isForbidden := errors.Is(o.err, record.Forbidden)
	w.reach(lateOutsider, isForbidden)
	w.require(o.err != nil || then.Outside != "", outsiderEnds, "%T was accepted", o.Intent)
	w.require(!isForbidden || outsideOf(thread) == "", outsiderEnds, "%T was refused, though its thread is outside", o.Intent)
	if collect, collects := o.Intent.(command.Collect); collects && o.err == nil {
		task := w.disk.records[collect.Task]
		w.require(!task.at(o.seq).Head().IsClosed() || !task.live, exactlyOnce, "%s has been read", task)
	}
}

// checkHandOffReply holds that whoever waits for Reeve's process to be gone is told which that is.
func (w *world) checkHandOffReply(o *order) {
	thread := w.disk.records[o.Thread]
	w.require(slices.ContainsFunc(thread.versions, func(v version) bool { return v.seq > o.seq && v.record.Live() }), durableFirst, "the handoff of %s was acknowledged", thread)
	if session := w.lastSession(o.Thread); session != nil && o.alone && !session.at(o.seq).Head().IsClosed() {
		w.require(o.reply.ID == session.ID, staysOutside, "the handoff does not wait for %s", session)
	}
}
