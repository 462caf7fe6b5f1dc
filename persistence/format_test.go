package persistence

import (
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
)

func unzipped(name string) []byte {
	file := must(os.Open("testdata/" + name + ".gz"))
	defer file.Close()
	return must(io.ReadAll(must(gzip.NewReader(file))))
}

var releasedFormats = []int{1}

// Each file is a backup of a daemon that had history of every kind, and a family at work. Beside it
// is what that daemon's API gave. Neither is ever made again: later releases must read them as they are.
func TestEveryFormatOpensWhole(t *testing.T) {
	for _, version := range releasedFormats {
		name := fmt.Sprint("v", version)
		t.Run(name, func(t *testing.T) {
			var then struct {
				Threads, Sessions, Runs, Subagents, Tasks, Requests, Items []map[string]any
				Texts                                                      map[string]string `json:"sha256_of_texts"`
			}
			must(0, json.Unmarshal(unzipped(name+".json"), &then))
			records := slices.Concat(then.Threads, then.Sessions, then.Runs, then.Subagents, then.Tasks, then.Requests, then.Items)
			path := fileOf(t, unzipped(name+".db"))
			if count := must(Check(path)); count != len(records) {
				t.Errorf("it has %d of %d records", count, len(records))
			}
			s := must(Open(path, time.Hour))
			defer s.Close()
			if !must(s.Begin()) {
				t.Error("it was not known for a backup")
			}
			for _, fields := range records {
				expectFields(t, must(s.Get(fields["id"].(string))), fields)
				if key, hasOne := fields["key"].(string); hasOne && must(s.TaskWithKey(fields["thread"].(string), key)) != fields["id"] {
					t.Errorf("the key %q does not find %s", key, fields["id"])
				}
			}
			for id, want := range then.Texts {
				if text := must(s.Text(must(s.Get(id)).(record.Item), 0)); fmt.Sprintf("%x", sha256.Sum256([]byte(text))) != want {
					t.Errorf("the text of %s is %.100q", id, text)
				}
			}
			expectIndexes(t, s, then.Tasks[0]["thread"].(string), len(then.Tasks))
			if count := must(Check(fileOf(t, backUp(s)))); count != len(records) {
				t.Errorf("its backup has %d of %d records", count, len(records))
			}
		})
	}
}

// expectFields allows a record to have gained fields.
func expectFields(t *testing.T, r record.Record, want map[string]any) {
	var got map[string]any
	must(0, json.Unmarshal(must(json.Marshal(r)), &got))
	for name, value := range want {
		if !reflect.DeepEqual(got[name], value) {
			t.Errorf("the %s of %s is %.100v, and was %.100v", name, r.Head().ID, got[name], value)
		}
	}
}

// expectIndexes holds that the family that was at work loads, and that its changes can be followed from the start.
func expectIndexes(t *testing.T, s *Store, member string, tasks int) {
	top := must(s.Get(member)).(record.Thread).FamilyID()
	family := must(read(s, func(b buckets) (journal.Family, error) { return b.load(top) }))
	if !slices.Contains(must(s.LiveFamilies()), top) || len(family.Threads) != tasks+1 || len(family.Tasks) != tasks || len(family.Requests) != 5 {
		t.Errorf("the family is %+v", family)
	}
	if pending := must(s.Requests("", record.Pending, Range{})).Items; len(pending) != len(must(s.Live()).Requests) {
		t.Errorf("the pending requests are %+v", pending)
	}
	seen, feed := map[string]bool{}, NewFeed(s, top, Cursor{}.String())
	for events := must(feed.Next()); len(events) > 0; events = must(feed.Next()) {
		for _, event := range events {
			for r := range event.Change.All() {
				seen[r.Head().ID] = event.Type == record.EventChange
			}
		}
	}
	for r := range family.All() {
		if !seen[r.Head().ID] {
			t.Errorf("the log lacks %s", r.Head().ID)
		}
	}
}

func TestAQueueThatFormat1sShutdownCutIsHeld(t *testing.T) {
	path, began := filepath.Join(t.TempDir(), "reeve.db"), time.Now().UTC()
	s := must(Open(path, time.Hour))
	for name, cause := range map[string]record.Cause{"cut": record.CauseDaemonShutdown, "stopped": record.CauseStopped} {
		thread := "thr_" + name
		commit := &journal.Commit{Family: thread, At: began}
		commit.Add(record.Thread{Header: record.Header{ID: thread}})
		commit.Add(record.Run{Header: record.Header{ID: "run_first" + name, Thread: thread, Cause: cause, ClosedAt: began}, StartedAt: began})
		commit.Add(record.Run{Header: record.Header{ID: "run_" + name, Thread: thread, Status: record.Queued}, Actions: []record.Action{record.ActionStop}})
		s.Commit(commit, func(error) {})
	}
	must(0, s.update(func(b buckets) error { return putJSON(b.meta(), versionKey, 1) }))
	must(0, s.Close())

	s = must(Open(path, time.Hour))
	defer s.Close()
	for id, want := range map[string]record.Cause{"run_cut": record.CauseDaemonShutdown, "run_stopped": ""} {
		if got := must(s.Get(id)).(record.Run).HeldBy; got != want {
			t.Errorf("%s is held by %q", id, got)
		}
	}
}

func TestFormat1sThreadsGainTheirOutcomesAndUsage(t *testing.T) {
	s, path := open(t)
	run := func(thread, id string, status record.Status, minutes time.Duration, tokens int64) record.Run {
		header := record.Header{ID: id, Thread: thread, Status: status, ClosedAt: epoch.Add(minutes * time.Minute)}
		return record.Run{Header: header, StartedAt: epoch, Usage: record.Usage{InputTokens: tokens}}
	}
	save(t, s, thread("thr_a"), run("thr_a", "run_1", record.Failed, 2, 1), run("thr_a", "run_2", record.Completed, 1, 2), run("thr_a", "run_3", record.Cancelled, 3, 0))
	save(t, s, record.Thread{Header: record.Header{ID: "thr_b"}, Parent: "thr_a", Family: "thr_a"}, run("thr_b", "run_4", record.Completed, 1, 10))
	save(t, s, record.Thread{Header: record.Header{ID: "thr_c"}, Parent: "thr_b", Family: "thr_a"}, run("thr_c", "run_5", record.Completed, 1, 100))
	must(0, s.update(func(b buckets) error { return putJSON(b.meta(), versionKey, 1) }))
	must(0, s.Close())

	s = must(Open(path, time.Hour))
	defer s.Close()
	top := must(s.Get("thr_a")).(record.Thread)
	if top.LastRun.ID != "run_1" || top.Unread || top.Usage.InputTokens != 3 || top.DelegatedUsage.InputTokens != 110 {
		t.Errorf("the top thread is %+v", top)
	}
	if got := totalSpent(s, epoch, epoch.Add(time.Hour)); got.InputTokens != 113 {
		t.Errorf("the report has %+v", got)
	}
}
