package persistence

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// filled returns a value in which every field, at any depth, is set to something of its own.
func filled[T any]() (value T) {
	n := 0
	var fill func(v reflect.Value)
	fill = func(v reflect.Value) {
		n++
		switch v.Interface().(type) {
		case time.Time:
			v.Set(reflect.ValueOf(epoch.Add(time.Duration(n))))
			return
		case []byte: // an attachment's, which is stored apart
			return
		case json.RawMessage:
			v.SetBytes(fmt.Append(nil, n))
			return
		}
		switch v.Kind() {
		case reflect.Struct:
			for _, field := range v.Fields() {
				fill(field)
			}
		case reflect.Pointer:
			v.Set(reflect.New(v.Type().Elem()))
			fill(v.Elem())
		case reflect.Slice:
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
			fill(v.Index(0))
		case reflect.Map:
			key, member := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			fill(key)
			fill(member)
			v.Set(reflect.MakeMap(v.Type()))
			v.SetMapIndex(key, member)
		case reflect.String:
			v.SetString(fmt.Sprint("text", n))
		case reflect.Bool:
			v.SetBool(true)
		case reflect.Uint64:
			v.SetUint(uint64(n))
		case reflect.Float64:
			v.SetFloat(float64(n) / 4)
		case reflect.Interface:
		default:
			v.SetInt(int64(n))
		}
	}
	fill(reflect.ValueOf(&value).Elem())
	return value
}

func TestEveryFieldOfEveryRecordIsStored(t *testing.T) {
	state, i := filled[record.State](), 0
	for want := range state.All() {
		if got := must(decodeRecord(record.Kinds()[i], must(json.Marshal(rowOf(want))))); !reflect.DeepEqual(got, want) {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
		i++
	}
}

func TestNotesComeBackWholeUntilTheirSessionCloses(t *testing.T) {
	s, path := open(t)
	session := record.Session{Header: in("thr_a", "ses_a")}
	want := filled[journal.Notes]()
	want.Thread = session.Thread
	want.Session = session.ID
	want.Outbox = nil
	want.Grants.Put(strings.Repeat("longer than a key can be", 2000), new(true))
	for i, command := range []provider.Command{
		filled[provider.Prompt](), filled[provider.Steer](), filled[provider.Interrupt](), filled[provider.Answer](),
		filled[provider.Cancel](), filled[provider.StopSubagent](), filled[provider.Probe](),
	} {
		out := filled[journal.Outgoing]()
		out.Number = uint64(i + 1)
		out.Command.Command = command
		want.Outbox.Put(out.Number, &out)
	}
	stored := func() journal.Notes {
		return must(read(s, func(b buckets) (journal.Notes, error) { return b.notesOf(session) }))
	}
	must(0, commit(s, journal.Commit{Notes: []journal.Notes{want}}, thread("thr_a"), session))
	if got := stored(); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}

	before := must(read(s, func(b buckets) (Cursor, error) { return b.head(), nil }))
	removal := journal.Notes{Thread: session.Thread, Session: session.ID, Outbox: journal.Table[uint64, journal.Outgoing]{2: nil}}
	must(0, commit(s, journal.Commit{Family: "thr_a", Notes: []journal.Notes{removal}}))
	delete(want.Outbox, 2)
	if got := stored(); !reflect.DeepEqual(got, want) || must(read(s, func(b buckets) (Cursor, error) { return b.head(), nil })) != before {
		t.Errorf("after a removal, which the log must not have, they are %+v", got)
	}

	session.ClosedAt = epoch
	save(t, s, session)
	if got := stored(); !reflect.DeepEqual(got, journal.Notes{Thread: session.Thread, Session: session.ID}) {
		t.Errorf("a closed session has %+v", got)
	}
	must(0, commit(s, journal.Commit{Family: "thr_a", Notes: []journal.Notes{want}}))
	must(0, s.Close())
	if _, err := Check(path); err == nil || !strings.Contains(err.Error(), "has outlived its session") {
		t.Errorf("notes of a closed session gave %v", err)
	}
}

func TestALongSeriesOfChangesToNotesIsMerged(t *testing.T) {
	s, _ := open(t)
	session := record.Session{Header: in("thr_a", "ses_a")}
	want := journal.Notes{Thread: session.Thread, Session: session.ID}
	for i := range 1000 {
		change := journal.Notes{Thread: session.Thread, Session: session.ID}
		ref := &journal.Ref{Name: strings.Repeat("n", 500)}
		change.Refs.Put(fmt.Sprint(i), ref)
		want.Refs.Put(fmt.Sprint(i), ref)
		if i%100 != 1 {
			change.Refs.Put(fmt.Sprint(i-1), nil)
			delete(want.Refs, fmt.Sprint(i-1))
		}
		s.Commit(&journal.Commit{Notes: []journal.Notes{change}}, func(error) {})
	}
	save(t, s, thread("thr_a"), session)
	must(read(s, func(b buckets) (any, error) {
		if got, values := must(b.notesOf(session)), len(keysUnder(b.notes(), nil)); !reflect.DeepEqual(got, want) || values > minMerged/500 {
			t.Errorf("%d values have %d of %d refs", values, len(got.Refs), len(want.Refs))
		}
		return nil, nil
	}))
}

func TestALargeCommandLeavesTheNotesOnceItIsWritten(t *testing.T) {
	s, _ := open(t)
	prompt := func(text string) *journal.Outgoing {
		return &journal.Outgoing{Command: link.Command{Command: provider.Prompt{Text: text}}}
	}
	for _, change := range []journal.Table[uint64, journal.Outgoing]{{1: prompt("small")}, {2: prompt(strings.Repeat("x", 1<<20))}, {2: nil}} {
		must(0, commit(s, journal.Commit{Notes: []journal.Notes{{Thread: "thr_a", Session: "ses_a", Outbox: change}}}))
	}
	must(read(s, func(b buckets) (any, error) {
		size := 0
		for _, sealed := range b.notes().From(nil) {
			size += len(sealed)
		}
		outbox := must(b.notesOf(record.Session{Header: in("thr_a", "ses_a")})).Outbox
		if size > minMerged || len(outbox) != 1 || outbox[1] == nil {
			t.Errorf("%d bytes hold %d commands", size, len(outbox))
		}
		return nil, nil
	}))
}
