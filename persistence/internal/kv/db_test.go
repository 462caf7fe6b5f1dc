package kv

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func nothing(*Tx) error { return nil }

var (
	layout    = Layout{Tables: []string{"first", "second", "third"}, Initialize: nothing, Accept: nothing}
	unchanged = Changes{First: func() error { return nil }, Value: func(_ *Tx, _ int, _, value []byte) []byte { return value }, Last: nothing}
)

// model is a file beside what it ought to hold.
type model struct {
	*DB
	t         *testing.T
	random    *rand.Rand
	tables    [3]map[string]string
	sequences [3]uint64
}

func newModel(t *testing.T, seed uint64) *model {
	m := &model{t: t, random: rand.New(rand.NewPCG(seed, 0)), tables: [3]map[string]string{{}, {}, {}}} //nolint:gosec // it is meant to repeat
	m.DB = must(Open(filepath.Join(t.TempDir(), "store"), layout))
	t.Cleanup(func() { _ = m.Close() })
	return m
}

func (m *model) key() string { return fmt.Sprintf("%03d", m.random.IntN(300)) }

func (m *model) put(key, value string) {
	m.tables[0][key] = value
	must(0, m.Update(func(tx *Tx) error { return tx.Table(0).Put([]byte(key), []byte(value)) }))
}

func (m *model) change(edits int) {
	must(0, m.Update(func(tx *Tx) error {
		for range edits {
			i, key := m.random.IntN(len(m.tables)), m.key()
			switch m.random.IntN(5) {
			case 0:
				m.sequences[i] = tx.Table(i).NextSequence()
			case 1:
				tx.Table(i).Delete([]byte(key))
				delete(m.tables[i], key)
			default:
				m.tables[i][key] = strings.Repeat(m.key(), []int{1, 100, largeValue}[m.random.IntN(3)])
				must(0, tx.Table(i).Put([]byte(key), []byte(m.tables[i][key])))
			}
		}
		return m.compare(tx)
	}))
}

func (m *model) compare(tx *Tx) error {
	for i, want := range m.tables {
		table, middle := tx.Table(i), m.key()
		var got []string
		for key := range table.Before([]byte(middle)) {
			got = append(got, string(key))
		}
		slices.Reverse(got)
		for key, value := range table.From([]byte(middle)) {
			got = append(got, string(key))
			if string(value) != want[string(key)] {
				return fmt.Errorf("a scan of table %d has the wrong value for %s", i, key)
			}
		}
		for key := range table.From(nil) { // a loop that ends early
			if string(key) >= middle {
				break
			}
		}
		if !slices.Equal(got, slices.Sorted(maps.Keys(want))) || string(table.Get([]byte(middle))) != want[middle] || table.Sequence() != m.sequences[i] {
			return fmt.Errorf("table %d differs around %s: it has %v, and the sequence %d", i, middle, got, table.Sequence())
		}
	}
	return nil
}

// killed returns the path of what a kill would leave now. The caller keeps flushes waiting.
func (m *model) killed() string {
	dir := m.t.TempDir()
	must(0, os.CopyFS(dir, os.DirFS(filepath.Dir(m.path))))
	return filepath.Join(dir, "store")
}

func (m *model) kill() string {
	m.writing.Lock()
	defer m.writing.Unlock()
	return m.killed()
}

// expect holds that a file is as the model, before and after it has been recovered.
func (m *model) expect(path string) {
	m.t.Helper()
	err := Inspect(path, layout, m.compare)
	db := must(Open(path, layout))
	rewrite := func(tx *Tx) error {
		tx.Table(0).Delete([]byte("none"))
		return m.compare(tx)
	}
	err = errors.Join(err, db.Update(rewrite), db.Close(), Inspect(path, layout, func(tx *Tx) error { return errors.Join(m.compare(tx), <-tx.Faults()) }))
	if left := must(os.ReadDir(filepath.Dir(path))); err != nil || len(left) != 1 {
		m.t.Fatalf("%v; the folder has %v", err, left)
	}
}

func TestTablesAgreeWithMapsThroughFlushesCompactionsAndKills(t *testing.T) {
	for seed := range uint64(4) {
		m := newModel(t, seed)
		for range 80 {
			switch m.random.IntN(20) {
			case 0:
				must(0, m.Flush())
			case 1:
				must(0, m.Compact(t.Context(), unchanged))
			case 2:
				m.expect(m.kill())
			case 3:
				m.change(1000) // which is more than the log takes
			default:
				m.change(1 + m.random.IntN(20))
			}
			must(0, m.View(m.compare))
		}
	}
}

func TestAViewSeesNothingOfALaterUpdate(t *testing.T) {
	m := newModel(t, 0)
	m.put("key", "first")
	m.put("key", "second")
	must(0, m.View(func(tx *Tx) error {
		m.put("key", "third")
		if got := string(tx.Table(0).Get([]byte("key"))); got != "second" {
			t.Errorf("it sees %s", got)
		}
		return nil
	}))
}

func TestAFailedUpdateIsNeverSeenAndFailsTheRest(t *testing.T) {
	m := newModel(t, 0)
	m.change(10)
	m.change(10)
	err := m.Update(func(tx *Tx) error {
		return errors.Join(tx.Table(0).Put([]byte("key"), []byte("value")), tx.Table(0).Put(make([]byte, 1<<16), []byte("value")))
	})
	if err == nil || !errors.Is(m.Update(nothing), err) {
		t.Errorf("a key that bbolt would refuse gave %v", err)
	}
	must(0, errors.Join(m.View(m.compare), m.Close()))
	m.expect(m.path)
}

// logged returns a model whose log has two updates, the file that a kill would leave, and where in that the log begins and each of them ends.
func logged(t *testing.T) (m *model, file []byte, bounds [3]int) {
	for bounds[0] == bounds[1] || bounds[1] >= bounds[2] { // or the test was held up until a flush
		m = newModel(t, 0)
		for i, value := range []string{"flushed", "earlier", "latest"} {
			m.put(fmt.Sprint(i), value)
			m.writing.Lock()
			bounds[i] = int(m.wal.start) + m.wal.used
			file = must(os.ReadFile(m.path))
			m.writing.Unlock()
		}
	}
	return m, file, bounds
}

func fileOf(t *testing.T, contents []byte) string {
	path := filepath.Join(t.TempDir(), "store")
	must(0, os.WriteFile(path, contents, 0o600))
	return path
}

func TestTheLogStaysWithinItsOwnValueAtAnyPageSize(t *testing.T) {
	for _, pageSize := range []int{1 << 10, 4 << 10, 16 << 10, 64 << 10} {
		m := newModel(t, 0)
		path := filepath.Join(t.TempDir(), "store")
		must(0, errors.Join(m.Close(), must(bolt.Open(path, 0o600, &bolt.Options{PageSize: pageSize})).Close()))
		m.DB = must(Open(path, layout))
		m.put("0", "flushed")
		start := m.wal.start
		for range 3 {
			m.change(300)
			must(0, m.Flush())
		}
		log := bytes.Repeat([]byte("log!"), walSize/4)
		must(m.wal.handle.WriteAt(log, start))
		must(0, m.Update(func(tx *Tx) error {
			if m.wal.start != start || !bytes.Contains(tx.base.Bucket(walBucket).Get(largeValueKey), log) {
				t.Errorf("with pages of %d bytes, bbolt has other bytes there", pageSize)
			}
			return errors.Join(m.compare(tx), <-tx.Faults())
		}))
	}
}

func TestAnUpdateThatAKillHasCutIsDropped(t *testing.T) {
	m, file, bounds := logged(t)
	delete(m.tables[0], "2")
	for cut := bounds[2] - 1; cut >= bounds[1]; cut-- {
		file[cut] ^= 0x40
		m.expect(fileOf(t, file))
	}
}

func TestDamageInTheMiddleOfTheLogIsRefused(t *testing.T) {
	_, file, bounds := logged(t)
	for at := bounds[0]; at < bounds[1]; at++ {
		file[at] ^= 0x40
		if _, err := Open(fileOf(t, file), layout); !errors.Is(err, ErrDamaged) {
			t.Fatalf("damage at byte %d gave %v", at-bounds[0], err)
		}
		file[at] ^= 0x40
	}
}

// between calls a function between the slices of a copy.
type between struct {
	context.Context //nolint:containedctx // it is one
	slices          func()
}

func (b between) Err() error {
	b.slices()
	return nil
}

func TestACopyHasWhatIsWrittenMeanwhileAndSurvivesAKillAtAnyPoint(t *testing.T) {
	m := newModel(t, 0)
	m.change(1000)
	steps := 0
	busy := between{t.Context(), func() {
		steps++
		m.change(30)
		if steps%2 == 0 {
			must(0, m.Flush())
		}
		if steps%3 == 0 {
			m.expect(m.kill())
		}
	}}
	backup := must(m.Backup(busy, unchanged))
	defer backup.Close()
	m.expect(fileOf(t, must(io.ReadAll(backup))))

	changes := unchanged
	changes.Last = func(*Tx) error {
		m.expect(m.killed())
		return nil
	}
	must(0, m.Compact(busy, changes))
	m.expect(m.kill())
	m.change(30)
	m.expect(m.kill())
	if steps < 4*len(m.tables) {
		t.Errorf("two copies took only %d slices", steps)
	}
}

func TestACompactionKeepsTheLockAndALinkToTheFile(t *testing.T) {
	m := newModel(t, 0)
	m.change(20)
	must(0, m.Close())
	link := filepath.Join(t.TempDir(), "link")
	must(0, os.Symlink(m.path, link))
	m.DB = must(Open(link, layout))
	rival := make(chan error)
	go func() {
		_, err := Open(link, layout)
		rival <- err
	}()
	for done := false; !done; {
		must(0, m.Compact(t.Context(), unchanged))
		select {
		case err := <-rival:
			done = true
			if !errors.Is(err, ErrLocked) {
				t.Fatalf("a second Open gave %v", err)
			}
		default:
		}
	}
	must(os.Readlink(link))
}

func TestACompactionLeavesAnotherNameForTheOldFileWhole(t *testing.T) {
	m := newModel(t, 0)
	m.put("0", strings.Repeat("x", 10<<20))
	other := filepath.Join(t.TempDir(), "store")
	must(0, os.Link(m.path, other))
	must(0, m.Compact(t.Context(), unchanged))
	m.expect(other)
}

func TestASmallUpdateDoesNotRewriteItsLargeNeighbour(t *testing.T) {
	m := newModel(t, 0)
	m.put("0", strings.Repeat("x", 16<<20))
	allocated := func() int64 {
		stats := m.state.Load().file.Stats()
		return stats.TxStats.GetPageAlloc()
	}
	before := allocated()
	for i := range 20 {
		m.put(fmt.Sprint("0", i), "y")
		must(0, m.Flush())
	}
	if written := allocated() - before; written > 2<<20 {
		t.Errorf("they wrote %d bytes", written)
	}
}

func TestACompactionThatCannotBePutInPlaceChangesNothing(t *testing.T) {
	m := newModel(t, 0)
	m.change(20)
	changes := unchanged
	changes.Last = func(*Tx) error { return os.Remove(m.path + compactedSuffix) }
	if m.Compact(t.Context(), changes) == nil {
		t.Fatal("it was compacted")
	}
	m.change(20)
	m.expect(m.kill())
}

func TestACloseEndsACopyAndWaitsForIt(t *testing.T) {
	for _, makeCopy := range []func(context.Context, *DB) error{
		func(ctx context.Context, db *DB) error { return db.Compact(ctx, unchanged) },
		func(ctx context.Context, db *DB) error {
			_, err := db.Backup(ctx, unchanged)
			return err
		},
	} {
		m := newModel(t, 0)
		m.change(20)
		left := make(chan []os.DirEntry)
		steps := 0
		closing := between{t.Context(), func() {
			steps++
			if steps > 1 {
				return
			}
			go func() {
				must(0, m.Close())
				left <- must(os.ReadDir(filepath.Dir(m.path)))
			}()
			for at := m.state.Load(); at.failure == nil; at = m.state.Load() {
				<-at.replaced
			}
		}}
		err := makeCopy(closing, m.DB)
		if files := <-left; !errors.Is(err, ErrClosed) || steps != 1 || len(files) != 1 {
			t.Errorf("the copy gave %v after %d slices, and Close left %v", err, steps, files)
		}
		m.expect(m.path)
	}
}

func TestACompactionAfterCloseSparesThatOfTheNextOwner(t *testing.T) {
	m := newModel(t, 0)
	m.change(20)
	closed := m.DB
	must(0, closed.Close())
	m.DB = must(Open(m.path, layout))
	late := between{t.Context(), func() {
		if err := closed.Compact(t.Context(), unchanged); !errors.Is(err, ErrClosed) {
			t.Errorf("the late one gave %v", err)
		}
	}}
	if err := m.Compact(late, unchanged); err != nil {
		t.Error(err)
	}
	m.expect(m.kill())
}

func TestACopyEndsHoweverMuchIsWrittenAheadOfIt(t *testing.T) {
	const maxSteps = 20
	m := newModel(t, 0)
	steps := 0
	addMore := func() {
		for i := range 3 {
			m.put(fmt.Sprintf("%03d%d", steps, i), strings.Repeat("x", sliceBytes/2))
		}
	}
	addMore()
	flooded := between{t.Context(), func() {
		steps++
		if steps < maxSteps {
			addMore()
			must(0, m.Flush())
		}
	}}
	must(0, m.Compact(flooded, unchanged))
	if steps >= maxSteps {
		t.Error("it ended only once the writing had")
	}
	m.expect(m.kill())
}

func TestOpenRemovesTheSecondNameThatAKilledCreationLeft(t *testing.T) {
	m := newModel(t, 0)
	must(0, m.Close())
	must(0, os.Link(m.path, m.path+".RANDOM.new"))
	m.expect(m.path)
}
