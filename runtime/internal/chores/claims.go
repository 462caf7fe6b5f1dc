package chores

import (
	"cmp"
	"errors"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/worktree"
)

// claim lasts until the chore ends. It is refused if an earlier chore of the thread's waits for a worker.
func (ch *chore) claim(owner record.Thread) error {
	if err := ch.Claim(owner); err != nil {
		return err
	}
	ch.claimed = owner.ID
	return nil
}

// withClaim is for a change to the files of a thread that is idle, and that no prompt reaches meanwhile.
func withClaim[T any](r *Runner, thread record.Thread, do func(*chore, record.Thread) (T, error)) (none T, _ error) {
	if err := r.ReachFilesOf(thread); err != nil {
		return none, err
	}
	defer r.threadLocks.Lock(thread.ID)()
	return withChore(r, thread.Worker, func(ch *chore) (T, error) {
		if err := ch.claim(thread); err != nil {
			return none, err
		}
		thread, err := r.idleThread(thread.ID)
		if err != nil {
			return none, err
		}
		return do(ch, thread)
	})
}

// ReachFilesOf waits a moment for a thread's worker, and otherwise says what its person can do.
func (r *Runner) ReachFilesOf(thread record.Thread) error {
	err := r.Fleet.Reach(thread.Worker)
	if err == nil {
		return nil
	}
	advice := "try again when it is back"
	if errors.Is(err, record.Invalid) {
		advice = "it has been removed, so add it again"
	}
	if thread.Worktree.Source != "" {
		advice += ", or go on here with 'reeve fork " + thread.Handle() + " --worker local'"
	}
	return record.Unavailable.Errorf("the files of thread %s are on worker %s, which is out of reach: %s", thread.Handle(), thread.Worker, advice)
}

// idleThread reads a thread afresh, and refuses one whose files an agent may be changing, or may begin to change unasked.
func (r *Runner) idleThread(id string) (record.Thread, error) {
	thread, findErr := r.Thread(id)
	live, err := r.Store.LiveWork()
	if err := cmp.Or(findErr, err); err != nil {
		return thread, err
	}
	hasRetry := map[string]bool{}
	for _, run := range live.Runs {
		if !run.IsClosed() && !run.ResumesAt.IsZero() {
			hasRetry[run.Thread] = true
		}
	}
	for _, other := range live.Threads {
		if err := checkIdle(other, hasRetry[other.ID]); err != nil && worktree.SharesFiles(other, thread) {
			return thread, err
		}
	}
	return thread, nil
}

func checkIdle(t record.Thread, hasRetry bool) error {
	switch {
	case t.Status != record.Idle:
		return record.ThreadBusy.Errorf("thread %s is %s: stop it, or wait until it is idle", t.Handle(), t.Status)
	case t.Outside == record.OutsideTerminal:
		return record.ThreadBusy.Errorf("thread %s is open in %s's own terminal: leave that first", t.Handle(), t.Provider)
	case hasRetry:
		return record.ThreadBusy.Errorf("thread %s will go on when its rate limit resets: wait for that, or run 'reeve set %[1]s --auto-resume=false'", t.Handle())
	}
	return nil
}
