// Package chores does the daemon's work on files outside the store: worktrees, diffs, undo and merges, on whichever
// machines have them. The machines run git. This package orders their jobs, locks what they change, and tells the ledger.
//
// A chore is noted before it begins, on the daemon's disk. One function then finishes it: at once, when its
// machine is back, or in the next daemon.
package chores

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/desk"
	"github.com/reeve-runtime/reeve/runtime/internal/fleet"
	"github.com/reeve-runtime/reeve/runtime/internal/keylock"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
	"github.com/reeve-runtime/reeve/runtime/internal/worklog"
)

// maxChores is how many may run at once for one machine, since each runs git. More wait.
const maxChores = 16

// Runner is safe for concurrent use.
type Runner struct {
	*desk.Desk
	Fleet *fleet.Fleet

	// A thread is locked for a change to its files. Within that comes a chore's slot, and then one repository at a time.
	threadLocks     keylock.Locks[string]
	repositoryLocks keylock.Locks[fleet.Site]
	choreSlots      slots
	locations       locations
	fetcher         fetcher
	background      background
}

// Close is for once the tree has stopped, and the workers are gone. It waits for what the runner has begun by itself.
func (r *Runner) Close() error {
	r.background.close()
	return r.Fleet.Local.Close()
}

// chore is one that is under way.
type chore struct {
	worklog.Chore
	*Runner
	visited map[string]bool // the workers that have a folder for it
	claimed string          // the thread whose files it is changing

	unfinished *note
	next       *note  // that has taken its place, and is finished with no repository locked
	awaited    string // the worker without which that cannot be finished
}

// withChore leaves the chore's folder only if it has a note that could not be finished.
func withChore[T any](r *Runner, worker string, do func(*chore) (T, error)) (result T, _ error) {
	defer r.choreSlots.take(worker, maxChores)()
	ch, err := r.newChore()
	if err != nil {
		return result, err
	}
	defer ch.end()
	return do(ch)
}

// newChore is for one that has a slot.
func (r *Runner) newChore() (*chore, error) {
	folder, err := worklog.Begin(r.Fleet.Local.Dir.Chores())
	return &chore{Chore: folder, Runner: r, visited: map[string]bool{}}, err
}

// run has a machine do a job as part of a chore.
func run[R any](ch *chore, worker string, job machine.Job[R]) (R, error) {
	return machine.Run(context.Background(), ch.Fleet.Machine(worker), job, ch.on(worker))
}

// runNoted is for a job that notes its plans. Each is added to n, which is then to be finished.
func runNoted[R any](ch *chore, n *note, job machine.Job[R]) (R, error) {
	with := ch.on(n.Worker)
	with.Note = func(plan machine.Plan) error {
		n.Plan = plan
		return ch.begin(*n)
	}
	return machine.Run(context.Background(), ch.Fleet.Machine(n.Worker), job, with)
}

func (ch *chore) on(worker string) machine.With {
	if worker != "" {
		ch.visited[worker] = true
	}
	return machine.With{Chore: ch.Name()}
}

func (ch *chore) end() {
	if next := ch.next; next != nil {
		ch.next = nil
		ch.finishLeft(*next)
	}
	if ch.unfinished != nil && ch.awaited != "" {
		ch.background.start(ch.finishLater)
		return
	}
	ch.Release(ch.claimed)
	if ch.unfinished != nil {
		return
	}
	if err := ch.End(); err != nil {
		ch.Logger.Error("a chore's folder could not be removed", "error", err)
	}
	for worker := range ch.visited {
		go machine.Run(context.Background(), ch.Fleet.Machine(worker), machine.EndChore{}, machine.With{Chore: ch.Name()}) //nolint:errcheck // or else it clears up as it next joins
	}
}

func (ch *chore) begin(n note) error {
	ch.unfinished = &n
	return ch.Note(n)
}

// do notes a chore and finishes it.
func (ch *chore) do(n note) (command.Reply, error) {
	if err := ch.begin(n); err != nil {
		return command.Reply{}, err
	}
	return ch.finish(n)
}

func (ch *chore) finish(n note) (command.Reply, error) {
	ch.unfinished = &n
	reply, err := ch.carryOut(n)
	away, _ := errors.AsType[machine.AwayError](err)
	ch.awaited = away.Worker
	// Only what an absence or the daemon's own end has cut short is tried again. Any other failure is the person's to see now, and their files will move on.
	if !errors.Is(err, record.Unavailable) && !errors.Is(err, persistence.ErrClosed) {
		ch.unfinished = nil
	}
	return reply, err
}

// retryPause keeps a worker that comes and goes from being tried in a loop.
const retryPause = 200 * time.Millisecond

func (ch *chore) finishLater() {
	defer ch.end()
	time.Sleep(retryPause)
	err := ch.Fleet.Workers.AwaitPresent(context.Background(), ch.awaited)
	ch.awaited = ""
	switch {
	case err == nil, errors.Is(err, record.NotFound) && len(ch.unfinished.Checkpoints) > 0: // which other machines may have too
		ch.finishLeft(*ch.unfinished)
	case errors.Is(err, record.NotFound): // it has been removed, and its files with it
		ch.unfinished = nil
	}
}

func (ch *chore) finishLeft(n note) {
	if n.Repository != "" {
		defer ch.lockRepository(fleet.Site{Worker: n.Worker, Dir: n.Repository})()
	}
	if _, err := ch.finish(n); err != nil && !machine.IsAway(err) && !errors.Is(err, fs.ErrNotExist) {
		ch.Logger.Error("work on files that had been begun could not be finished", "thread", n.Thread, "error", err)
	}
}

// FinishChores is for those that the last daemon left. It does not wait for any that needs a worker.
func (r *Runner) FinishChores(left []worklog.Chore) {
	for _, folder := range left {
		ch, n := &chore{Chore: folder, Runner: r, visited: map[string]bool{}}, note{}
		if err := folder.Read(&n); err != nil {
			r.Logger.Error("a chore's note cannot be read", "error", err)
		}
		if thread, err := r.Thread(n.Thread); err == nil {
			_ = ch.claim(thread) // it has one chore at a time
		}
		ch.finishLeft(n)
		ch.end()
	}
}

// lockRepository lets one undo, merge or removal at a time change a repository. Only a chore may call it, since that has its
// slot already. Waiting for a slot with this lock would deadlock with the chores that have the slots and want the lock.
func (ch *chore) lockRepository(repository fleet.Site) (unlock func()) {
	repository.Dir = filepath.Clean(repository.Dir)
	return ch.repositoryLocks.Lock(repository)
}

// leftUnfinished keeps a failure from passing for a refusal, after which nothing would have changed.
func leftUnfinished(what string, err error) error {
	if away, is := errors.AsType[machine.AwayError](err); is {
		return record.Unavailable.Errorf("worker %s went away in the middle of the %s, which is finished or taken back when it returns", away.Worker, what)
	}
	return err
}
