package clerk

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
)

// The courier takes each turn's checkpoints from a worker to its worktree's source, so that the loss of the worker costs one turn at most.

const (
	// maxFetched is how many of a thread's newest runs that have started are looked at. None begins while its worker is away.
	maxFetched = 20
	// roundPause lets workers that come back together share one look through the threads.
	roundPause = 100 * time.Millisecond
)

type courier struct {
	sync.Mutex
	again map[string]bool // for each thread that is being fetched, whether there has been news since that began
}

// Fetch is for a thread on a worker that has a new checkpoint. It does not wait.
func (c *Clerk) Fetch(thread string) {
	all := &c.courier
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
	c.background.start(func() {
		for again := true; again; {
			if err := c.fetch(thread); err != nil && !errors.Is(err, record.Unavailable) && !errors.Is(err, record.NotFound) {
				c.Logger.Error("a thread's checkpoints could not be fetched from its worker", "thread", thread, "error", err)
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

func (c *Clerk) fetch(id string) error {
	thread, err := c.Thread(id)
	w := thread.Worktree
	if err != nil || w.Source == "" {
		return err
	}
	runs, err := c.latestStarted(id)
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
	_, err = withChore(c, thread.Worker, func(ch *chore) (command.Reply, error) {
		source := sourceOf(thread)
		if err := ch.ship(cargo{Thread: id, IDs: slices.Compact(ids)}, repositoryOf(thread), source, source); err != nil {
			return command.Reply{}, err
		}
		reply, err := c.Submit(thread, command.Command{Intent: command.Fetched{Run: fetched}, Caller: command.Caller{Daemon: true}})
		if errors.Is(err, record.NotFound) { // it was deleted meanwhile
			return ch.do(note{Checkpoints: []kept{{id, source}}})
		}
		return reply, err
	})
	return err
}

// latestStarted looks past any number of prompts that are queued or cancelled.
func (c *Clerk) latestStarted(thread string) (runs []record.Run, _ error) {
	for r := (persistence.Range{Limit: maxFetched, Descending: true}); ; {
		page, err := c.Store.Runs(thread, r)
		runs = append(runs, slices.DeleteFunc(page.Items, func(run record.Run) bool { return run.StartedAt.IsZero() })...)
		if err != nil || page.Next == "" || len(runs) >= maxFetched {
			return runs, err
		}
		r.After, err = persistence.ParseCursor(page.Next)
		if err != nil {
			return nil, err
		}
	}
}

// KeepFetching catches up whenever a worker comes, until the tree stops.
func (c *Clerk) KeepFetching() {
	c.background.start(func() {
		for since := map[string]time.Time{}; ; {
			changed, arrived := c.Workers.Changed(), map[string]bool{}
			for _, w := range c.Workers.List() {
				if w.Status != record.Away && !w.Since.Equal(since[w.Name]) {
					since[w.Name] = w.Since
					arrived[w.Name] = true
				}
			}
			c.fetchFrom(arrived)
			select {
			case <-changed:
				time.Sleep(roundPause)
			case <-c.Stopped:
				return
			}
		}
	})
}

func (c *Clerk) fetchFrom(workers map[string]bool) {
	if len(workers) == 0 {
		return
	}
	isBehind := func(t record.Thread) bool {
		w := t.Worktree
		return w.Source != "" && w.Fetched != t.LastRun.ID && (workers[t.Worker] || workers[w.SourceWorker])
	}
	behind, _ := c.Store.Threads(isBehind, persistence.Range{}) // a store that fails ends the daemon
	for _, t := range behind.Items {
		c.Fetch(t.ID)
	}
}
