package chores

import (
	"cmp"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/fleet"
	"github.com/reeve-runtime/reeve/runtime/internal/hub"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
)

// Undo reverses a run's changes. The reply names the run that records that.
func (r *Runner) Undo(id string, key command.Idempotency) (command.Reply, error) {
	history, err := r.HistoryOf(record.KindRun, id)
	if err != nil {
		return command.Reply{}, err
	}
	repository := repositoryOf(history.Thread)
	return withClaim(r, history.Thread, func(ch *chore, thread record.Thread) (command.Reply, error) {
		defer ch.lockRepository(repository)()
		history.Thread = thread
		undo, err := run(ch, thread.Worker, machine.PlanUndo{History: history})
		undo.Undone.Run = history.Runs[0].ID
		flaw := cmp.Or(hub.VetCheckpoint(undo.Undone.Before), hub.VetCheckpoint(undo.Undone.After), hub.VetChanges(undo.Undone.Changes))
		if err := cmp.Or(err, fleet.UnusableReply(thread.Worker, flaw)); err != nil {
			return command.Reply{}, err
		}
		n := ch.noteFor(thread, key, repository)
		n.Plan = machine.Plan{Edit: &undo.Edit, Cwd: thread.Cwd}
		n.Undone = &undo.Undone
		reply, err := ch.do(n)
		return reply, leftUnfinished("undo", err)
	})
}
