package sim

import (
	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
)

const expiresOnlyUnused = "only what has lain archived expires"

// checkArchiving holds as a thread changes.
func (w *world) checkArchiving(s *stored, now, was record.Thread) {
	isSame := now.ArchivedAt.Equal(was.ArchivedAt)
	w.require(now.Archived != now.ArchivedAt.IsZero() && (isSame || now.Archived != was.Archived), expiresOnlyUnused, "%s has been archived since %s", s, now.ArchivedAt)
}

// checkExpiry holds of a deletion for age, against the family as it was just before.
func (w *world) checkExpiry(o *order) {
	how, _ := o.Intent.(command.DeleteThread)
	top := w.disk.records[o.Thread]
	if how.UnusedSince.IsZero() || top == nil {
		return
	}
	then, _ := top.at(o.seq).(record.Thread)
	w.reach(expiryRefused, o.err != nil && then.Archived)
	if o.err != nil {
		return
	}
	w.reach(threadExpires, true)
	last := top.at(top.gone - 1).(record.Thread)
	w.require(last.Archived && !last.ArchivedAt.After(how.UnusedSince), expiresOnlyUnused, "%s was archived at %s", top, last.ArchivedAt)
	for _, s := range w.disk.within(top.ID) {
		if run, isRun := s.at(top.gone - 1).(record.Run); isRun && run.Status != record.Cancelled && run.Undoes == "" { // an undo is no agent's work
			w.require(run.IsClosed() && !run.ClosedAt.After(how.UnusedSince), expiresOnlyUnused, "%s went with it", s)
		}
	}
}
