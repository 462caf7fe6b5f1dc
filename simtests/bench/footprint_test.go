//go:build linux

package bench

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// BenchmarkStart times from exec to the first healthy reply, and takes the memory in use then. Of that, only
// what is anonymous is the process's own: the rest is its program's file, as much of that as the kernel chooses to map.
func BenchmarkStart(b *testing.B) {
	empty, full, relay := rig.New(b), rig.New(b), newPeer(b)
	fillStore(full, scaled(1_000_000))
	start := func(d *rig.Daemon, times *samples) (rss, anonymous float64) {
		d.URL = "http://" + freeAddress()
		times.time(func() {
			d.Launch()
			awaitHealthy(b, d.URL+"/healthz")
		})
		defer d.Signal(syscall.SIGTERM)
		return mebibytes(d.Process().Pid, "Rss"), mebibytes(d.Process().Pid, "Anonymous")
	}
	start(empty, new(samples)) // which makes its store
	var reeve, long, peer, rss, peerRSS, anonymous, peerAnonymous samples
	for b.Loop() {
		all, own := start(empty, &reeve)
		rss = append(rss, all)
		anonymous = append(anonymous, own)
		start(full, &long)
		peer.time(func() { relay.start() })
		peerRSS = append(peerRSS, mebibytes(relay.process.Process.Pid, "Rss"))
		peerAnonymous = append(peerAnonymous, mebibytes(relay.process.Process.Pid, "Anonymous"))
		relay.stop()
	}
	report(b, map[string]float64{
		"ms": reeve.median() / 1000, "peer-ms": peer.median() / 1000, "x-peer": reeve.median() / peer.median(), "full-x-empty": long.median() / reeve.median(),
		"RSS-MiB": rss.median(), "peer-RSS-MiB": peerRSS.median(), "RSS-x-peer": rss.median() / peerRSS.median(),
		"anonymous-MiB": anonymous.median(), "anonymous-x-peer": anonymous.median() / peerAnonymous.median(),
	})
}

// fillStore stores changes of one item each, a thousand to a thread.
func fillStore(d *rig.Daemon, changes int) {
	store := rig.Must(persistence.Open(filepath.Join(d.Data, "reeve.db"), 24*time.Hour))
	defer store.Close()
	var durable sync.WaitGroup
	for i := range changes {
		thread, item, now := fmt.Sprintf("thr_%06d", i/1000), fmt.Sprintf("itm_%09d", i), time.Now()
		commit := &journal.Commit{Family: thread, At: now}
		if i%1000 == 0 {
			durable.Wait()
			commit.Add(record.Thread{Header: record.Header{ID: thread, Status: record.Idle, CreatedAt: now}})
		}
		commit.Add(record.Item{Header: record.Header{ID: item, Thread: thread, Status: record.Done, CreatedAt: now, ClosedAt: now}, Kind: record.ItemMessage})
		durable.Add(1)
		store.Commit(commit, func(err error) {
			rig.Must(0, err)
			durable.Done()
		})
	}
	durable.Wait()
}

// BenchmarkSessions gives what each live session, with a tool called and an approval pending, adds to the daemon and its shims. The stubs do not count.
func BenchmarkSessions(b *testing.B) {
	sessions := scaled(200)
	var reeve, peer samples
	for b.Loop() {
		d := rig.Start(b, fmt.Sprint("max_sessions = ", sessions))
		before := mebibytes(d.Process().Pid, "Pss")
		for range sessions {
			d.Prompt(d.Thread(), "call task_list {}; ask ls")
		}
		d.Pending("", sessions)
		after, shims := mebibytes(d.Process().Pid, "Pss"), 0
		for pid := range d.Processes() {
			if rig.Must(os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))) == rig.Binary {
				after += mebibytes(pid, "Pss")
				shims++
			}
		}
		if shims != sessions {
			b.Fatalf("found %d shims", shims)
		}
		reeve = append(reeve, (after-before)/float64(sessions))
		d.Signal(syscall.SIGTERM)

		relay := newPeer(b).start()
		before = mebibytes(relay.process.Process.Pid, "Pss")
		for i := range sessions {
			relay.open(strconv.Itoa(i)).prompt("ask ls", func(message []byte) bool { return !bytes.Contains(message, []byte("request_permission")) })
		}
		peer = append(peer, (mebibytes(relay.process.Process.Pid, "Pss")-before)/float64(sessions))
		relay.stop()
	}
	report(b, map[string]float64{"PSS-MiB": reeve.median(), "peer-PSS-MiB": peer.median()})
}
