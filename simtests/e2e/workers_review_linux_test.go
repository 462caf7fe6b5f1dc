package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func (p project) isolatedOn(worker string, how record.Branching) record.Thread {
	create := record.CreateThread{Cwd: p.dir, Isolation: record.IsolationWorktree, Title: "Fix it!", Branching: how, Placement: on(worker), Mode: record.ModeFull}
	return rig.Must(p.CreateThread(p.Context(), create))
}

func (p project) expectChanged(id string, want ...string) {
	p.T.Helper()
	var got []string
	for _, file := range rig.Must(p.Changes(p.Context(), id)) {
		got = append(got, file.Path)
	}
	if !slices.Equal(got, want) {
		p.T.Errorf("%s has changed %q, want %q", id, got, want)
	}
}

func (p project) awaitFetched(thread string) {
	p.Await("the checkpoints to be fetched", func() bool {
		now := threadNow(p.Daemon, thread)
		return now.Worktree.Fetched == now.LastRun.ID
	})
}

func TestAWorkersWorkIsReviewedAndMergedAsLocalWorkIs(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"plain":   "",
		"sha256":  "rm -rf .git; git init -q --object-format=sha256; ",
		"shallow": "git commit -q --allow-empty -m old; git commit -q --allow-empty -m new; mv .git ../whole; git clone -q --depth 1 file://$PWD/../whole .; ",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := rig.StartWithWorkers(t)
			p, w, ctx := newProject(d, script+"echo tools/ > .gitignore; seq 9 > a; echo mine > mine"), d.StartWorker("far"), d.Context()
			p.in(p.dir, `echo more >> mine; mkdir tools; echo 'cat b > `+d.Home+`/seen' > tools/lint; printf '#!/bin/sh\nsh tools/lint' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`)
			thread := p.isolatedOn("far", record.Branching{WithChanges: true})
			first := p.edit(thread.ID, "grep more mine && echo b > b && git add b && git commit -qm b && git log --oneline main")
			second := p.edit(thread.ID, "echo c > c && sed -i s/1/one/ a")
			p.expectChanged(first.ID, "b")
			p.expectChanged(thread.ID, "a", "b", "c")
			undone := rig.Must(d.Undo(ctx, second.ID))
			p.expectChanged(thread.ID, "b")
			rig.Must(d.Undo(ctx, undone.ID))

			p.in(p.dir, "sed -i s/9/nine/ a; git commit -qm nine --no-verify a")
			rig.Must(d.Merge(ctx, thread.ID, record.Merge{}))
			p.expect(p.dir, "git status --porcelain; cat b c ../seen; sed -n '1p;9p' a; git log -1 --format='%an %s'; git fsck --no-dangling", "b\nc\nb\none\nnine\na Fix it!")
			p.edit(thread.ID, `test -z "$(git status --porcelain)" && grep nine a && sed -i s/5/theirs/ a`)
			p.expectChanged(thread.ID, "a")

			p.in(p.dir, "sed -i s/5/ours/ a; echo d > d; git add .; git commit -qm ours --no-verify")
			p.expectConflict(errorOf(d.Merge(ctx, thread.ID, record.Merge{})), "a")
			ended(d, rig.Must(d.Merge(ctx, thread.ID, record.Merge{Resolve: true})).Run)
			p.expectConflict(errorOf(d.Merge(ctx, thread.ID, record.Merge{})), "a")
			p.edit(thread.ID, "sed -i -e /^[\\<=\\>]/d a")
			p.expectChanged(thread.ID, "a")
			rig.Must(d.Merge(ctx, thread.ID, record.Merge{Squash: true}))
			p.expect(p.dir, "git status --porcelain; sed -n 5,6p a", "theirs\nours")

			if left := rig.Must(d.DeleteThreadAndReport(ctx, thread.ID)); len(left.KeptWorktrees) > 0 {
				t.Errorf("it kept %+v", left)
			}
			p.awaitNoChores()
			p.expect(p.dir, "git for-each-ref refs/reeve; git worktree list | wc -l", "1")
			p.expect(w.Data+"/as-worker", "ls worktrees; git -C mirrors/* for-each-ref --format='%(refname)'", "refs/heads/main")
			w.Await("the worker to clear up", func() bool { return p.in(w.Data, "ls as-worker/chores") == "" })
		})
	}
}

func TestOnlyWhatAWorkerLacksIsSentAndWhatIsFetchedOutlastsIt(t *testing.T) {
	t.Parallel()
	const size = 2 << 20
	d := rig.StartWithWorkers(t)
	p, ctx := newProject(d, fmt.Sprintf("head -c %d /dev/urandom > large", size)), d.Context()
	w, other := d.NewWorker("far"), d.StartWorker("other")
	link := relayFor(w)
	w.Serve()
	link.cutAfter.Store(size / 2)
	expectRefusal(t, errorOf(d.CreateThread(ctx, record.CreateThread{Cwd: p.dir, Isolation: record.IsolationWorktree, Placement: on("far")})), record.Unavailable, "far is away")
	link.mend()
	w.AwaitStatus(record.Ready)
	p.isolatedOn("far", record.Branching{})
	down := link.down.Load()
	p.in(p.dir, "echo a > a; git add a; git commit -qm a; echo dirty > dirty")
	thread := p.isolatedOn("far", record.Branching{WithChanges: true})
	first := p.edit(thread.ID, fmt.Sprintf("head -c %d /dev/urandom > made", size))
	p.awaitFetched(thread.ID)
	p.edit(thread.ID, "echo b > b")
	p.awaitFetched(thread.ID)
	if sent, fetched := link.down.Load()-down, link.up.Load(); sent > size/4 || fetched < size || fetched > size+size/4 {
		t.Errorf("%d more bytes went down, and %d came up", sent, fetched)
	}

	w.Signal(os.Kill)
	w.AwaitStatus(record.Away)
	p.expectChanged(thread.ID, "b", "made")
	p.expectChanged(first.ID, "made")
	w.Serve()
	d.Prompt(thread.ID, "sh echo lost > lost; hang")
	d.Await("the turn to write", func() bool { return p.in(thread.Worktree.Path, "ls lost 2>/dev/null || :") != "" })
	w.Signal(os.Kill)
	d.Check(d.RemoveWorker(ctx, "far"))
	expectRefusal(t, errorOf(d.Changes(ctx, thread.ID)), record.Unavailable, "only on worker far")
	expectRefusal(t, errorOf(d.Merge(ctx, thread.ID, record.Merge{})), record.Unavailable, "--worker local")
	expectRefusal(t, errorOf(d.Fork(ctx, thread.ID, record.Fork{})), record.Unavailable, "--worker local")
	moved := rig.Must(d.Fork(ctx, thread.ID, record.Fork{Placement: on("other")}))
	if got := d.Finish(moved.ID, "preface; sh ls; sh pwd").Result; !hasAll(got, "may be missing", "echo lost", "a\nb\ndirty\nlarge\nmade\n", other.Data) {
		t.Errorf("the fork said %q", got)
	}
	home := rig.Must(d.Fork(ctx, moved.ID, record.Fork{Placement: on("local")}))
	if home.Worker != "" || home.Worktree.Source != "" || home.Worktree.Repository != p.dir {
		t.Errorf("the fork is %+v", home)
	}
	rig.Must(d.Merge(ctx, home.ID, record.Merge{}))
	p.expect(p.dir, "git status --porcelain; git ls-files", "a\nb\ndirty\nlarge\nmade")
}

func TestAChildOnAnotherWorkerIsMergedIntoItsParentOrAtHome(t *testing.T) {
	t.Parallel()
	d := rig.StartWithWorkers(t)
	p, ctx := newProject(d, "echo a > a"), d.Context()
	d.StartWorker("one")
	two := d.StartWorker("two")
	parent := p.isolatedOn("one", record.Branching{})
	p.edit(parent.ID, "echo p > p && git add p && git commit -qm p")
	child := func(name, worker string) record.Task {
		task := record.Delegate{Task: "sh cat p > " + name + " && pwd", Isolation: record.IsolationWorktree, Placement: on(worker), WaitSeconds: 45}
		made := rig.Must(d.Delegate(ctx, parent.ID, task))
		d.Await("the parent to be woken", func() bool { return threadNow(d, parent.ID).Status == record.Idle })
		return made
	}
	taken, merged, beside, near, direct := child("taken", "two"), child("merged", "two"), child("beside", ""), child("near", "local"), child("direct", "two")
	if !strings.Contains(taken.Result, two.Data) {
		t.Errorf("the task is %+v", taken)
	}
	for _, task := range []record.Task{merged, beside, near} {
		if got := rig.Must(d.Merge(ctx, task.ChildThread, record.Merge{})); got.Into != parent.Worktree.Branch {
			t.Errorf("it went into %+v", got)
		}
		p.expectChanged(task.ChildThread)
	}
	if got := d.Finish(parent.ID, `call merge_task {"task_id":"`+taken.ID+`"}`); !strings.Contains(got.Result, `"merged"`) {
		t.Errorf("merge_task gave %+v", got)
	}
	rig.Must(d.Merge(ctx, direct.ChildThread, record.Merge{Into: "main"}))
	p.expect(p.dir, "ls", "a\ndirect\np")
	rig.Must(d.Merge(ctx, parent.ID, record.Merge{}))
	p.expect(p.dir, "git status --porcelain; ls", "a\nbeside\ndirect\nmerged\nnear\np\ntaken")

	two.Signal(os.Kill)
	two.AwaitStatus(record.Away)
	if left := rig.Must(d.DeleteThreadAndReport(ctx, parent.ID)); len(left.KeptWorktrees) != 3 || left.KeptWorktrees[0].Worker != "two" {
		t.Errorf("it kept %+v", left)
	}
	two.Serve()
	p.awaitNoChores()
	p.expect(p.dir, "git for-each-ref refs/reeve; git -C "+two.Data+"/as-worker/mirrors/* for-each-ref refs/reeve", "")
	if orphans := rig.Must(d.Worktrees(ctx)); len(orphans) != 3 || orphans[0].Worker != "two" || orphans[0].Thread != "" {
		t.Errorf("the worktrees are %+v", orphans)
	}
}

func TestARepositoryOnAWorkerIsASourceToo(t *testing.T) {
	t.Parallel()
	d := rig.StartWithWorkers(t)
	w, ctx := d.StartWorker("one"), d.Context()
	d.StartWorker("two")
	theirs := newProject(w.Daemon, "echo a > a")
	parent := rig.Must(d.CreateThread(ctx, record.CreateThread{Cwd: "~/project", Placement: on("one")}))
	p := project{d, theirs.dir}
	run := p.edit(parent.ID, "echo b > b")
	p.expectChanged(parent.ID, "b")
	rig.Must(d.Undo(ctx, run.ID))
	task := rig.Must(d.Delegate(ctx, parent.ID, record.Delegate{Task: "sh cp a c", Isolation: record.IsolationWorktree, Placement: on("two"), WaitSeconds: 45}))
	rig.Must(d.Merge(ctx, task.ChildThread, record.Merge{}))
	theirs.expect(theirs.dir, "git status --porcelain; git ls-files", "a\nc")
}

// The hook runs once the merge is under way, and before the branch has moved.
func TestAMergeWhoseWorkerLeavesIsFinishedWhenThatIsBack(t *testing.T) {
	t.Parallel()
	d := rig.StartWithWorkers(t)
	p, w, ctx := newProject(d, "echo a > a"), d.StartWorker("far"), d.Context()
	thread := p.isolatedOn("far", record.Branching{})
	p.edit(thread.ID, "echo b > b")
	p.in(p.dir, "echo c > c; git add c; git commit -qm c")
	hook := fmt.Sprintf("#!/bin/sh\nkill -9 %d\n", w.Process().Pid)
	d.Check(os.WriteFile(filepath.Join(p.dir, ".git", "hooks", "pre-commit"), []byte(hook), 0o700)) //nolint:gosec // it is a program
	rig.Must(d.Merge(ctx, thread.ID, record.Merge{}))
	w.Exited()
	p.expect(p.dir, "git status --porcelain; ls", "a\nb\nc")
	for range 2 {
		expectRefusal(t, errorOf(d.Send(ctx, thread.ID, record.Send{Prompt: "say"})), record.ThreadBusy, "being merged")
		d.Signal(os.Kill)
		d.Serve()
	}
	w.Serve()
	p.awaitNoChores()
	p.edit(thread.ID, `test -z "$(git status --porcelain)" && cat c`)
	p.expectChanged(thread.ID)
}
