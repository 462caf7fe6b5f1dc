package clerk

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/review"
)

// maxShownPatch is how much of a child's work a request shows, in bytes.
const maxShownPatch = 4 << 20

// Adopted is what has come of an agent's call for its child's work.
type Adopted struct {
	Request record.Request // while that is pending, or if it was not allowed, nothing has changed
	Changes record.Changes
}

// Adopt copies the work in a child's worktree into its parent's directory, once that is allowed as any change there must be.
// A call waits for an answer until ctx ends. A later one in the same turn, for the same change, goes by the same request.
func (c *Clerk) Adopt(ctx context.Context, parent, child record.Thread, cmd command.Command) (a Adopted, _ error) {
	if child.Worktree.Path == "" {
		return a, record.Invalid.Errorf("that task has no worktree: its changes are already in your directory")
	}
	var asked review.Adoption
	var change string
	reply, err := c.withAdoption(parent, child, func(_ *chore, own *review.Checkout, plan review.Adoption) (command.Reply, error) {
		request, err := c.describe(parent, child, own, plan)
		if err != nil {
			return command.Reply{}, err
		}
		asked, change = plan, request.Diff
		// The repository's lock keeps two calls from both finding this key new.
		cmd.Idempotency.Key = fmt.Sprintf("%x", sha256.Sum256([]byte(cmd.Caller.Session+cmd.Caller.Run+child.ID+plan.Base+change)))
		cmd.Intent = command.AskToChange{Asked: request}
		return c.submitOnce(parent, cmd)
	})
	if err != nil {
		return a, err
	}
	err = c.Await(ctx, func() (_ bool, err error) {
		a.Request, err = Find[record.Request](c, record.KindRequest, reply.ID)
		return a.Request.IsClosed(), err
	})
	if err != nil || a.Request.Decision != record.Allow {
		return a, err
	}
	_, err = c.withAdoption(parent, child, func(ch *chore, own *review.Checkout, plan review.Adoption) (command.Reply, error) {
		if request, err := c.describe(parent, child, own, plan); err != nil || plan.Base != asked.Base || request.Diff != change {
			return command.Reply{}, record.Conflict.Errorf("nothing was merged, since the files changed while that was being asked: call again")
		}
		if run, err := Find[record.Run](c, record.KindRun, a.Request.Owner); err != nil || run.IsClosed() {
			return command.Reply{}, record.Unavailable.Errorf("this turn is over, so nothing was done")
		}
		n := ch.noteFor(child, command.Idempotency{})
		n.Edit = &plan.Edit
		n.Merged = &command.Merged{Base: plan.Base}
		a.Changes = plan.Changes
		return ch.do(n)
	})
	return a, err
}

func (c *Clerk) withAdoption(parent, child record.Thread, do func(*chore, *review.Checkout, review.Adoption) (command.Reply, error)) (command.Reply, error) {
	defer c.lockRepository(child)()
	return withChore(c, func(ch *chore) (reply command.Reply, _ error) {
		child, err := c.idleThread(child.ID)
		if err != nil {
			return reply, err
		}
		own, err := ch.open(parent)
		if err != nil {
			return reply, err
		}
		childs, err := ch.open(child)
		if err != nil {
			return reply, err
		}
		plan, err := own.Adopt(childs)
		if err != nil {
			return reply, err
		}
		return do(ch, own, plan)
	})
}

func (c *Clerk) describe(parent, child record.Thread, own *review.Checkout, plan review.Adoption) (asked provider.Asked, _ error) {
	p, err := c.Catalog.Find(parent.Provider)
	if err != nil {
		return asked, err
	}
	changes, err := own.Changes(plan.Span.From, plan.Span.To)
	if err != nil {
		return asked, err
	}
	patch, err := own.Patch(plan.Span.From, plan.Span.To)
	if len(patch) > maxShownPatch {
		patch = fmt.Sprintf("The change has %d bytes, which is too much to show here: see 'reeve diff %s'.\n", len(patch), child.ID)
	}
	asked.Ask = record.Ask{
		Kind: record.RequestFileChange, Title: "merge the work of " + child.ID + ": " + child.Title, Diff: strings.ToValidUTF8(patch, "\ufffd"),
		Decisions: []record.Decision{record.Allow, record.Deny},
	}
	for _, change := range changes {
		asked.Locations = append(asked.Locations, filepath.Join(own.Top, change.Path))
	}
	return p.Recipe().Examiner(parent.Cwd, c.Dir).Examine(asked), err
}
