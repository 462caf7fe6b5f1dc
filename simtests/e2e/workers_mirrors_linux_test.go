package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func TestATurnIsFetchedHoweverManyPromptsWaitBehindIt(t *testing.T) {
	t.Parallel()
	d := rig.StartWithWorkers(t)
	p, w := newProject(d, "echo a > a"), d.StartWorker("far")
	thread := p.isolatedOn("far", record.Branching{})
	first := d.Prompt(thread.ID, "until "+w.Home+"/go; sh echo b > b")
	for range 25 {
		d.Prompt(thread.ID, "hang")
	}
	create(w.Daemon, "go")
	tree := ended(d, first).After.Tree
	p.awaitFetched(thread.ID)
	p.expect(p.dir, "git cat-file -p "+tree+":b", "b")
}

func TestAMirrorsBranchHasOnlyWhatItsSourcesHas(t *testing.T) {
	t.Parallel()
	d := rig.StartWithWorkers(t)
	p, w := newProject(d, "echo a > a"), d.StartWorker("far")
	p.in(p.dir, "git tag aside $(git commit-tree -p main -m aside main^{tree})")
	p.isolatedOn("far", record.Branching{Base: "aside"})
	p.expect(w.Data, "git -C as-worker/mirrors/* log --format=%s main", "first")
}

func TestAForkOfALostWorkerNeedsATurnsCommitAsWellAsItsFiles(t *testing.T) {
	t.Parallel()
	d := rig.StartWithWorkers(t)
	p, w := newProject(d, "echo a > a"), d.StartWorker("far")
	thread := p.isolatedOn("far", record.Branching{})
	p.edit(thread.ID, "echo b > b")
	head := p.edit(thread.ID, "git add b && git commit -qm b").After.Head
	p.awaitFetched(thread.ID)
	p.awaitNoChores()
	w.Signal(os.Kill)
	w.AwaitStatus(record.Away)
	// It is as if the worker had been lost just before that was fetched.
	p.in(p.dir, "git update-ref -d refs/reeve/"+thread.ID+"/"+head+"; git gc -q --prune=now; echo mine > mine; git add mine; git commit -qm mine")
	fork := rig.Must(d.Fork(d.Context(), thread.ID, record.Fork{Placement: on("local")}))
	p.expectChanged(fork.ID, "b")
}

func TestAThreadInASubdirectoryIsForkedOnceItsWorktreeIsGone(t *testing.T) {
	t.Parallel()
	d := rig.StartWithWorkers(t)
	p, ctx := newProject(d, "mkdir sub; echo a > sub/a"), d.Context()
	d.StartWorker("far")
	thread := project{d, p.dir + "/sub"}.isolatedOn("far", record.Branching{})
	p.edit(thread.ID, "echo b > b")
	p.in(p.dir, "rm -r "+thread.Worktree.Path)
	fork, err := d.Fork(ctx, thread.ID, record.Fork{})
	d.Check(err)
	p.edit(fork.ID, "cat a b")
}

func TestAnAgentOnAWorkerPutsNothingOnTheDaemonsMachine(t *testing.T) {
	t.Parallel()
	d := rig.StartWithWorkers(t)
	p := newProject(d, "echo a > a")
	d.StartWorker("far")
	thread := p.isolatedOn("far", record.Branching{})
	for _, how := range []string{`"isolation":"worktree"`, `"isolation":"shared"`} {
		if got := d.Finish(thread.ID, `call delegate_task {"task":"say","worker":"local",`+how+`}`); !strings.Contains(got.Result, "daemon's own machine") {
			t.Errorf("with %s, it was told %q", how, got.Result)
		}
	}
	if made := rig.Must(filepath.Glob(d.Data + "/worktrees")); len(made) > 0 {
		t.Errorf("it has made %v", made)
	}
}

func TestCheckpointsAreForgottenOnOneWorkerThoughAnotherNeverReturns(t *testing.T) {
	t.Parallel()
	d := rig.StartWithWorkers(t)
	p, ctx := newProject(d, "echo a > a"), d.Context()
	lost, back := d.StartWorker("lost"), d.StartWorker("back")
	parent, shared := p.isolatedOn("lost", record.Branching{}), lost.Thread()
	rig.Must(d.Delegate(ctx, parent.ID, record.Delegate{Task: "sh echo b > b", Isolation: record.IsolationWorktree, Placement: on("back"), WaitSeconds: 45}))
	d.Await("the parent to be woken", func() bool { return threadNow(d, parent.ID).Status == record.Idle })
	for _, w := range []*rig.Worker{lost, back} {
		w.Signal(os.Kill)
		w.AwaitStatus(record.Away)
	}
	rig.Must(d.DeleteThreadAndReport(ctx, parent.ID))
	back.Serve()
	d.Check(d.RemoveWorker(ctx, "lost"))
	p.awaitNoChores()
	expectRefusal(t, errorOf(d.Changes(ctx, shared)), record.Unavailable, "lost has been removed")
	p.expect(back.Data, "git -C as-worker/mirrors/* for-each-ref refs/reeve", "")
}
