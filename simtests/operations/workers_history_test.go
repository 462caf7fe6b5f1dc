//go:build live && linux

package operations

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
)

// This file holds what the workers' soak has left in the store and the repositories against its scripts.

func (f *fleet) expectAllWorkWhole() {
	f.tally.add("acknowledged records kept", f.told.expectKept(f.Daemon))
	history := readHistory(f.Daemon)
	said := f.readTexts(history.Threads)
	f.countOverlaps(history)
	f.expectNoProviderDied(history.Runs)
	f.expectResults(history, said)
	f.expectTasksAsReplied(history, said)
	f.forgetRefusedTasks(history)

	history = f.expectStops(history, said)
	f.expectRuns(history, said)
	f.expectAnswers(slices.DeleteFunc(history.Requests, func(r record.Request) bool { return r.Kind == record.RequestFileChange }))
	f.expectEveryFileAtHome()
}

// countOverlaps also holds that the faults have met some work.
func (f *fleet) countOverlaps(history record.State) {
	on := map[string]*remote{}
	for _, thread := range history.Threads {
		on[thread.ID] = f.remoteNamed(thread.Worker)
	}
	f.tally.add("runs", len(history.Runs))
	f.tally.add("tasks", len(history.Tasks))
	f.tally.add("requests", len(history.Requests))
	f.tally.add("runs stopped", len(f.stops))
	f.tally.add("runs stopped in a fault", countFunc(history.Runs, func(r record.Run) bool {
		return r.Cause == record.CauseStopped && on[r.Thread].wasOut(r.ClosedAt, r.ClosedAt)
	}))
	f.tally.add("requests answered in a fault", countFunc(history.Requests, func(r record.Request) bool {
		return r.Decision != "" && on[r.Thread].wasOut(r.ClosedAt, r.ClosedAt)
	}))
	f.tally.add("tasks open in a fault", countFunc(history.Tasks, func(k record.Task) bool { return on[k.ChildThread].wasOut(k.CreatedAt, k.ClosedAt) }))
	f.tally.add("runs open in a fault", countFunc(history.Runs, func(r record.Run) bool { return on[r.Thread].wasOut(r.StartedAt, r.ClosedAt) }))
	for _, r := range f.remotes {
		f.tally.add("packets dropped", int(r.wire.up.dropped.Load()+r.wire.down.dropped.Load()))
		f.tally.add("packets delayed", int(r.wire.up.delayed.Load()+r.wire.down.delayed.Load()))
	}
	for _, what := range []string{"requests answered in a fault", "runs stopped in a fault", "packets dropped", forgotten} {
		if f.tally.get(what) == 0 {
			f.T.Errorf("there were no %s", what)
		}
	}
}

// expectTasksAsReplied holds that each call made one task if it says so, and none if it was refused.
func (f *fleet) expectTasksAsReplied(history record.State, said map[string]string) {
	opened := map[string][]string{}
	for _, task := range history.Tasks {
		opened[task.OpenedBy] = append(opened[task.OpenedBy], task.ID)
	}
	for _, run := range history.Runs {
		if run.Origin == record.OriginWake {
			continue
		}
		replied := matches(`\{"id":"(tsk_\w+)"`, said[run.ID])
		if made := slices.Sorted(slices.Values(opened[run.ID])); !slices.Equal(made, replied) {
			f.T.Errorf("%s has made the tasks %v, and was told %q", run.ID, made, said[run.ID])
		}
		if f.writers[nameIn(run.Prompt)] {
			f.tally.add("calls of delegate_task refused while a worker was away", strings.Count(said[run.ID], refusedForNow))
		}
	}
}

// forgetRefusedTasks leaves the scripts that were sent, by a person or as a task.
func (f *fleet) forgetRefusedTasks(history record.State) {
	sent := map[string]bool{}
	for _, task := range history.Tasks {
		sent[nameIn(task.Title)] = true
	}
	for name := range f.delegated {
		if !sent[name] {
			delete(f.scripts.turns, name)
			delete(f.writers, name)
		}
	}
}

// expectStops holds that each endless turn was stopped, with a beginning of its text and its request withdrawn. It returns the rest.
func (f *fleet) expectStops(history record.State, said map[string]string) record.State {
	stopped := map[string]bool{}
	history.Runs = slices.DeleteFunc(history.Runs, func(run record.Run) bool {
		whole, isEndless := f.stops[nameIn(run.Prompt)]
		if !isEndless || run.Origin == record.OriginWake {
			return false
		}
		stopped[run.ID] = true
		text := said[run.ID]
		if run.Cause != record.CauseStopped || !strings.HasPrefix(whole, text) || text != whole && strings.Contains(run.Prompt, "ask ") {
			f.T.Errorf("%+v said\n%q\nof\n%q", run, text, whole)
		}
		return true
	})
	if len(stopped) != len(f.stops) {
		f.T.Errorf("%d turns were to be stopped, and have %d runs", len(f.stops), len(stopped))
	}
	history.Requests = slices.DeleteFunc(history.Requests, func(r record.Request) bool {
		if stopped[r.Owner] && (r.Status != record.Withdrawn || r.Cause != record.CauseStopped) {
			f.T.Errorf("%+v has outlasted its run's Stop", r)
		}
		return stopped[r.Owner]
	})
	return history
}

// expectEveryFileAtHome holds that each turn's line is on a branch at home once, whichever workers it came by, and that each merge made one commit.
func (f *fleet) expectEveryFileAtHome() {
	want, commits := map[string]int{}, 0
	for name := range f.writers {
		want[fmt.Sprintf("+++ b/%s\n@@ -0,0 +1 @@\n+%s\n", fileOf(name), name)] = 1
	}
	got := map[string]int{}
	for _, dir := range f.repositories {
		commits += strings.Count(f.git(dir, "rev-list", "--first-parent", "main"), "\n") - 1
		first := strings.TrimSpace(f.git(dir, "rev-list", "--max-parents=0", "main"))
		for _, file := range matches(`(?m)^(\+\+\+ .*\n(?:[@+].*\n)*)`, f.git(dir, "diff", first, "main")) {
			got[file]++
		}
		if status := f.git(dir, "status", "--porcelain"); status != "" {
			f.T.Errorf("the files of %s differ from its branch:\n%s", dir, status)
		}
	}
	f.tally.add("files at home", len(got))
	all := maps.Clone(want)
	maps.Copy(all, got)
	for file := range all {
		if got[file] != want[file] {
			f.T.Errorf("this is at home %d times, and should be %d:\n%s", got[file], want[file], file)
		}
	}
	if merges := f.tally.get(landed); commits != merges {
		f.T.Errorf("%d merges have made %d commits", merges, commits)
	}
}
