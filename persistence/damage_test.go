package persistence

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
)

func TestAChangedByteIsNoticed(t *testing.T) {
	s, path := open(t)
	save(t, s, record.Thread{Header: record.Header{ID: "thr_a"}, Title: "the-true-title"})
	_ = s.Close()
	if err := os.WriteFile(path, bytes.ReplaceAll(must(os.ReadFile(path)), []byte("true"), []byte("fake")), 0o600); err != nil { //nolint:gosec // the test's own file
		t.Fatal(err)
	}
	s = must(Open(path, time.Hour))
	defer s.Close()
	if r, err := s.Get("thr_a"); !errors.Is(err, ErrDamaged) {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestOpenRefusesWhatItCannotUseAndLeavesItAlone(t *testing.T) {
	s, good := open(t)
	if _, err := Open(good, time.Hour); !errors.Is(err, ErrLocked) {
		t.Errorf("a second Open gave %v", err)
	}
	if err := s.update(func(b buckets) error { return putJSON(b.meta(), versionKey, 99) }); err != nil {
		t.Fatal(err)
	}
	must(0, s.Close())
	newer := must(os.ReadFile(good))
	for want, contents := range map[string][]byte{
		"the file is empty": {},
		"damaged":           bytes.Repeat([]byte("garbage!"), 4096),
		"has format 99":     newer,
	} {
		path := filepath.Join(t.TempDir(), "reeve.db")
		if err := os.WriteFile(path, contents, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(path, time.Hour); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if !bytes.Equal(must(os.ReadFile(path)), contents) {
			t.Errorf("%s: the file was changed", want)
		}
	}
}

func fileOf(t *testing.T, contents []byte) string {
	path := filepath.Join(t.TempDir(), "reeve.db")
	if err := os.WriteFile(path, contents, 0o600); err != nil { //nolint:gosec // the path is the test's own
		t.Fatal(err)
	}
	return path
}

func backUp(s *Store) []byte {
	backup, _, err := s.Backup(context.Background())
	defer must(backup, err).Close()
	return must(io.ReadAll(backup))
}

func fill(t *testing.T, s *Store, id string) {
	records := []record.Record{thread(id)}
	for i := range 200 {
		run := record.Run{Header: in(id, fmt.Sprintf("run_%s%d", id, i)), Prompt: strings.Repeat("p", 1000)}
		run.ClosedAt = epoch
		records = append(records, run)
	}
	save(t, s, records...)
}

func TestAFileThatIsCutOrOverwrittenAnywhereIsRefusedOrFailsItsCheck(t *testing.T) {
	s, _ := open(t)
	fill(t, s, "thr_a")
	whole := backUp(s)
	if records, err := Check(fileOf(t, whole)); records != 201 || err != nil {
		t.Fatalf("the whole file has %d records: %v", records, err)
	}
	page := os.Getpagesize()
	for _, size := range []int{1, 100, page, 2 * page, 3 * page, len(whole) / 2, len(whole) - page, len(whole) - 1} {
		path := fileOf(t, whole[:size])
		_, opening := Open(path, time.Hour)
		_, checking := Check(path)
		if !errors.Is(opening, ErrDamaged) || !errors.Is(checking, ErrDamaged) || !bytes.Equal(must(os.ReadFile(path)), whole[:size]) {
			t.Errorf("cut to %d bytes: %v; %v", size, opening, checking)
		}
	}
	noticed := 0
	for at := 2 * page; at < len(whole); at += page {
		damaged := bytes.Clone(whole)
		copy(damaged[at:at+page], bytes.Repeat([]byte{0xa5}, page))
		// A page that is free holds nothing.
		if records, err := Check(fileOf(t, damaged)); errors.Is(err, ErrDamaged) {
			noticed++
		} else if records != 201 || err != nil {
			t.Errorf("overwritten at %d: %d records, %v", at, records, err)
		}
	}
	if pages := len(whole) / page; noticed < pages-10 {
		t.Errorf("damage was noticed in %d of %d pages", noticed, pages)
	}
}

func TestCheckNamesWhatBreaksTheRules(t *testing.T) {
	over := record.Run{Header: record.Header{ID: "run_a", Thread: "thr_a", ClosedAt: epoch}}
	for want, records := range map[string][]record.Record{
		"req_a has outlived run_a":              {over, record.Request{Header: in("thr_a", "req_a"), Owner: over.ID}},
		"sub_a has outlived run_a":              {over, record.Subagent{Header: in("thr_a", "sub_a"), Owner: over.ID, Actions: []record.Action{record.ActionStop}}},
		"tsk_a names thr_b, which is not there": {record.Task{Header: in("thr_a", "tsk_a"), ChildThread: "thr_b"}},
		"itm_a has 0 of its 5 bytes":            {record.Item{Header: record.Header{ID: "itm_a", Thread: "thr_a", ClosedAt: epoch}, Size: 5}},
	} {
		s, _ := open(t)
		save(t, s, append([]record.Record{thread("thr_a")}, records...)...)
		if _, err := Check(fileOf(t, backUp(s))); !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestABackupThatIsNotReadHoldsUpNoCommit(t *testing.T) {
	s, _ := open(t)
	fill(t, s, "thr_a")
	backup, size, err := s.Backup(context.Background())
	defer must(backup, err).Close()
	fill(t, s, "thr_b")
	must(0, s.Compact(t.Context())) // which would wait for an open transaction
	contents := must(io.ReadAll(backup))
	if int64(len(contents)) != size || must(Check(fileOf(t, contents))) != 201 {
		t.Errorf("the copy has %d of %d bytes", len(contents), size)
	}
}

func TestADamagedChangeCostsClientsOnlyASnapshot(t *testing.T) {
	for _, damaged := range []string{"thr_0", "thr_1", "thr_2"} {
		s, _ := open(t)
		for i := range 3 {
			save(t, s, thread(fmt.Sprint("thr_", i)))
		}
		must(0, s.update(func(b buckets) error {
			keys := keysUnder(b.log(), nil)
			return b.log().Put(keys[slices.IndexFunc(keys, func(key []byte) bool { return familyIn(key) == damaged })], []byte("garbage"))
		}))
		feed := NewFeed(s, "", Cursor{}.String())
		if events := must(feed.Next()); events[0].Type != record.EventSnapshot || len(events[0].Change.Threads) != 3 {
			t.Errorf("with the change of %s damaged, a client got %+v", damaged, events)
		}
		must(0, commit(s, journal.Commit{At: epoch.Add(time.Minute)}, thread("thr_next")))
		if events := must(feed.Next()); len(events) != 1 || events[0].Change.Threads[0].ID != "thr_next" {
			t.Errorf("with the change of %s damaged, it then got %+v", damaged, events)
		}
		must(0, commit(s, journal.Commit{At: epoch.Add(3 * time.Hour)}, thread("thr_late")))
		if records := must(Check(fileOf(t, backUp(s)))); records != 5 {
			t.Errorf("once the damage has expired there are %d records", records)
		}
	}
}
