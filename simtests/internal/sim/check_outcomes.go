package sim

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
)

// These checks hold a thread's last run, and whether that is unread, against its runs and what a person has done.

const unreadUntilSeen = "a thread is unread until a person has seen its last run"

// checkOutcome holds of a thread after every commit.
func (w *world) checkOutcome(s *stored) {
	thread := s.asThread
	was, _ := w.before(s).(record.Thread)
	var closed []record.LastRun
	hasNews := false
	for _, o := range w.disk.thread(s.ID) {
		if !o.is(record.KindRun) || o.Status == record.Cancelled || !w.closedNow(o) {
			continue
		}
		run, wasStopped := o.current.(record.Run), o.Cause == record.CauseStopped
		if run.Origin != record.OriginUndo && (run.Origin != record.OriginProvider || !wasStopped) {
			closed = append(closed, record.LastRun{ID: o.ID, Status: o.Status, Cause: o.Cause, ClosedAt: o.ClosedAt})
			hasNews = hasNews || run.Task == "" && !wasStopped
		}
	}
	w.require(slices.Contains(closed, thread.LastRun) || closed == nil && thread.LastRun == was.LastRun, "a thread shows its last run", "%s shows %+v", s, &thread.LastRun)
	switch {
	case hasNews:
		w.require(thread.Unread, unreadUntilSeen, "%s is read already", s)
		w.require(!thread.Settled && thread.SnoozedUntil.IsZero(), unreadUntilSeen, "%s is still put aside", s)
	case thread.Unread != was.Unread:
		w.require(was.Unread && w.person.awaits(func(o *order) bool { return o.Thread == s.ID && o.reads(was) }), unreadUntilSeen, "%s has changed that by itself", s)
	}
}

// reads reports whether a command shows that a person has seen all of a thread.
func (o *order) reads(thread record.Thread) bool {
	switch intent := o.Intent.(type) {
	case record.MarkRead:
		return intent.Run == "" || intent.Run == thread.LastRun.ID
	case record.Send, command.HandOff:
		return true
	case record.UpdateThread:
		return intent.Settled != nil && *intent.Settled || o.archives() && !thread.Archived
	}
	return o.archives() && !thread.Archived
}

// checkRead holds of a command that has been accepted.
func (w *world) checkRead(o *order) {
	s := w.disk.records[o.Thread]
	then, _ := s.at(o.seq).(record.Thread)
	if !o.alone || !then.Unread {
		return
	}
	_, marks := o.Intent.(record.MarkRead)
	w.reach(staleMark, marks && !o.reads(then))
	if o.reads(then) {
		w.require(slices.ContainsFunc(s.versions, func(v version) bool { return v.seq > o.seq && !v.record.(record.Thread).Unread }), unreadUntilSeen, "%s is, after %T", s, o.Intent)
	}
}
