package clerk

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
)

func newClerk(t *testing.T) *Clerk {
	store, err := persistence.Open(filepath.Join(t.TempDir(), "reeve.db"), time.Hour)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	return &Clerk{Store: store}
}

func (c *Clerk) save(t *testing.T, records ...record.Record) {
	commit := journal.Commit{Family: records[0].Head().ThreadID()}
	for _, r := range records {
		commit.Add(r)
	}
	done := make(chan error)
	c.Store.Commit(&commit, func(err error) { done <- err })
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
	c, data := newClerk(t), t.TempDir()
	path, link := filepath.Join(data, "tree"), filepath.Join(t.TempDir(), "link")
	if err := os.Mkdir(path, 0o700); err != nil {
		t.Fatal(err)
	}
	owner := threadOwning("thr_owner", "", path)
	c.save(t, owner, threadAt("thr_beside", "", data), threadAt("thr_afar", "w", path), threadAt("thr_linked", "", filepath.Join(link, "tree")))
	expecting(t)(c.usersOf(owner))

	c.save(t, threadAt("thr_later", "", path))
	if err := os.Symlink(data, link); err != nil {
		t.Skip(err)
	}
	expecting(t, "thr_later", "thr_linked")(c.usersOf(owner))
	expecting(t, "thr_later", "thr_linked", "thr_owner")(c.usersOf(threadOwning("", "", filepath.Join(link, "tree"))))
}

func TestLocationsHoldNothingOfThreadsThatAreGoneOrDone(t *testing.T) {
	c := newClerk(t)
	guest, remote := threadAt("thr_guest", "w", "/data/tree"), threadOwning("thr_remote", "w", "/data/tree")
	remote.Worktree.Source = "/project"
	remote.Worktree.Removed = true
	remote.LastRun.ID = "run_a"
	c.save(t, guest, remote)
	expecting(t)(c.ownersAcross(map[string]bool{"other": true}))
	expecting(t, "thr_remote")(c.ownersAcross(map[string]bool{"w": true})) // its last checkpoint is still to be fetched

	remote.Worktree.Fetched = "run_a"
	c.save(t, remote)
	expecting(t, "thr_remote")(c.ownersOf("w", "/data/tree"))
	c.locations.forget(guest)
	if l := &c.locations; len(l.owners)+len(l.guests) > 0 {
		t.Errorf("it has %v and %v", l.owners, l.guests)
	}
}

// Allocations stand for cost here, since each record that is read makes some.
func TestLookingAtAWorktreeCostsTheSameAmongMoreThreads(t *testing.T) {
	cost := func(threads int) float64 {
		c, owner := newClerk(t), threadOwning("thr_owner", "w", "/data/owned")
		all := []record.Record{owner}
		for i := range threads {
			n := strconv.Itoa(i)
			all = append(all, threadAt("thr_shared"+n, "w", "/project"), threadOwning("thr_isolated"+n, "w", "/data/"+n))
		}
		c.save(t, all...)
		return testing.AllocsPerRun(3, func() {
			expecting(t)(c.usersOf(owner))
			if _, err := c.idleThread(owner.ID); err != nil {
				t.Error(err)
			}
		})
	}
	if few, many := cost(20), cost(400); many > 2*few {
		t.Errorf("it takes %v allocations, and among twenty times the threads %v", few, many)
	}
}

func TestAKeyIsFoundBehindPagesOfNewerTasks(t *testing.T) {
	c, all := newClerk(t), []record.Record{threadAt("thr_a", "", "/project")}
	for i := range 2*searchPage + 1 {
		all = append(all, record.Task{Header: record.Header{ID: "tsk_" + strconv.Itoa(i), Thread: "thr_a"}, Key: strconv.Itoa(i)})
	}
	c.save(t, all...)
	for key, want := range map[string]string{"0": "tsk_0", "60": "tsk_60", "none": ""} {
		if got, err := c.taskWithKey("thr_a", key); got != want || err != nil {
			t.Errorf("the key %s gave %q (%v)", key, got, err)
		}
	}
}
