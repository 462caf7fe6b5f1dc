package chores

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/fleet"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
)

// maxMessage is the size of a commit's, in bytes.
const maxMessage = 64 << 10

// Merge lands a worktree's work, or hands its conflicts to its agent. Repeating one that has landed finds nothing to merge.
func (r *Runner) Merge(id string, asked record.Merge, caller command.Caller) (merged record.Merged, _ error) {
	thread, err := r.Thread(id)
	if err := cmp.Or(err, record.CheckText("message", asked.Message), record.CheckText("branch", asked.Into)); err != nil {
		return merged, err
	}
	switch {
	case thread.Worktree.Path == "":
		return merged, record.Unsupported.Errorf("thread %s has no worktree: its changes are already in %s, for you to commit", thread.ID, thread.Cwd)
	case len(asked.Message) > maxMessage:
		return merged, record.TooLarge.Errorf("a commit's message is limited to %d bytes", maxMessage)
	}
	target, err := r.targetOf(thread, asked.Into)
	if err != nil {
		return merged, err
	}
	return withClaim(r, thread, func(ch *chore, thread record.Thread) (record.Merged, error) {
		merged, conflicts, err := ch.merge(thread, asked, target)
		if err != nil || conflicts.Prompt == "" {
			return merged, err
		}
		return ch.handConflictsToAgent(thread, conflicts, target, caller)
	})
}

// targetOf returns the repository that has the branch to merge into: that of a worktree above the thread, or else its source.
func (r *Runner) targetOf(thread record.Thread, into string) (_ fleet.Site, err error) {
	branch := cmp.Or(strings.TrimPrefix(into, "refs/heads/"), thread.Worktree.From)
	for above := thread; above.Parent != "" && err == nil; {
		above, err = r.Thread(above.Parent)
		if above.Worktree.Path != "" && above.Worktree.Branch == branch && sourceOf(above) == sourceOf(thread) {
			return repositoryOf(above), nil
		}
	}
	return sourceOf(thread), err
}

func (ch *chore) merge(thread record.Thread, asked record.Merge, target fleet.Site) (merged record.Merged, conflicts machine.Conflicts, err error) {
	job, n := machine.Merge{Subject: machine.Subject{Thread: thread}, Asked: asked}, ch.noteFor(thread, command.Idempotency{}, target)
	// Or else a child's merge could be halfway into the files that are taken.
	unlock := ch.lockRepository(repositoryOf(thread))
	job.Work, err = run(ch, thread.Worker, machine.TakeWork{Subject: job.Subject})
	if err == nil && target.Worker != thread.Worker {
		unlock()
		work, w := job.Work, thread.Worktree
		job.Afar = target.Dir
		n.Advance = &advance{From: work.Checkpoint, Target: target}
		wanted := objects{Thread: thread.ID, IDs: []string{work.Tree, work.Head, work.MergeHead, w.Commit, w.Base}}
		if err := ch.ship(wanted, repositoryOf(thread), sourceOf(thread), target); err != nil {
			return merged, conflicts, err
		}
		unlock = ch.lockRepository(target)
	}
	defer unlock()
	if err != nil {
		return merged, conflicts, err
	}
	conflicts, err = runNoted(ch, &n, job)
	l := n.Plan.Landing
	if l == nil {
		return merged, conflicts, err
	}
	// A branch that has moved makes it a success, though the worker's word of that was lost.
	reply, finishErr := ch.finish(n)
	if reply.ID != "" && machine.IsAway(err) {
		err = nil
	}
	if err != nil || finishErr != nil {
		return merged, conflicts, leftUnfinished("merge", errors.Join(err, finishErr))
	}
	return record.Merged{Into: l.Into, Commit: l.New, Changes: l.Changes}, machine.Conflicts{}, nil
}

func (ch *chore) handConflictsToAgent(thread record.Thread, conflicts machine.Conflicts, target fleet.Site, caller command.Caller) (record.Merged, error) {
	if !slices.Contains(thread.Actions, record.ActionSend) {
		return record.Merged{}, record.ThreadArchived.Errorf("thread %s takes no prompt, and so cannot resolve the conflicts: unarchive it first", thread.ID)
	}
	if conflicts.Resolution.Work != "" { // or else they are there already
		if err := ch.putConflicts(thread, conflicts, target); err != nil {
			return record.Merged{}, err
		}
	}
	reply, err := ch.Submit(thread, command.Command{Intent: command.Instruct{Prompt: conflicts.Prompt}, Caller: caller})
	return record.Merged{Into: conflicts.Into, Conflicts: conflicts.Files, Run: reply.ID}, err
}

func (ch *chore) putConflicts(thread record.Thread, conflicts machine.Conflicts, target fleet.Site) error {
	r, own := conflicts.Resolution, repositoryOf(thread)
	wanted := objects{Thread: thread.ID, IDs: []string{r.Work, r.Theirs, r.Tree}, Branch: conflicts.Into, Tip: r.Theirs}
	if err := ch.ship(wanted, target, sourceOf(thread), own); err != nil {
		return err
	}
	defer ch.lockRepository(own)()
	r, err := run(ch, thread.Worker, machine.StageResolution{Subject: machine.Subject{Thread: thread}, Resolution: r})
	if err == nil {
		_, err = ch.do(note{Thread: thread.ID, Worker: own.Worker, Repository: own.Dir, Plan: machine.Plan{Resolution: &r}})
	}
	return leftUnfinished("merge", err)
}
