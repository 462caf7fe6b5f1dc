//go:build live && linux

package operations

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// This file ends the workers' soak: with a cut that outlasts the grace, and a look for anything that is left.

// stranded is a task whose worker is about to be lost.
type stranded struct {
	*remote
	request record.Request
	parent  string
}

// loseTwoWorkers cuts the hidden one off both ways. The other still gets all that is sent to it.
func (f *fleet) loseTwoWorkers() {
	f.shortenGrace()
	one := f.remotes[0]
	all := []stranded{f.strand(f.Thread(), f.remotes[1]), f.strand(one.Thread(), f.remotes[2])}
	all[0].wire.set(severed, sound)
	all[1].wire.set(severed, severed)

	waiting := slices.Clone(all)
	f.Check(f.follow(f.Context(), "", func(_, change record.State) (bool, error) {
		waiting = slices.DeleteFunc(waiting, func(s stranded) bool {
			hasEnded := slices.ContainsFunc(change.Requests, func(r record.Request) bool { return r.ID == s.request.ID && r.IsClosed() })
			if hasEnded && len(s.Processes()) > 0 {
				f.T.Errorf("the daemon has given %s up, and it still has %v", s.Name, s.Processes())
			}
			return hasEnded
		})
		return len(waiting) == 0, nil
	}))
	for _, s := range all {
		f.expectLossTold(s)
		s.wire.set(sound, sound)
	}
	for _, s := range all {
		f.awaitRecovery(s.remote)
		if run := f.Finish(s.request.Thread, "say back"); run.Result != "back" {
			f.T.Errorf("once %s is back, its thread has %+v", s.Name, run)
		}
		wakes := countFunc(rig.Must(client.Collect(f.Runs(f.Context(), s.parent, client.OldestFirst))), func(r record.Run) bool {
			return r.Origin == record.OriginWake
		})
		if wakes != 1 {
			f.T.Errorf("the loss of %s has woken %s %d times", s.Name, s.parent, wakes)
		}
		rig.Must(f.StopAll(f.Context(), s.parent))
	}
}

// shortenGrace saves waiting out the soak's.
func (f *fleet) shortenGrace() {
	f.awaitNoAgents()
	path := filepath.Join(f.Data, "config.toml")
	config := strings.Replace(string(rig.Must(os.ReadFile(path))), fleetGrace, `detach_grace = "1s"`, 1)
	f.Check(os.WriteFile(path, []byte(config), 0o600)) //nolint:gosec // the path is the test's own
	f.restartDaemon()
	for _, r := range f.remotes {
		f.awaitRecovery(r)
	}
}

// strand has a parent delegate to a child that starts a process which ignores SIGTERM, and then waits for an answer.
func (f *fleet) strand(parent string, r *remote) stranded {
	script := "escape; ask " + f.scripts.name("never")
	task := record.Delegate{Title: "; say " + heard + r.Name + ";", Task: script, Cwd: r.Home, Placement: record.Placement{Worker: r.Name}}
	rig.Must(f.Delegate(f.Context(), parent, task))
	s := stranded{remote: r, request: f.Asked(parent), parent: parent}
	if running := r.Processes(); len(running) < 3 {
		f.T.Fatalf("%s should have a shim, its provider and a stray, and has %v", r.Name, running)
	}
	return s
}

// expectLossTold is for a worker that is still cut off.
func (f *fleet) expectLossTold(s stranded) {
	request := rig.Must(f.Get(f.Context(), s.request.ID)).(record.Request)
	run := rig.Must(f.Get(f.Context(), request.Owner)).(record.Run)
	for _, id := range []string{request.ID, run.ID, run.Session, run.Task} {
		if r := rig.Must(f.Get(f.Context(), id)); r.Head().Cause != record.CauseWorkerLost {
			f.T.Errorf("%s is lost, and has left %+v", s.Name, r)
		}
	}
	var task record.Task
	f.Await("the parent to be woken", func() bool {
		task = rig.Must(f.Get(f.Context(), run.Task)).(record.Task)
		return task.Delivery == record.Delivered
	})
	wake := rig.Must(f.Wait(f.Context(), task.DeliveredTo)).(record.Run)
	if wake.Result != heard+s.Name || !strings.Contains(wake.Prompt, "worker "+s.Name) {
		f.T.Errorf("the loss of %s has woken its parent with %+v", s.Name, wake)
	}
}

func (f *fleet) awaitNoAgents() {
	for _, r := range f.remotes {
		r.AwaitNoProcesses()
	}
	f.Await("no record to be live", func() bool { return rig.Must(f.Status(f.Context())).Live == record.Counts{} })
}

// expectNothingLeftAnywhere looks while all still run, since a restart would sweep up what has been forgotten.
func (f *fleet) expectNothingLeftAnywhere() {
	f.awaitNoAgents()
	f.deleteAllThreads()
	if f.T.Failed() {
		return // each wait below would only run out
	}
	for _, dir := range f.repositories {
		if refs := f.git(dir, "for-each-ref", "--format=%(refname)"); refs != "refs/heads/main\n" {
			f.T.Errorf("%s is left with\n%s", dir, refs)
		}
		f.git(dir, "fsck", "--no-dangling")
	}
	f.awaitEmpty(f.Data, "chores", "worktrees")
	for _, r := range f.remotes {
		f.expectNothingLeftOn(r.Worker)
	}
	f.expectNothingLeft()
}

// deleteAllThreads may find a worktree kept only for having uncommitted work, as it would be locally, and removes that as the manual says.
// It then prunes those of threads whose deletion met a fault. No other may be without a thread.
func (f *fleet) deleteAllThreads() {
	threads := rig.Must(client.Collect(f.Threads(f.Context(), client.ThreadFilter{})))
	uncommitted := map[string]bool{}
	for _, thread := range threads {
		uncommitted[thread.Worktree.Path] = f.copied[thread.ID]
	}
	for _, thread := range threads {
		if thread.Parent != "" {
			continue
		}
		for _, kept := range rig.Must(f.DeleteThreadAndReport(f.Context(), thread.ID)).KeptWorktrees {
			if !uncommitted[kept.Path] {
				f.T.Errorf("all the work of %s is merged, and this is kept: %+v", thread.ID, kept)
			}
			f.git(kept.Repository, "worktree", "remove", "--force", kept.Path)
		}
	}
	for _, left := range rig.Must(f.PruneWorktrees(f.Context())) {
		f.tally.add("worktrees of those left to a prune", 1)
		if !left.Removed || !f.discarded[left.Path] {
			f.T.Errorf("this worktree was left: %+v", left)
		}
	}
}
