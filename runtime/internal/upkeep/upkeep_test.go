package upkeep

import (
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
)

var began = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

type fixture struct {
	*Keeper
	t           *testing.T
	free        int64
	compactions int
}

func newFixture(t *testing.T) *fixture {
	store, err := persistence.Open(filepath.Join(t.TempDir(), "reeve.db"), time.Hour)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	f := &fixture{t: t, free: 1 << 40}
	f.Keeper = New(Config{
		Store: store, Logger: slog.New(slog.DiscardHandler),
		Disk: func() (size, free int64, _ error) { return 1 << 40, f.free, nil },
		Compacted: func(err error) {
			if err == nil {
				f.compactions++
			}
		},
	})
	return f
}

func (f *fixture) commit(family string, change record.Change) {
	done := make(chan error)
	f.config.Store.Commit(&journal.Commit{Family: family, At: began, Change: change}, func(err error) { done <- err })
	if err := <-done; err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) add(thread record.Thread, text int) {
	item := record.Item{Header: record.Header{ID: "itm_" + thread.ID, Thread: thread.ID}}
	f.commit(thread.FamilyID(), record.Change{
		State: record.State{Threads: []record.Thread{thread}, Items: []record.Item{item}},
		Text:  []record.Text{{Item: item.ID, Text: strings.Repeat("x", text)}},
	})
}

func (f *fixture) addAndDelete(id string, text int) {
	f.add(record.Thread{Header: record.Header{ID: id}}, text)
	f.commit(id, record.Change{Deleted: []string{id}})
}

func (f *fixture) expectAfter(elapsed time.Duration, compactions int) {
	f.t.Helper()
	if err := f.doWhatIsDue(f.t.Context(), began.Add(elapsed)); f.compactions != compactions {
		f.t.Fatalf("after %s there have been %d compactions: %v", elapsed, f.compactions, err)
	}
}

func TestADeletionBringsACompactionAndALargeStoreWaitsForTheNext(t *testing.T) {
	f := newFixture(t)
	f.add(record.Thread{Header: record.Header{ID: "thr_kept"}}, 10<<20)
	f.expectAfter(0, 0)
	f.addAndDelete("thr_a", 1)
	f.expectAfter(0, 1)
	f.addAndDelete("thr_b", 1)
	f.expectAfter(50*time.Second, 1)
	f.expectAfter(70*time.Second, 2)
	f.expectAfter(time.Hour, 2)
}

func TestFreePagesBringACompaction(t *testing.T) {
	f := newFixture(t)
	huge := record.Thread{Header: record.Header{ID: "thr_a"}, Title: strings.Repeat("x", minFree)}
	for _, thread := range []record.Thread{huge, {Header: huge.Header}} {
		f.add(thread, 5<<20) // which is too much to wait for a flush
	}
	f.expectAfter(0, 1)
}

func TestNoCompactionFillsTheDisk(t *testing.T) {
	f := newFixture(t)
	f.addAndDelete("thr_a", 1)
	f.free = sparedBytes
	f.expectAfter(0, 0)
	if _, err := f.Collect(t.Context()); !errors.Is(err, record.Unavailable) || !strings.Contains(f.Storage().CompactionError, "of free disk") {
		t.Errorf("got %v, and %+v", err, f.Storage())
	}
	f.free = 1 << 40
	if _, err := f.Collect(t.Context()); err != nil || f.Storage().CompactionError != "" || f.Storage().Deletions != 0 {
		t.Errorf("got %v, and %+v", err, f.Storage())
	}
}

func TestACompactionNeedsNoRoomForWhatHasBeenDeleted(t *testing.T) {
	f := newFixture(t)
	f.free = sparedBytes + 1<<20
	f.addAndDelete("thr_a", 5<<20)
	f.expectAfter(0, 1)
	f.addAndDelete("thr_b", 5<<20)
	if _, err := f.Collect(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestOnlyTopLevelThreadsThatHaveLongBeenArchivedExpire(t *testing.T) {
	f := newFixture(t)
	var offered, want []string
	f.config.Delete = func(thread record.Thread, _ time.Time) error {
		if offered = append(offered, thread.ID); len(offered) == 1 {
			return errors.New("its worker is away")
		}
		return nil
	}
	for i := range expiryPage + 1 {
		want = append(want, fmt.Sprint("thr_", i))
		f.add(record.Thread{Header: record.Header{ID: want[i]}, Archived: true, ArchivedAt: began}, 1)
	}
	f.add(record.Thread{Header: record.Header{ID: "thr_open"}}, 1)
	f.add(record.Thread{Header: record.Header{ID: "thr_child"}, Parent: "thr_open", Family: "thr_open", Archived: true, ArchivedAt: began}, 1)
	f.add(record.Thread{Header: record.Header{ID: "thr_recent"}, Archived: true, ArchivedAt: began.Add(time.Second)}, 1)
	f.expectAfter(1000*time.Hour, 0)
	if len(offered) > 0 {
		t.Fatalf("with no retention, it tried to delete %v", offered)
	}
	f.config.Retention = time.Hour
	if deleted, err := f.expireAll(t.Context(), began.Add(time.Hour)); err != nil || deleted != expiryPage || !slices.Equal(offered, want) {
		t.Errorf("it deleted %d of %v: %v", deleted, offered, err)
	}
}

func TestADiskIsLowUnderATenthUnlessGigabytesAreLeft(t *testing.T) {
	const gib = 1 << 30
	f := newFixture(t)
	for _, disk := range []struct {
		size, free int64
		isLow      bool
	}{
		{0, 0, false}, // of which no size could be told
		{10 * gib, gib, false},
		{10 * gib, gib - 1, true},
		{1000 * gib, 5 * gib, false},
		{1000 * gib, 5*gib - 1, true},
	} {
		f.config.Disk = func() (size, free int64, _ error) { return disk.size, disk.free, nil }
		if got := f.Storage().DiskLow; got != disk.isLow {
			t.Errorf("%+v: got %t", disk, got)
		}
	}
}
