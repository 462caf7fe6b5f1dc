package clerk

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/review"
)

// Patch returns the changes of a thread or a run, as git apply takes them. With paths, it has only those.
func (c *Clerk) Patch(kind record.Kind, id string, paths []string) (string, error) {
	return withSpan(c, kind, id, func(in *review.Checkout, s review.Span) (string, error) { return in.Patch(s.From, s.To, paths...) })
}

// Files lists the same changes.
func (c *Clerk) Files(kind record.Kind, id string) ([]record.FileChange, error) {
	return withSpan(c, kind, id, func(in *review.Checkout, s review.Span) ([]record.FileChange, error) { return in.Files(s.From, s.To) })
}

func withSpan[T any](c *Clerk, kind record.Kind, id string, show func(*review.Checkout, review.Span) (T, error)) (none T, _ error) {
	thread, runs, err := c.threadAndRuns(kind, id)
	if err != nil {
		return none, err
	}
	return withChore(c, func(ch *chore) (T, error) {
		checkout, err := ch.open(thread)
		if err != nil {
			return none, err
		}
		var span review.Span
		if kind == record.KindRun {
			span, err = checkout.OfRun(runs[0])
		} else {
			span, err = checkout.OfThread(runs)
		}
		if err != nil {
			return none, err
		}
		return show(checkout, span)
	})
}

// threadAndRuns gives a thread with all its runs, in the order in which they started, or a run with its thread.
func (c *Clerk) threadAndRuns(kind record.Kind, id string) (thread record.Thread, runs []record.Run, err error) {
	if kind == record.KindThread {
		thread, err = c.Thread(id)
		if err != nil {
			return thread, nil, err
		}
		runs, err = c.startedRuns(thread.ID)
		return thread, runs, err
	}
	run, err := Find[record.Run](c, record.KindRun, id)
	if err == nil {
		run, err = c.withLastCheckpoint(run)
	}
	if err == nil {
		thread, err = c.Thread(run.Thread)
	}
	return thread, []record.Run{run}, err
}

func (c *Clerk) startedRuns(thread string) (runs []record.Run, _ error) {
	page, err := c.Store.Runs(thread, persistence.Range{})
	runs = slices.DeleteFunc(page.Items, func(r record.Run) bool { return r.StartedAt.IsZero() })
	slices.SortStableFunc(runs, func(a, b record.Run) int { return a.StartedAt.Compare(b.StartedAt) })
	if last := len(runs) - 1; err == nil && last >= 0 {
		runs[last], err = c.withLastCheckpoint(runs[last])
	}
	return runs, err
}

const (
	// lastCheckpointWait covers the graces of a Stop, after which a run that was cut short gets its second checkpoint.
	lastCheckpointWait = 15 * time.Second
	lastCheckpointPoll = 20 * time.Millisecond
)

// withLastCheckpoint waits for that, for as long as the run's shim is there to take it.
func (c *Clerk) withLastCheckpoint(run record.Run) (_ record.Run, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), lastCheckpointWait)
	defer cancel()
	isOwed := func() bool {
		return run.IsClosed() && run.Before.Tree != "" && run.After.Tree == "" && run.Changes.Error == ""
	}
	for hasShim := true; err == nil && isOwed() && hasShim && ctx.Err() == nil; {
		hasShim = disk.Exists(c.Dir.Scratch(run.Session))
		time.Sleep(lastCheckpointPoll)
		run, err = Find[record.Run](c, record.KindRun, run.ID)
	}
	return run, err
}

// Undo reverses a run's changes. The reply names the run that records that.
func (c *Clerk) Undo(id string, key command.Idempotency) (command.Reply, error) {
	thread, runs, err := c.threadAndRuns(record.KindRun, id)
	if err != nil {
		return command.Reply{}, err
	}
	defer c.lockRepository(thread)()
	defer c.claim(thread)()
	return withChore(c, func(ch *chore) (reply command.Reply, _ error) {
		thread, err := c.idleThread(thread.ID)
		if err != nil {
			return reply, err
		}
		checkout, err := ch.open(thread)
		if err != nil {
			return reply, err
		}
		edit, undone, err := checkout.Undo(runs[0])
		if err != nil {
			return reply, err
		}
		n := ch.noteFor(thread, key)
		n.Edit = &edit
		n.Undone = &undone
		return ch.do(n)
	})
}

// maxMessage is the size of a commit's, in bytes.
const maxMessage = 64 << 10

// Merge lands a worktree's work, or hands its conflicts to its agent. Repeating one that has landed finds nothing to merge.
func (c *Clerk) Merge(id string, asked record.Merge, caller command.Caller) (merged record.Merged, _ error) {
	thread, err := c.Thread(id)
	if err := cmp.Or(err, record.CheckText("message", asked.Message), record.CheckText("branch", asked.Into)); err != nil {
		return merged, err
	}
	switch {
	case thread.Worktree.Path == "":
		return merged, record.Unsupported.Errorf("thread %s has no worktree: its changes are already in %s, for you to commit", thread.ID, thread.Cwd)
	case len(asked.Message) > maxMessage:
		return merged, record.TooLarge.Errorf("a commit's message is limited to %d bytes", maxMessage)
	}
	defer c.lockRepository(thread)()
	defer c.claim(thread)()
	return withChore(c, func(ch *chore) (record.Merged, error) {
		thread, err := c.idleThread(thread.ID)
		if err != nil {
			return merged, err
		}
		checkout, err := ch.open(thread)
		if err != nil {
			return merged, err
		}
		merge, err := checkout.Merge(asked)
		switch {
		case err != nil:
			return merged, err
		case len(merge.Conflicts) == 0:
			return ch.land(thread, merge)
		case asked.Resolve:
			return ch.handOver(thread, merge, caller)
		}
		return merged, merge.Refusal()
	})
}

func (ch *chore) land(thread record.Thread, merge *review.Merge) (record.Merged, error) {
	landing, err := merge.Landing()
	if err != nil {
		return record.Merged{}, err
	}
	n := ch.noteFor(thread, command.Idempotency{})
	n.Landing = &landing
	err = ch.commitAndMove(n, merge)
	if _, finishErr := ch.finish(n); err != nil || finishErr != nil {
		return record.Merged{}, errors.Join(err, finishErr)
	}
	return record.Merged{Into: landing.Into, Commit: landing.New, Changes: landing.Changes}, nil
}

func (ch *chore) commitAndMove(n note, merge *review.Merge) error {
	if err := ch.begin(n); err != nil {
		return err
	}
	if _, err := n.Landing.Worktree.Apply(); err != nil {
		return err
	}
	if err := merge.Commit(n.Landing); err != nil {
		return err
	}
	if err := ch.begin(n); err != nil {
		return err
	}
	return n.Landing.Move(ch.Chore)
}

func (ch *chore) handOver(thread record.Thread, merge *review.Merge, caller command.Caller) (record.Merged, error) {
	if !slices.Contains(thread.Actions, record.ActionSend) {
		return record.Merged{}, record.ThreadArchived.Errorf("thread %s takes no prompt, and so cannot resolve the conflicts: unarchive it first", thread.ID)
	}
	resolution, prompt, err := merge.Resolution()
	if err != nil {
		return record.Merged{}, err
	}
	if _, err := ch.do(note{Thread: thread.ID, Resolution: &resolution}); err != nil {
		return record.Merged{}, err
	}
	reply, err := ch.Submit(thread, command.Command{Intent: command.Instruct{Prompt: prompt}, Caller: caller})
	return record.Merged{Into: merge.Into(), Conflicts: merge.ConflictsAsText(), Run: reply.ID}, err
}
