package persistence

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
)

// What this store has in common with the simulated one is tested in simtests.

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T) (*Store, string) {
	path := filepath.Join(t.TempDir(), "reeve.db")
	s := must(Open(path, time.Hour))
	t.Cleanup(func() { _ = s.Close() })
	return s, path
}

func commit(s *Store, c journal.Commit, records ...record.Record) error {
	for _, r := range records {
		c.Add(r)
		c.Family = r.Head().ThreadID()
	}
	done := make(chan error)
	s.Commit(&c, func(err error) { done <- err })
	return <-done
}

func save(t *testing.T, s *Store, records ...record.Record) {
	t.Helper()
	if err := commit(s, journal.Commit{At: epoch}, records...); err != nil {
		t.Fatal(err)
	}
}

func thread(id string) record.Thread { return record.Thread{Header: record.Header{ID: id}} }

func in(thread, id string) record.Header { return record.Header{ID: id, Thread: thread} }

func TestPagesCoverAListOnceInEitherOrder(t *testing.T) {
	s, _ := open(t)
	var want []string
	for i := range 7 {
		want = append(want, fmt.Sprintf("run_%d", 9-i))
		for _, id := range []string{"thr_a", "thr_b", "thr_c"} {
			save(t, s, record.Run{Header: in(id, want[i]+strings.TrimPrefix(id, "thr_b"))})
		}
	}
	for _, descending := range []bool{false, true} {
		var got []string
		for r := (Range{Limit: 3, Descending: descending}); ; {
			page := must(s.Runs("thr_b", r))
			for _, run := range page.Items {
				got = append(got, run.ID)
			}
			if page.Next == "" {
				break
			}
			r.After = must(strconv.ParseUint(page.Next, 10, 64))
		}
		if !slices.Equal(got, want) {
			t.Errorf("descending=%v: got %v, want %v", descending, got, want)
		}
		slices.Reverse(want)
	}
}

func TestLargeBodiesAreStoredOnceAndCutInLists(t *testing.T) {
	s, path := open(t)
	big := "start-of-the-diff" + strings.Repeat("é", 50_000) + "end-of-the-diff"
	request := record.Request{Header: in("thr_a", "req_a"), Ask: record.Ask{Diff: big}}
	save(t, s, thread("thr_a"), request)
	request.Status = record.Answered
	save(t, s, request)

	if got := must(s.Get("req_a")).(record.Request); got.Diff != big || got.Truncated || got.Status != record.Answered {
		t.Errorf("Get gave %d bytes, truncated=%v, %s", len(got.Diff), got.Truncated, got.Status)
	}
	listed := must(s.Requests("", "", Range{})).Items[0]
	if !listed.Truncated || len(listed.Diff) > 16<<10 || !strings.HasPrefix(big, listed.Diff) {
		t.Errorf("the list gave %d bytes, truncated=%v", len(listed.Diff), listed.Truncated)
	}
	must(0, s.Close())
	if copies := bytes.Count(must(os.ReadFile(path)), []byte("end-of-the-diff")); copies != 1 {
		t.Errorf("the file has %d copies of the body", copies)
	}
}

func TestPendingRequestsArePagedInOrderAcrossFamilies(t *testing.T) {
	s, _ := open(t)
	for i, id := range []string{"thr_c", "thr_a", "thr_c", "thr_b", "thr_a"} {
		save(t, s, thread(id), record.Request{Header: record.Header{ID: fmt.Sprint("req_", i), Thread: id, Status: record.Pending}})
	}
	for want, r := range map[string]Range{"01234": {Limit: 2}, "43210": {Limit: 2, Descending: true}} {
		var got []string
		for more := true; more; {
			page := must(s.Requests("", record.Pending, r))
			for _, request := range page.Items {
				got = append(got, strings.TrimPrefix(request.ID, "req_"))
			}
			r.After, _ = strconv.ParseUint(page.Next, 10, 64)
			more = page.Next != ""
		}
		if strings.Join(got, "") != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestClosedRequestsArePagedInOrderAcrossThreads(t *testing.T) {
	s, _ := open(t)
	save(t, s, thread("thr_a"), thread("thr_b"), thread("thr_none"))
	for i, owner := range []string{"thr_b", "thr_a", "thr_a", "thr_b", "thr_a", "thr_b"} {
		request := record.Request{Header: in(owner, "req_"+strconv.Itoa(i))}
		request.Status = record.Answered
		if i == 2 {
			request.Status = record.Withdrawn
		}
		save(t, s, request)
	}
	for _, c := range []struct {
		thread, want string
		descending   bool
	}{{"", "01345", false}, {"", "54310", true}, {"thr_a", "14", false}, {"thr_b", "530", true}, {"thr_none", "", false}} {
		got, r := "", Range{Limit: 2, Descending: c.descending}
		for more := true; more; {
			page := must(s.Requests(c.thread, record.Answered, r))
			for _, request := range page.Items {
				got += strings.TrimPrefix(request.ID, "req_")
			}
			r.After, _ = strconv.ParseUint(page.Next, 10, 64)
			more = page.Next != ""
		}
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

// Encoding escapes markup, so an input can outgrow its preview only when it is written back.
func TestARecordThatGrowsPastItsPreviewStaysWhole(t *testing.T) {
	s, _ := open(t)
	markup := strings.Repeat("<p>", 3000)
	save(t, s, thread("thr_a"), record.Request{Header: in("thr_a", "req_a"), Ask: record.Ask{Input: []byte(`"` + markup + `"`)}})
	save(t, s, must(s.Get("req_a")))
	var got string
	if err := json.Unmarshal(must(s.Get("req_a")).(record.Request).Input, &got); err != nil || got != markup {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}

func TestPruningDropsOldChangesAndKeysButNotHistory(t *testing.T) {
	s, _ := open(t)
	var cursors []Cursor
	for i, age := range []time.Duration{0, time.Minute, 3 * time.Hour} {
		key := strconv.Itoa(i)
		receipt := &command.Receipt{Idempotency: command.Idempotency{Key: key}}
		if err := commit(s, journal.Commit{At: epoch.Add(age), Receipt: receipt}, thread("thr_"+key)); err != nil {
			t.Fatal(err)
		}
		_, at, _ := s.Snapshot("")
		cursors = append(cursors, at)
	}
	for _, pruned := range []Cursor{{}, cursors[0]} {
		if _, _, err := s.Changes("", pruned); !errors.Is(err, ErrUnusable) {
			t.Errorf("the pruned cursor %v gave %v", pruned, err)
		}
	}
	if changes, _, err := s.Changes("", cursors[1]); err != nil || len(changes) != 1 {
		t.Errorf("a client that was up to date before the quiet got %v, %v", changes, err)
	}
	if must(s.Receipt("0")) != nil || must(s.Receipt("2")) == nil {
		t.Error("only the old idempotency key should be gone")
	}
	must(s.Get("thr_0"))
}

func TestAClockThatWasOnceFarAheadDoesNotEndPruning(t *testing.T) {
	s, _ := open(t)
	must(0, commit(s, journal.Commit{At: epoch.AddDate(10, 0, 0)}, thread("thr_a")))
	for day := range 5 {
		must(0, commit(s, journal.Commit{At: epoch.AddDate(0, 0, day)}, thread("thr_a")))
	}
	if entries := must(read(s, func(b buckets) (int, error) { return len(keysUnder(b.log(), nil)), nil })); entries != 2 {
		t.Errorf("the log has %d entries", entries)
	}
}

func TestWaitingCommitsShareATransaction(t *testing.T) {
	s, _ := open(t)
	gate := make(chan struct{})
	s.Load("thr_none", func(journal.Family, error) { <-gate })
	var all sync.WaitGroup
	transactions := map[<-chan struct{}]bool{}
	for i := range 100 {
		all.Add(1)
		c := journal.Commit{Family: "thr_" + strconv.Itoa(i)}
		c.Add(thread(c.Family))
		s.Commit(&c, func(error) {
			transactions[s.Changed()] = true // each has a channel of its own
			all.Done()
		})
	}
	close(gate)
	all.Wait()
	if n, stored := len(transactions), len(must(s.Threads(nil, Range{})).Items); n > 2 || stored != 100 {
		t.Errorf("%d threads were stored in %d transactions", stored, n)
	}
}

func TestArchivingTakesAThreadOutOfTheCurrentOnesAndBack(t *testing.T) {
	s, _ := open(t)
	for _, isArchived := range []bool{false, true, false} {
		save(t, s, record.Thread{Header: record.Header{ID: "thr_a"}, Archived: isArchived})
		snapshot, _, err := s.Snapshot("")
		if listed := must(s.Unarchived(nil, Range{})).Items; err != nil || (len(listed) == 0) != isArchived || len(snapshot.Threads) != len(listed) {
			t.Errorf("archived=%v: the list has %v, and a snapshot %v, %v", isArchived, listed, snapshot.Threads, err)
		}
	}
}

func TestARowHasNoFieldThatIsZero(t *testing.T) {
	s, _ := open(t)
	save(t, s, thread("thr_a"))
	if stored := backUp(s); bytes.Contains(stored, []byte("worktree")) {
		t.Error("a thread has an empty worktree")
	}
}

func TestALongTextCanBeReadFromAnyOfItsPieces(t *testing.T) {
	s, _ := open(t)
	item, text := record.Item{Header: in("thr_a", "itm_a")}, strings.Repeat("0123456789", maxPiece/4)
	must(0, commit(s, journal.Commit{Bulk: []record.Text{{Item: item.ID, Text: text}}}, thread("thr_a"), item))
	for offset, want := range map[int]int{0: 0, maxPiece - 1: 0, maxPiece: maxPiece, len(text): 2 * maxPiece} {
		if start := must(s.PieceAt(item, offset)); start != want || must(s.Text(item, start)) != text[want:min(want+maxPiece, len(text))] {
			t.Errorf("the piece at %d begins at %d, or has the wrong text", offset, start)
		}
	}
}
