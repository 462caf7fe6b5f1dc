package chores

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/desk"
)

// The fetcher takes each turn's checkpoints from a worker to its worktree's source, so that the loss of the worker costs one turn at most.

const (
	// maxFetched is how many of a thread's newest runs that have started are looked at. None begins while its worker is away.
	maxFetched = 20
	// maxFetches is how many may run at once for one worker. The other slots are left to what a person waits for.
	maxFetches = maxChores / 2
	// roundPause lets workers that come back together share one look through the threads.
	roundPause = 100 * time.Millisecond
)

type fetcher struct {
	sync.Mutex
	slots slots
	again map[string]bool // for each thread that is being fetched, whether there has been news since that began
}

// Fetch is for a thread on a worker that has a new checkpoint. It does not wait.
func (r *Runner) Fetch(thread string) {
	all := &r.fetcher
	all.Lock()
	defer all.Unlock()
	_, isUnderWay := all.again[thread]
	if all.again == nil {
		all.again = map[string]bool{}
	}
	all.again[thread] = isUnderWay
	if isUnderWay {
		return
	}
	r.background.start(func() {
		for again := true; again; {
			if err := r.fetch(thread); err != nil && !errors.Is(err, record.Unavailable) && !errors.Is(err, record.NotFound) {
				r.Logger.Error("a thread's checkpoints could not be fetched from its worker", "thread", thread, "error", err)
			}
			all.Lock()
			again = all.again[thread]
			all.again[thread] = false
			if !again {
				delete(all.again, thread)
			}
			all.Unlock()
		}
	})
}

func (r *Runner) fetch(id string) error {
	thread, err := r.Thread(id)
	w := thread.Worktree
	if err != nil || w.Source == "" {
		return err
	}
	runs, err := desk.Newest(r.Store.Runs, id, maxFetched, func(run record.Run) bool { return !run.StartedAt.IsZero() })
	if err != nil {
		return err
	}
	ids, fetched := []string{w.Commit, w.Base}, thread.LastRun.ID
	for _, run := range runs {
		if run.ID == fetched && lacksLastCheckpoint(run) {
			fetched = w.Fetched // so that one which comes just before a cut is still asked for afterwards
		}
		ids = append(ids, run.Before.Tree, run.Before.Head, run.After.Tree, run.After.Head)
	}
	slices.Sort(ids)
	defer r.fetcher.slots.take(thread.Worker, maxFetches)()
	_, err = withChore(r, thread.Worker, func(ch *chore) (command.Reply, error) {
		source := sourceOf(thread)
		if err := ch.ship(objects{Thread: id, IDs: slices.Compact(ids)}, repositoryOf(thread), source, source); err != nil {
			return command.Reply{}, err
		}
		reply, err := r.Submit(thread, command.Command{Intent: command.Fetched{Run: fetched}, Caller: command.Caller{Daemon: true}})
		if errors.Is(err, record.NotFound) { // it was deleted meanwhile
			return ch.do(note{Checkpoints: []kept{{id, source}}})
		}
		return reply, err
	})
	return err
}

// KeepFetching catches up whenever a worker comes, until the tree stops.
func (r *Runner) KeepFetching() {
	r.background.start(func() {
		for since := map[string]time.Time{}; ; {
			changed, arrived := r.Fleet.Workers.Changed(), map[string]bool{}
			for _, w := range r.Fleet.Workers.List() {
				if w.Status != record.Away && !w.Since.Equal(since[w.Name]) {
					since[w.Name] = w.Since
					arrived[w.Name] = true
				}
			}
			r.fetchFrom(arrived)
			select {
			case <-changed:
				time.Sleep(roundPause)
			case <-r.Stopped:
				return
			}
		}
	})
}

func (r *Runner) fetchFrom(workers map[string]bool) {
	if len(workers) == 0 {
		return
	}
	threads, _ := r.ownersAcross(workers) // a store that fails ends the daemon
	for _, t := range threads {
		if isBehind(t) {
			r.Fetch(t.ID)
		}
	}
}

// isBehind reports whether a worktree's source lacks its last checkpoints.
func isBehind(t record.Thread) bool {
	return t.Worktree.Source != "" && t.Worktree.Fetched != t.LastRun.ID
}
