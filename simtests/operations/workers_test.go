//go:build live && linux

package operations

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

var faultsLength = flag.Duration("faults", 8*time.Second, "for how long TestWorkersSurviveFaults begins new ones")

const (
	// Each worker has one person who stops turns, and two who do not.
	peoplePerWorker = 3
	// fleetGrace is above the longest cut and the time to recover from it, on a busy machine.
	fleetGrace = `detach_grace = "20s"`
)

// fleet is a soak of three workers, in which no fault lasts as long as the grace, so that every turn has only one right outcome.
type fleet struct {
	*survival
	remotes []*remote

	mu           sync.Mutex
	repositories []string
	threadsMade  int
	stops        map[string]string // all that each turn which is to be stopped could say, by name
	writers      map[string]bool   // the turns that leave a file
	delegated    map[string]bool   // those of them that an agent is to send
	copied       map[string]bool   // the threads whose work merge_task has copied, which leaves it uncommitted
	discarded    map[string]bool   // the worktrees of threads that have been deleted
}

func TestWorkersSurviveFaults(t *testing.T) {
	f := newFleet(t)
	defer t.Log(&f.tally)
	f.run()
	f.expectAllWorkWhole()
	f.loseTwoWorkers()
	f.expectNothingLeftAnywhere()
}

func newFleet(t *testing.T) *fleet {
	d := rig.New(t, fleetGrace, "[workers]", fmt.Sprintf("listen = %q", daemonsAddress+":7374"))
	d.URL = "http://" + newAddress()
	nameUser(d)
	f := &fleet{
		stops: map[string]string{}, writers: map[string]bool{}, delegated: map[string]bool{}, copied: map[string]bool{}, discarded: map[string]bool{},
	}
	for host := 2; host <= 4; host++ {
		r := &remote{namespace: newNamespace(t)}
		r.wire = r.namespace.connect(host)
		f.remotes = append(f.remotes, r)
	}
	hidden := f.remotes[2]
	hidden.router = new(hidden.namespace)
	hidden.namespace = hidden.router.hide()

	d.Serve()
	f.survival = &survival{Daemon: d, client: client.New(d.URL, d.Token), scripts: newScripts(), told: newJournal(t)}
	t.Cleanup(f.client.Close)
	for i, name := range []string{"one", "two", "hidden"} {
		r := f.remotes[i]
		r.Worker = d.NewWorker(name, "max_sessions = 64")
		nameUser(r.Daemon)
		r.Launch(r.namespace.entry()...)
	}
	for _, r := range f.remotes {
		f.awaitRecovery(r)
	}
	t.Cleanup(f.showLogs)
	return f
}

func nameUser(d *rig.Daemon) {
	d.Check(os.WriteFile(filepath.Join(d.Home, ".gitconfig"), []byte("[user]\nname = A User\nemail = user@example.com\n"), 0o600))
}

func (f *fleet) showLogs() {
	if f.T.Failed() {
		f.T.Logf("the daemon's log:\n%s", f.Log())
		for _, r := range f.remotes {
			f.T.Logf("the log of %s:\n%s", r.Name, r.Log())
		}
	}
}

// run has people work through the faults. They then finish what they have begun, and go on until merge_task has been used.
func (f *fleet) run() {
	ctx, cancel := context.WithCancel(context.Background())
	var (
		people, faults sync.WaitGroup
		enough         atomic.Bool
	)
	defer faults.Wait()
	defer people.Wait()
	defer cancel()
	for i := range peoplePerWorker * len(f.remotes) {
		people.Go(func() {
			r, stops := f.remotes[i/peoplePerWorker], i%peoplePerWorker == 0
			for !f.T.Failed() && (!enough.Load() || f.tally.get(tasksMerged) == 0) {
				if err := f.useWorktree(ctx, r, stops); err != nil && ctx.Err() == nil {
					f.T.Error(err)
				}
			}
		})
	}
	f.Await("everyone to hold an answer or a Stop", func() bool { return f.T.Failed() || f.tally.get(held) >= peoplePerWorker*len(f.remotes) })
	chaos, calm := context.WithTimeout(ctx, *faultsLength)
	defer calm()
	first := [][]fault{{longCut, workerKill}, {longCutDown, workerTerm}, {amnesia, badSpell, shortCut}}
	for i, r := range f.remotes {
		faults.Go(func() { f.keepInflicting(chaos, r, first[i]) })
	}
	f.keepEndingDaemon(chaos)
	faults.Wait()
	enough.Store(true)
	for _, r := range f.remotes {
		f.Check(os.WriteFile(r.nextGap(), nil, 0o600)) // for those who await another
	}
	people.Wait()
	if f.T.Failed() {
		f.T.FailNow()
	}
}

func (f *fleet) remoteNamed(name string) *remote {
	return f.remotes[slices.IndexFunc(f.remotes, func(r *remote) bool { return r.Name == name })]
}

// What a tally counts, and a check then looks at.
const (
	forgotten   = "connections that the NAT forgot"
	tasksMerged = "tasks merged by merge_task"
	held        = "answers and Stops held for a fault"
	landed      = "merges at home"
)
