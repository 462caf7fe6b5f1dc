package chores

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/desk"
	"github.com/reeve-runtime/reeve/runtime/internal/fleet"
)

func newRunner(t *testing.T) *Runner {
	store, err := persistence.Open(filepath.Join(t.TempDir(), "reeve.db"), time.Hour)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	return &Runner{Desk: &desk.Desk{Store: store}, Fleet: &fleet.Fleet{}}
}

func (r *Runner) save(t *testing.T, records ...record.Record) {
	commit := journal.Commit{Family: records[0].Head().ThreadID()}
	for _, r := range records {
		commit.Add(r)
	}
	done := make(chan error)
	r.Store.Commit(&commit, func(err error) { done <- err })
	if err := <-done; err != nil {
		t.Fatal(err)
	}
}

func threadAt(id, worker, dir string) record.Thread {
	return record.Thread{Header: record.Header{ID: id, Status: record.Idle}, Worker: worker, Cwd: dir}
}

func threadOwning(id, worker, dir string) record.Thread {
	t := threadAt(id, worker, dir)
	t.Worktree.Path = dir
	return t
}

func expecting(t *testing.T, want ...string) func([]record.Thread, error) {
	return func(threads []record.Thread, err error) {
		t.Helper()
		var got []string
		for _, thread := range threads {
			got = append(got, thread.ID)
		}
		if slices.Sort(got); err != nil || !slices.Equal(got, want) {
			t.Errorf("got %v (%v), want %v", got, err, want)
		}
	}
}

func TestAWorktreesUsersAreFoundWheneverTheyCameAndByAnyLink(t *testing.T) {
	r, data := newRunner(t), t.TempDir()
	path, link := filepath.Join(data, "tree"), filepath.Join(t.TempDir(), "link")
	if err := os.Mkdir(path, 0o700); err != nil {
		t.Fatal(err)
	}
	owner := threadOwning("thr_owner", "", path)
	r.save(t, owner, threadAt("thr_beside", "", data), threadAt("thr_afar", "w", path), threadAt("thr_linked", "", filepath.Join(link, "tree")))
	expecting(t)(r.usersOf(owner))

	r.save(t, threadAt("thr_later", "", path))
	if err := os.Symlink(data, link); err != nil {
		t.Skip(err)
	}
	expecting(t, "thr_later", "thr_linked")(r.usersOf(owner))
	expecting(t, "thr_later", "thr_linked", "thr_owner")(r.usersOf(threadOwning("", "", filepath.Join(link, "tree"))))
}

func TestLocationsHoldNothingOfThreadsThatAreGoneOrDone(t *testing.T) {
	r := newRunner(t)
	guest, remote := threadAt("thr_guest", "w", "/data/tree"), threadOwning("thr_remote", "w", "/data/tree")
	remote.Worktree.Source = "/project"
	remote.Worktree.Removed = true
	remote.LastRun.ID = "run_a"
	r.save(t, guest, remote)
	expecting(t)(r.ownersAcross(map[string]bool{"other": true}))
	expecting(t, "thr_remote")(r.ownersAcross(map[string]bool{"w": true})) // its last checkpoint is still to be fetched

	remote.Worktree.Fetched = "run_a"
	r.save(t, remote)
	expecting(t, "thr_remote")(r.ownersOf("w", "/data/tree"))
	r.locations.forget(guest)
	if l := &r.locations; len(l.owners)+len(l.guests) > 0 {
		t.Errorf("it has %v and %v", l.owners, l.guests)
	}
}

// Allocations stand for cost here, since each record that is read makes some.
func TestLookingAtAWorktreeCostsTheSameAmongMoreThreads(t *testing.T) {
	cost := func(threads int) float64 {
		r, owner := newRunner(t), threadOwning("thr_owner", "w", "/data/owned")
		all := []record.Record{owner}
		for i := range threads {
			n := strconv.Itoa(i)
			all = append(all, threadAt("thr_shared"+n, "w", "/project"), threadOwning("thr_isolated"+n, "w", "/data/"+n))
		}
		r.save(t, all...)
		return testing.AllocsPerRun(3, func() {
			expecting(t)(r.usersOf(owner))
			if _, err := r.idleThread(owner.ID); err != nil {
				t.Error(err)
			}
		})
	}
	if few, many := cost(20), cost(400); many > 2*few {
		t.Errorf("it takes %v allocations, and among twenty times the threads %v", few, many)
	}
}
