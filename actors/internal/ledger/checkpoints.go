package ledger

import (
	"fmt"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// checkpointed also takes one for a run that has been stopped, which stays its session's turn until the provider confirms, or is gone.
func (tx *tx) checkpointed(s *session, run string, taken provider.Checkpointed) {
	n := s.turn
	if n == nil || n.ID != run {
		return
	}
	tx.touch(n.record)
	if !taken.Ends {
		n.run.Before = taken.Checkpoint
		return
	}
	tx.noteSharing(s)
	if taken.Tree != "" {
		tx.setCheckout(tx.thread.Repository, taken.Branch)
	}
	n.run.After = taken.Checkpoint
	n.run.Changes = taken.Changes
	n.run.Changes.Error = record.Cut(taken.Changes.Error, maxTitle)
	if taken.Changes.Files > 0 {
		n.run.Changes.SharedWith = s.sharedWith
		tx.creditChanges(n.run)
	}
	if taken.Changes.Error != "" && tx.thread.Changes.Files == 0 { // or it would seem to have changed nothing
		tx.thread.Changes = n.run.Changes
		tx.touch(&tx.thread.Thread)
	}
	if taken.Changes.Error != "" && !s.checkpointFailed {
		s.checkpointFailed = true
		tx.notice(s.ID, fmt.Sprintf("Run %s has no checkpoint, so it has no diff and cannot be undone: %s", n.ID, n.run.Changes.Error))
	}
}

func (tx *tx) setCheckout(repository, branch string) {
	t := tx.thread
	setField(tx, &t.Thread, &t.Repository, repository)
	setField(tx, &t.Thread, &t.Branch, record.Cut(branch, maxTitle))
}

func (tx *tx) creditChanges(run *record.Run) {
	t := tx.thread
	t.Changes = run.Changes
	tx.touch(&t.Thread)
	if k := t.taskOf(run); k != nil {
		k.Changes = sumChanges(k.Changes, run.Changes)
		tx.touch(&k.Task)
	}
}

// taskOf returns a run's task, or nil. One that is cut short closes before its last run has its changes.
func (t *thread) taskOf(run *record.Run) *task {
	for _, k := range []*task{t.task, t.lastTask} {
		if k != nil && k.ID == run.Task {
			return k
		}
	}
	return nil
}

// sumChanges counts a file once if both name it.
func sumChanges(a, b record.Changes) record.Changes {
	paths := union(a.Paths, b.Paths)
	return record.Changes{
		Files: a.Files + b.Files - (len(a.Paths) + len(b.Paths) - len(paths)), Added: a.Added + b.Added, Removed: a.Removed + b.Removed,
		Paths: paths[:min(len(paths), record.MaxPaths)], SharedWith: union(a.SharedWith, b.SharedWith),
	}
}

// noteSharing tells each session that can write in this one's checkout, and has a turn, of the other. That is no record until its turn ends.
func (tx *tx) noteSharing(s *session) {
	for _, other := range tx.thread.machine.occupants {
		o := other.openSession()
		if o == nil || o == s || o.turn == nil || o.Basis.Checkout != s.Basis.Checkout || s.Basis.Checkout == "" {
			continue
		}
		if !o.Basis.Confinement.NoWrites {
			s.share(other.ID)
		}
		if !s.Basis.Confinement.NoWrites {
			o.share(tx.thread.ID)
		}
	}
}

func (s *session) share(thread string) {
	if len(s.sharedWith) < record.MaxPaths {
		s.sharedWith = union(s.sharedWith, []string{thread})
	}
}
