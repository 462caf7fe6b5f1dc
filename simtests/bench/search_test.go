//go:build linux

package bench

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

const (
	searchedReply   = 2 << 10
	searchedThreads = 2000
)

// BenchmarkSearch has 1 GiB of replies, all of which is searched. The rare word is in the oldest alone, so its page takes a read of
// everything. Beside that is an exact search of as many bytes in memory, and an approval while searches run.
func BenchmarkSearch(b *testing.B) {
	d, size := rig.New(b), scaled(1<<30)
	prose := fillWithReplies(d, size)
	d.Serve()
	search := func(words string, hits int) {
		if page := rig.Must(d.Search(d.Context(), client.Search{Words: words})); len(page.Items) != hits {
			b.Fatalf("%q gave %d hits", words, len(page.Items))
		}
	}
	thread, script := d.Thread(), fmt.Sprint("pingpong ", scaled(200))
	var rare, foreign, common, bare, quiet, beside samples
	for b.Loop() {
		rare.time(func() { search("terrestrial", 1) })
		foreign.time(func() { search("земной", 1) })
		common.time(func() { search("test", 20) })
		bare.time(func() {
			for range size / len(prose) {
				if bytes.Contains(prose, []byte("terrestrial")) {
					b.Fatal("the word is not rare")
				}
			}
		})
		quiet = append(quiet, allowAll(d, thread, script))
		var searching sync.WaitGroup
		searching.Go(func() { rig.Must(d.Search(d.Context(), client.Search{Words: "terrestrial"})) })
		beside = append(beside, allowAll(d, thread, script))
		searching.Wait()
	}
	report(b, map[string]float64{
		"rare-ms": rare.median() / 1000, "first-rare-ms": rare[0] / 1000, "foreign-ms": foreign.median() / 1000, "common-ms": common.median() / 1000,
		"rare-x-bare": rare.median() / bare.median(), "approval-x-quiet": beside.median() / quiet.median(),
	})
}

// fillWithReplies returns the prose that they are cut from.
func fillWithReplies(d *rig.Daemon, size int) (prose []byte) {
	vocabulary := strings.Fields(`The test fails because the error is returned after retry, so I have set its state — and that "terminal" rest: это значит, что тест земли упал.`)
	random := rand.New(rand.NewPCG(1, 1)) //nolint:gosec // every run is to have the same history
	for len(prose) < 1<<20 {
		prose = append(prose, vocabulary[random.IntN(len(vocabulary))]+" "...)
	}
	store := rig.Must(persistence.Open(filepath.Join(d.Data, "reeve.db"), 0))
	defer store.Close()
	var durable sync.WaitGroup
	made := map[string]bool{}
	for i := range size / searchedReply {
		// Ten threads are at work at a time.
		number, now := i*searchedThreads/(size/searchedReply)/10*10+i%10, time.Now()
		thread, from := fmt.Sprintf("thr_%06d", number), random.IntN(len(prose)-searchedReply)
		item := record.Item{Header: record.Header{ID: fmt.Sprintf("itm_%09d", i), Thread: thread, Status: record.Done, CreatedAt: now, ClosedAt: now}, Kind: record.ItemMessage}
		item.Append(strings.ToValidUTF8(string(prose[from:from+searchedReply]), " "))
		if i == 0 {
			item.Append(" Terrestrial ЗЕМНОЙ")
		}
		commit := &journal.Commit{Family: thread, At: now, Bulk: []record.Text{{Item: item.ID, Text: item.Text}}}
		if !made[thread] {
			made[thread] = true
			commit.Add(record.Thread{Header: record.Header{ID: thread, Status: record.Idle, CreatedAt: now}})
		}
		commit.Add(item)
		if i%1000 == 0 {
			durable.Wait()
		}
		durable.Add(1)
		store.Commit(commit, func(err error) {
			rig.Must(0, err)
			durable.Done()
		})
	}
	durable.Wait()
	return prose
}
