package chores

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/desk"
	"github.com/reeve-runtime/reeve/runtime/internal/fleet"
	"github.com/reeve-runtime/reeve/runtime/internal/hub"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
)

// ChildMerged is what has come of an agent's call for its child's work.
type ChildMerged struct {
	Request record.Request // while that is pending, or if it was not allowed, nothing has changed
	Changes record.Changes
}

// MergeChild copies the work in a child's worktree into its parent's directory, once that is allowed as any change there must be.
// A call waits for an answer until ctx ends. A later one in the same turn, for the same change, goes by the same request.
func (r *Runner) MergeChild(ctx context.Context, parent, child record.Thread, cmd command.Command) (a ChildMerged, _ error) {
	if child.Worktree.Path == "" {
		return a, record.Invalid.Errorf("that task has no worktree: its changes are already in your directory")
	}
	var asked machine.ChildMerge
	reply, err := r.withChildMerge(parent, child, func(_ *chore, plan machine.ChildMerge) (command.Reply, error) {
		asked = plan
		// The child's lock keeps two calls from both finding this key new.
		cmd.Idempotency.Key = fmt.Sprintf("%x", sha256.Sum256([]byte(cmd.Caller.Session+cmd.Caller.Run+child.ID+plan.Base+plan.Asked.Diff)))
		cmd.Intent = command.AskToChange{Asked: plan.Asked}
		return r.submitOnce(parent, cmd)
	})
	if err != nil {
		return a, err
	}
	a.Request, err = desk.AwaitClosed[record.Request](ctx, r.Desk, record.KindRequest, reply.ID)
	if err != nil || a.Request.Decision != record.Allow {
		return a, err
	}
	_, err = r.withChildMerge(parent, child, func(ch *chore, plan machine.ChildMerge) (command.Reply, error) {
		if plan.Base != asked.Base || plan.Asked.Diff != asked.Asked.Diff {
			return command.Reply{}, record.Conflict.Errorf("nothing was merged, since the files changed while that was being asked: call again")
		}
		if run, err := desk.Find[record.Run](r.Desk, record.KindRun, a.Request.Owner); err != nil || run.IsClosed() {
			return command.Reply{}, record.Unavailable.Errorf("this turn is over, so nothing was done")
		}
		n := ch.noteFor(child, command.Idempotency{}, repositoryOf(parent))
		n.Plan = machine.Plan{Edit: &plan.Edit, Cwd: parent.Cwd}
		n.Merged = &command.Merged{Base: plan.Base}
		a.Changes = plan.Changes
		reply, err := ch.do(n)
		return reply, leftUnfinished("merge", err)
	})
	return a, err
}

func (r *Runner) withChildMerge(parent, child record.Thread, do func(*chore, machine.ChildMerge) (command.Reply, error)) (command.Reply, error) {
	if err := r.ReachFilesOf(child); err != nil {
		return command.Reply{}, err
	}
	defer r.threadLocks.Lock(child.ID)()
	return withChore(r, child.Worker, func(ch *chore) (reply command.Reply, _ error) {
		child, err := r.idleThread(child.ID)
		if err != nil {
			return reply, err
		}
		unlock := ch.lockRepository(repositoryOf(child))
		work, err := run(ch, child.Worker, machine.OfferWork{Subject: machine.Subject{Thread: child}})
		unlock()
		if err == nil {
			own := fleet.Site{Worker: parent.Worker, Dir: cmp.Or(parent.Worktree.Path, parent.Cwd)}
			err = ch.ship(objects{Thread: child.ID, IDs: []string{work.From, work.To, child.Worktree.Commit}}, repositoryOf(child), sourceOf(child), own)
		}
		if err != nil {
			return reply, err
		}
		defer ch.lockRepository(repositoryOf(parent))()
		plan, err := run(ch, parent.Worker, machine.PlanChildMerge{Subject: machine.Subject{Thread: parent}, Work: work, Child: child})
		if err != nil {
			return reply, err
		}
		if err := fleet.UnusableReply(parent.Worker, hub.VetFact(plan.Asked)); err != nil {
			return reply, err
		}
		plan.Base = work.To
		return do(ch, plan)
	})
}
