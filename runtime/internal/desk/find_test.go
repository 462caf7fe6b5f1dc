package desk

import (
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
)

func TestTheNewestMatchIsFoundBehindPagesOfOthers(t *testing.T) {
	store, err := persistence.Open(filepath.Join(t.TempDir(), "reeve.db"), time.Hour)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	commit := journal.Commit{Family: "thr_a"}
	commit.Add(record.Thread{Header: record.Header{ID: "thr_a", Status: record.Idle}})
	for i := range 2*searchPage + 1 {
		commit.Add(record.Task{Header: record.Header{ID: "tsk_" + strconv.Itoa(i), Thread: "thr_a"}, Key: strconv.Itoa(i)})
	}
	done := make(chan error)
	store.Commit(&commit, func(err error) { done <- err })
	if err := <-done; err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string][]string{"0": {"tsk_0"}, "60": {"tsk_60"}, "none": nil} {
		got, err := Newest(store.Tasks, "thr_a", 1, func(task record.Task) bool { return task.Key == key })
		if err != nil || !slices.EqualFunc(got, want, func(task record.Task, id string) bool { return task.ID == id }) {
			t.Errorf("the key %s gave %v (%v)", key, got, err)
		}
	}
}
