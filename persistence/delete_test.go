package persistence

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence/internal/kv"
)

func removeThreadA(s *Store) {
	const id = "thr_a"
	must(0, commit(s, journal.Commit{At: epoch, Family: id, Change: record.Change{Deleted: []string{id}}}))
}

// speak stores a thread that has some words in every place where text is kept.
func speak(s *Store, name, words string) {
	id := "thr_" + name
	c := journal.Commit{
		At:       epoch,
		Change:   record.Change{Text: []record.Text{{Item: "itm_" + name, Text: words}}},
		Receipt:  &command.Receipt{Idempotency: command.Idempotency{Key: name, Fingerprint: words}, Reply: command.Reply{ID: "run_" + name}},
		Attached: []journal.Attached{{Thread: id, Run: "run_" + name, Contents: [][]byte{[]byte(words)}}},
		Notes:    []journal.Notes{{Thread: id, Session: "ses_" + name, Progress: &journal.Progress{Prefaced: words}}},
	}
	must(0, commit(s, c,
		record.Thread{Header: record.Header{ID: id}, Title: words},
		record.Session{Header: in(id, "ses_"+name)},
		record.Run{Header: in(id, "run_"+name), Prompt: strings.Repeat(words, 5000)},
		record.Request{Header: record.Header{ID: "req_" + name, Thread: id, Status: record.Pending}, Ask: record.Ask{Command: words}},
		record.Item{Header: in(id, "itm_"+name)},
		record.Task{Header: in(id, "tsk_"+name), Key: words},
	))
}

func TestADeletedThreadIsGoneAtOnceAndPurgedLater(t *testing.T) {
	s, _ := open(t)
	speak(s, "a", "words")
	speak(s, "ab", "words")
	removeThreadA(s)
	for range 2 {
		if _, err := s.Get("itm_a"); !errors.Is(err, record.NotFound) || must(s.Receipt("a")) != nil || len(must(s.Runs("thr_a", Range{})).Items) > 0 {
			t.Errorf("its item gives %v, or its key or its run is still there", err)
		}
		if ids, pending := must(s.IDs("itm_a", 10)), must(s.Requests("", record.Pending, Range{})).Items; len(ids) != 1 || len(pending) != 1 ||
			len(must(s.Requests("", "", Range{})).Items) != 1 || len(must(s.Unarchived(nil, Range{})).Items) != 1 {
			t.Errorf("the items are %v, and the requests %v", ids, pending)
		}
		if its, others := must(s.TaskWithKey("thr_a", "words")), must(s.TaskWithKey("thr_ab", "words")); its != "" || others != "tsk_ab" {
			t.Errorf("a key finds %q in it, and %q in the other", its, others)
		}
		if changes, _, err := s.Changes("thr_a", Cursor{}); err != nil || len(changes) != 1 || changes[0].Change.Deleted == nil {
			t.Errorf("the log still has %+v, %v", changes, err)
		}
		if item := must(s.Get("itm_ab")).(record.Item); item.Text != "words" || must(s.Receipt("ab")) == nil {
			t.Errorf("the other thread's item is %+v, or its key is gone", item)
		}
		must(0, s.Purge(t.Context()))
	}
	left := must(read(s, func(b buckets) (counts []int, _ error) {
		for _, bucket := range []*kv.Table{b.records(), b.ids(), b.order(), b.live(), b.current(), b.texts(), b.notes(), b.taskKeys(), b.deleted()} {
			counts = append(counts, len(keysUnder(bucket, nil)))
		}
		return counts, nil
	}))
	if want := []int{6, 6, 2, 3, 2, 3, 1, 1, 0}; !slices.Equal(left, want) {
		t.Errorf("the buckets have %v keys, want %v", left, want)
	}
}

func TestAPurgeGoesInSlicesAndOnAfterARestart(t *testing.T) {
	s, path := open(t)
	fill(t, s, "thr_kept")
	for i := range 3 * purgeEntries {
		s.Commit(&journal.Commit{Family: "thr_a", Change: record.Change{State: record.State{
			Threads: []record.Thread{thread("thr_a")}, Runs: []record.Run{{Header: in("thr_a", fmt.Sprint("run_", i))}},
		}}}, func(error) {})
	}
	removeThreadA(s)
	stored := func() int {
		return must(read(s, func(b buckets) (int, error) { return len(keysUnder(b.ids(), nil)), nil }))
	}
	before := stored()
	ended, end := context.WithCancel(t.Context())
	end()
	if err := s.Purge(ended); !errors.Is(err, context.Canceled) || stored() != before-purgeEntries {
		t.Errorf("one slice took it from %d records to %d: %v", before, stored(), err)
	}
	must(0, s.Close())
	if records := must(Check(path)); records != 201 {
		t.Errorf("half purged, it has %d records", records)
	}
	s = must(Open(path, time.Hour))
	defer s.Close()
	if must(0, s.Purge(t.Context())); stored() != 201 {
		t.Errorf("%d records are left", stored())
	}
}

func TestADeletedThreadsSpaceIsUsedAgain(t *testing.T) {
	s, _ := open(t)
	var sizes []int64
	for i := range 20 {
		id := fmt.Sprint("thr_", i)
		fill(t, s, id)
		must(0, commit(s, journal.Commit{At: epoch, Family: id, Change: record.Change{Deleted: []string{id}}}))
		must(0, commit(s, journal.Commit{At: epoch.Add(time.Duration(i+2) * time.Hour)}, thread("thr_pruning")))
		must(0, errors.Join(s.Purge(t.Context()), s.db.Flush()))
		sizes = append(sizes, s.Space().Size)
	}
	if sizes[19] > 3*sizes[0] {
		t.Errorf("the store grew: %v", sizes)
	}
}

func onDisk(dir string) (all []byte) {
	for _, file := range must(os.ReadDir(dir)) {
		all = append(all, must(os.ReadFile(filepath.Join(dir, file.Name())))...)
	}
	return all
}

func TestDeletedTextLeavesBackupsAndThenTheDisk(t *testing.T) {
	s, path := open(t)
	speak(s, "kept", "public")
	_, at, _ := s.Snapshot("")
	speak(s, "a", "secret")
	removeThreadA(s)
	if backup := backUp(s); bytes.Contains(backup, []byte("secret")) || !bytes.Contains(backup, []byte("public")) {
		t.Error("the backup has the wrong text")
	}
	if !bytes.Contains(onDisk(filepath.Dir(path)), []byte("secret")) || s.Space().Deletions != 1 {
		t.Fatalf("there is nothing to compact: %+v", s.Space())
	}
	must(0, s.Compact(t.Context()))
	if bytes.Contains(onDisk(filepath.Dir(path)), []byte("secret")) || s.Space().Deletions != 0 {
		t.Errorf("the text is still on the disk: %+v", s.Space())
	}
	if changes, _, err := s.Changes("", at); err != nil || len(changes) != 1 || changes[0].Change.Deleted == nil {
		t.Errorf("a client that was following gets %+v, %v", changes, err)
	}
}

func TestADeletionDuringACompactionCallsForAnother(t *testing.T) {
	s, _ := open(t)
	speak(s, "a", "secret")
	changes := s.withoutDeleted(t.Context(), func(buckets) error { return nil })
	first := changes.First
	changes.First = func() error {
		defer removeThreadA(s)
		return first()
	}
	if must(0, s.db.Compact(t.Context(), changes)); s.Space().Deletions != 1 {
		t.Errorf("the store has %+v", s.Space())
	}
}

func TestAKeyThatIsUsedAgainOutlastsItsFirstUse(t *testing.T) {
	s, _ := open(t)
	speak(s, "a", "words")
	removeThreadA(s)
	again := &command.Receipt{Idempotency: command.Idempotency{Key: "a"}, Reply: command.Reply{ID: "thr_b"}}
	must(0, commit(s, journal.Commit{At: epoch.Add(2 * time.Hour), Receipt: again}, thread("thr_b")))
	if got := must(s.Receipt("a")); got == nil || got.ID != "thr_b" {
		t.Errorf("the key gives %+v", got)
	}
}

func TestADeletionLeavesNothingOfItsDamagedRows(t *testing.T) {
	s, _ := open(t)
	speak(s, "a", "secret")
	keys := must(read(s, func(b buckets) ([][]byte, error) { return keysUnder(b.records(), nil), nil }))
	removeThreadA(s)
	must(0, s.update(func(b buckets) (err error) {
		for _, key := range keys {
			err = errors.Join(err, b.records().Put(key, []byte("garbage")))
		}
		return err
	}))
	backup := backUp(s)
	if _, err := Check(fileOf(t, backup)); err != nil || bytes.Contains(backup, []byte("secret")) {
		t.Errorf("the backup has the text, or fails its check: %v", err)
	}
}
