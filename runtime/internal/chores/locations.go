package chores

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/fleet"
	"github.com/reeve-runtime/reeve/runtime/internal/worktree"
)

// locations finds threads by where their files are, which never changes. It reads each thread once, when first asked after that was made.
// It keeps only ids, so all that it returns is fresh.
type locations struct {
	mu     sync.Mutex
	read   uint64                  // how far in the list of threads
	owners map[fleet.Site]owner    // by ownerKey, until the worktree is done with
	guests map[fleet.Site][]string // by directory, the threads that have no worktree of their own
}

type owner struct {
	thread string
	source fleet.Site // if the worktree was made from a repository on another machine
}

// ownerKey has only the name of the worktree's folder, which is unique, and the same by whichever links the data directory is named.
func ownerKey(worker, worktree string) fleet.Site {
	return fleet.Site{Worker: worker, Dir: filepath.Base(worktree)}
}

func isDoneWithWorktree(t record.Thread) bool { return t.Worktree.Removed && !isBehind(t) }

// look calls f with the lock, once every thread so far is known.
func (l *locations) look(store *persistence.Store, f func()) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.owners == nil {
		l.owners = map[fleet.Site]owner{}
		l.guests = map[fleet.Site][]string{}
	}
	read, err := store.ThreadsAfter(l.read, l.add)
	l.read = max(l.read, read)
	if err == nil {
		f()
	}
	return err
}

func (l *locations) add(t record.Thread) {
	switch w, dir := t.Worktree, (fleet.Site{Worker: t.Worker, Dir: t.Cwd}); {
	case w.Path == "":
		l.guests[dir] = append(l.guests[dir], t.ID)
	case !isDoneWithWorktree(t):
		l.owners[ownerKey(t.Worker, w.Path)] = owner{t.ID, fleet.Site{Worker: w.SourceWorker, Dir: w.Source}}
	}
}

// forget is for a thread that is deleted, or done with its worktree.
func (l *locations) forget(t record.Thread) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if t.Worktree.Path != "" {
		delete(l.owners, ownerKey(t.Worker, t.Worktree.Path))
		return
	}
	dir := fleet.Site{Worker: t.Worker, Dir: t.Cwd}
	if others := slices.DeleteFunc(slices.Clone(l.guests[dir]), func(id string) bool { return id == t.ID }); len(others) > 0 {
		l.guests[dir] = others
	} else {
		delete(l.guests, dir)
	}
}

// threadsOf leaves out those that have been deleted.
func (r *Runner) threadsOf(ids []string) (threads []record.Thread, _ error) {
	for _, id := range ids {
		t, err := r.Thread(id)
		if errors.Is(err, record.NotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		if isDoneWithWorktree(t) {
			r.locations.forget(t)
		}
		threads = append(threads, t)
	}
	return threads, nil
}

// ownersOf returns the thread that a worktree was made for, if that still has a use for it.
func (r *Runner) ownersOf(worker, worktree string) ([]record.Thread, error) {
	var found owner
	err := r.locations.look(r.Store, func() { found = r.locations.owners[ownerKey(worker, worktree)] })
	if err != nil || found.thread == "" {
		return nil, err
	}
	return r.threadsOf([]string{found.thread})
}

// usersOf returns the other threads that work in one's worktree. It looks at each directory once, however many threads that has.
func (r *Runner) usersOf(t record.Thread) ([]record.Thread, error) {
	var guests map[fleet.Site][]string
	if err := r.locations.look(r.Store, func() { guests = maps.Clone(r.locations.guests) }); err != nil {
		return nil, err
	}
	var ids []string
	for dir, its := range guests {
		if worktree.IsIn(t, dir.Worker, dir.Dir) {
			ids = append(ids, its...)
		}
	}
	users, err := r.threadsOf(ids)
	owners, ownersErr := r.ownersOf(t.Worker, t.Worktree.Path) // one that seems to have no thread may only be named otherwise
	users = slices.DeleteFunc(append(users, owners...), func(user record.Thread) bool { return user.ID == t.ID || !worktree.SharesFiles(user, t) })
	slices.SortFunc(users, func(a, b record.Thread) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return users, errors.Join(err, ownersErr)
}

// ownersAcross returns the threads whose worktree is on another machine than its source, with either on one of some workers.
func (r *Runner) ownersAcross(workers map[string]bool) ([]record.Thread, error) {
	var ids []string
	err := r.locations.look(r.Store, func() {
		for at, o := range r.locations.owners {
			if o.source.Dir != "" && (workers[at.Worker] || workers[o.source.Worker]) {
				ids = append(ids, o.thread)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return r.threadsOf(ids)
}
