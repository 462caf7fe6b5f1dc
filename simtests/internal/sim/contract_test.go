package sim

import (
	"errors"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors"
	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
)

// What the simulator shows holds of the real daemon only as far as its store behaves like the real one.

type store interface {
	actors.Store
	persistence.Log
}

// bench is a store under test.
type bench struct {
	store
	t      *testing.T
	drive  func() // lets queued work finish
	reopen func()
}

var stores = map[string]func(*testing.T) *bench{
	"simulated": func(t *testing.T) *bench {
		s := &scheduler{rand: rand.New(rand.NewPCG(1, 1))} //nolint:gosec // it is meant to be predictable
		d := newDisk(s, func(*journal.Commit) {})
		b := &bench{store: d, t: t}
		b.drive = func() {
			for !s.quiet() {
				s.step()
			}
		}
		b.reopen = func() {
			d.close()
			d.open(d.epoch + "x")
		}
		d.open(filepath.Base(t.TempDir()))
		return b
	},
	"bbolt": func(t *testing.T) *bench {
		path := filepath.Join(t.TempDir(), "reeve.db")
		b := &bench{t: t, drive: func() {}}
		closeStore := func() error { return nil }
		b.reopen = func() {
			b.check(closeStore())
			opened, err := persistence.Open(path, time.Hour)
			b.check(err)
			b.store = opened
			closeStore = opened.Close
		}
		b.reopen()
		t.Cleanup(func() { b.check(closeStore()) })
		return b
	},
}

func (b *bench) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *bench) equal(what string, got, want any) {
	b.t.Helper()
	if !reflect.DeepEqual(got, want) {
		b.t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func stateOf(records ...record.Record) (state record.State) {
	for _, r := range records {
		state.Add(r)
	}
	return state
}

func commitOf(records ...record.Record) *journal.Commit {
	return &journal.Commit{Change: record.Change{State: stateOf(records...)}, Family: records[0].Head().ThreadID(), At: instant}
}

func (b *bench) commit(commit *journal.Commit) {
	done := make(chan error, 1)
	b.Commit(commit, func(err error) { done <- err })
	b.drive()
	b.check(<-done)
}

func (b *bench) save(records ...record.Record) { b.commit(commitOf(records...)) }

func (b *bench) load(thread string) (state record.State) {
	done := make(chan error, 1)
	b.Load(thread, func(loaded journal.Family, err error) {
		state = loaded.State
		done <- err
	})
	b.drive()
	b.check(<-done)
	return state
}

func (b *bench) snapshot(thread string) (record.State, persistence.Cursor) {
	state, at, err := b.Snapshot(thread)
	b.check(err)
	return state, at
}

func (b *bench) changes(thread string, after persistence.Cursor) (changes []record.Change) {
	for {
		logged, next, err := b.Changes(thread, after)
		b.check(err)
		if next == after {
			return changes
		}
		for _, l := range logged {
			changes = append(changes, l.Change)
		}
		after = next
	}
}

var instant = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func opened(thread, id string) record.Header {
	return record.Header{ID: id, Thread: thread, CreatedAt: instant}
}

func closed(thread, id string) record.Header {
	return record.Header{ID: id, Thread: thread, CreatedAt: instant, ClosedAt: instant}
}

var (
	threadA  = record.Thread{Header: opened("", "thr_a")}
	threadB  = record.Thread{Header: opened("", "thr_b")}
	pendingA = record.Request{Header: opened("thr_a", "req_a")}
	stop     = []record.Action{record.ActionStop}
)

var contract = map[string]func(*bench){
	"commits and loads complete in order, and a load sees what came before": func(b *bench) {
		order := make(chan string, 3)
		b.Commit(commitOf(threadA), func(error) { order <- "first" })
		b.Load("thr_a", func(state journal.Family, _ error) { order <- state.Threads[0].ID })
		b.Commit(commitOf(threadB), func(error) { order <- "last" })
		b.drive()
		b.equal("the order", []string{<-order, <-order, <-order}, []string{"first", "thr_a", "last"})
	},
	"a load gives the thread and what is live in it, uncut, in order of creation, after a restart too": func(b *bench) {
		long := record.Run{Header: opened("thr_a", "run_z"), Prompt: strings.Repeat("p", 20_000), Actions: stop}
		holdsSubagent := record.Run{Header: closed("thr_a", "run_y"), Actions: stop}
		b.save(threadA, long, record.Run{Header: opened("thr_a", "run_x"), Actions: stop}, holdsSubagent, pendingA)
		b.save(threadB, record.Session{Header: opened("thr_b", "ses_b")})
		b.save(long, record.Run{Header: closed("thr_a", "run_x")})
		b.reopen()
		b.equal("the thread", b.load("thr_a"), stateOf(threadA, long, holdsSubagent, pendingA))
		b.equal("an unknown thread", b.load("thr_none"), record.State{})
	},
	"a load also gives a running run's latest message": func(b *bench) {
		run := record.Run{Header: opened("thr_a", "run_a"), Actions: stop}
		run.Status = record.Running
		item := func(id string, kind record.ItemKind) record.Item {
			return record.Item{Header: closed("thr_a", id), Owner: run.ID, Kind: kind, Size: 1}
		}
		b.save(threadA, run, item("itm_c", record.ItemMessage), item("itm_b", record.ItemMessage), item("itm_a", record.ItemTool))
		b.equal("the thread", b.load("thr_a"), stateOf(threadA, run, item("itm_b", record.ItemMessage)))
	},
	"only threads with live records are to be recovered": func(b *bench) {
		b.save(threadA, pendingA, record.Session{Header: opened("thr_a", "ses_a")})
		b.save(threadB, record.Session{Header: opened("thr_b", "ses_b")})
		b.save(record.Session{Header: closed("thr_b", "ses_b")})
		live, err := b.LiveFamilies()
		b.check(err)
		b.equal("the live threads", live, []string{"thr_a"})
	},
	"an open item has the text appended to it, though only what is not bulk is streamed": func(b *bench) {
		item := record.Item{Header: opened("thr_a", "itm_a"), Kind: record.ItemTool}
		b.save(threadA, item)
		_, before := b.snapshot("")
		shown, bulk := record.Text{Item: "itm_a", Text: strings.Repeat("s", 1024)}, record.Text{Item: "itm_a", Offset: 1024, Text: "bulk"}
		b.commit(&journal.Commit{Family: "thr_a", At: instant, Change: record.Change{Text: []record.Text{shown}}, Bulk: []record.Text{bulk}})
		item.Text = shown.Text
		item.Size = 1028
		item.Truncated = true
		snapshot, _ := b.snapshot("thr_a")
		b.equal("the snapshot", snapshot, stateOf(threadA, item))
		b.equal("the load", b.load("thr_a"), stateOf(threadA, item))
		b.equal("the thread's changes", b.changes("thr_a", before), []record.Change{{Text: []record.Text{shown}}})
		b.equal("all threads' changes", b.changes("", before), []record.Change(nil))
	},
	"the snapshot of everything has no archived thread, no item and nothing closed": func(b *bench) {
		b.save(threadA, pendingA, record.Item{Header: opened("thr_a", "itm_a")}, record.Run{Header: closed("thr_a", "run_a")})
		b.save(record.Thread{Header: threadB.Header, Archived: true})
		snapshot, _ := b.snapshot("")
		b.equal("the snapshot", snapshot, stateOf(threadA, pendingA))
	},
	"a thread's snapshot has what is live however old, and only recent history": func(b *bench) {
		b.save(threadA, pendingA)
		for i := range 50 {
			b.save(record.Request{Header: closed("thr_a", "req_"+strings.Repeat("x", i+1))})
		}
		snapshot, _ := b.snapshot("thr_a")
		if n := len(snapshot.Requests); n < 2 || n > 40 || snapshot.Requests[0].ID != "req_a" || len(snapshot.Requests[n-1].ID) != 54 {
			b.t.Errorf("the snapshot has %+v", snapshot.Requests)
		}
	},
	"a cursor gives every later change once, across a restart": func(b *bench) {
		_, start := b.snapshot("")
		b.save(threadA)
		_, after := b.snapshot("")
		b.save(threadB)
		b.reopen()
		b.save(pendingA)
		all := []record.Change{commitOf(threadA).Change, commitOf(threadB).Change, commitOf(pendingA).Change}
		b.equal("from the start", b.changes("", start), all)
		b.equal("from the middle", b.changes("", after), all[1:])
		b.equal("of one thread", b.changes("thr_a", start), slices.Delete(slices.Clone(all), 1, 2))
	},
	"a cursor from another history is refused": func(b *bench) {
		b.save(threadA)
		_, at := b.snapshot("")
		for _, foreign := range []persistence.Cursor{{Epoch: "other", Seq: at.Seq}, {Epoch: at.Epoch, Seq: at.Seq + 1}} {
			if _, _, err := b.Changes("", foreign); !errors.Is(err, persistence.ErrUnusable) {
				b.t.Errorf("%v gave %v", foreign, err)
			}
		}
	},
	"a family is loaded whole, and a thread is followed with those beneath it": func(b *bench) {
		child := func(id, parent string) record.Thread {
			return record.Thread{Header: opened("", id), Parent: parent, Family: "thr_a"}
		}
		middle, leaf, sibling := child("thr_m", "thr_a"), child("thr_l", "thr_m"), child("thr_s", "thr_a")
		asked, item := record.Request{Header: opened("thr_l", "req_l")}, record.Item{Header: closed("thr_l", "itm_l"), Text: "hi", Size: 2}
		_, start := b.snapshot("")
		b.save(threadB)
		whole := commitOf(threadA, middle, leaf, sibling, asked, item)
		whole.Text = []record.Text{{Item: item.ID, Text: item.Text}}
		b.commit(whole)
		live, err := b.LiveFamilies()
		b.check(err)
		b.equal("the live families", live, []string{"thr_a"})
		b.equal("the load", b.load("thr_a"), stateOf(threadA, middle, leaf, sibling, asked))
		snapshot, before := b.snapshot("thr_m")
		b.equal("the middle's snapshot", []any{snapshot.Threads, snapshot.Requests}, []any{[]record.Thread{middle, leaf}, []record.Request{asked}})
		b.equal("the top's changes", b.changes("thr_a", start), []record.Change{whole.Change})
		b.equal("the middle's changes", b.changes("thr_m", start), []record.Change{{State: stateOf(middle, leaf, asked, item), Text: whole.Text}})
		b.equal("the sibling's changes", b.changes("thr_s", start), []record.Change{{State: stateOf(sibling)}})

		deletion := record.Change{Deleted: []string{"thr_a", "thr_m", "thr_l", "thr_s"}}
		b.commit(&journal.Commit{Family: "thr_a", At: instant, Change: deletion})
		b.equal("the leaf's last changes", b.changes("thr_l", before), []record.Change{deletion})
		b.equal("the load of what is left", b.load("thr_a"), record.State{})
	},
	"rules are kept oldest first, across a restart, and are in no change": func(b *bench) {
		rule := func(id string) record.Rule {
			return record.Rule{ID: id, Effect: record.Allow, Command: "go test *", Cwd: "/app", CreatedAt: instant}
		}
		b.save(threadB)
		_, before := b.snapshot("")
		b.commit(&journal.Commit{At: instant, Rules: []record.Rule{rule("rul_c")}})
		answer := commitOf(threadA)
		answer.Rules = []record.Rule{rule("rul_b"), rule("rul_a")}
		b.commit(answer)
		b.commit(&journal.Commit{At: instant, RemovedRule: "rul_b"})
		b.reopen()
		rules, err := b.Rules()
		b.check(err)
		b.equal("the rules", rules, []record.Rule{rule("rul_c"), rule("rul_a")})
		b.equal("the changes", b.changes("", before), []record.Change{answer.Change})
	},
	"a deleted thread is gone, and the log says so": func(b *bench) {
		b.save(threadA, pendingA)
		_, before := b.snapshot("")
		deletion := record.Change{Deleted: []string{"thr_a"}}
		b.commit(&journal.Commit{Family: "thr_a", At: instant, Change: deletion})
		live, err := b.LiveFamilies()
		b.check(err)
		everything, _ := b.snapshot("")
		own, _ := b.snapshot("thr_a")
		b.equal("what is left", []any{len(live), b.load("thr_a"), everything, own}, []any{0, record.State{}, record.State{}, record.State{}})
		b.equal("the changes", b.changes("thr_a", before), []record.Change{deletion})
	},
}

func TestStoreContract(t *testing.T) {
	for kind, open := range stores {
		for rule, test := range contract {
			t.Run(kind+"/"+rule, func(t *testing.T) { test(open(t)) })
		}
	}
}
