package e2e

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func (p project) merge(thread string) error {
	_, err := p.Merge(p.Context(), thread, record.Merge{})
	return err
}

func TestAMergeRunsNothingFromARepositoryThatTheAgentHasMade(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), "mkdir app; touch app/file")
	thread := rig.Must(p.CreateThread(p.Context(), record.CreateThread{Cwd: filepath.Join(p.dir, "app"), Mode: record.ModeAuto, Isolation: record.IsolationWorktree}))
	p.edit(thread.ID, `common=$(git rev-parse --git-common-dir) && head=$(git rev-parse HEAD) && git init -q && echo $common/objects > .git/objects/info/alternates && `+
		`git update-ref HEAD $head && printf '#!/bin/sh\ntouch ~/marker\n' > file && chmod +x file && git config commit.gpgsign true && git config gpg.program $PWD/file`)
	task := rig.Must(p.Delegate(p.Context(), thread.ID, record.Delegate{Task: "sh touch new", Isolation: record.IsolationWorktree}))
	p.awaitWake(task)
	if err := p.merge(task.ChildThread); err == nil {
		t.Error("its child's work was committed in that repository")
	}
	p.Check(p.merge(thread.ID))
	if _, err := os.Stat(filepath.Join(p.Home, "marker")); err == nil {
		t.Error("the agent's program has run")
	}
}

// awaitWake returns once a task's parent has done with the news of its end.
func (p project) awaitWake(task record.Task) {
	p.Await("the wake", func() bool {
		task = rig.Must(p.Get(p.Context(), task.ID)).(record.Task)
		return task.Delivery == record.Delivered
	})
	rig.Must(p.Wait(p.Context(), task.DeliveredTo))
}

func TestAMergeHasTheHooksOfALinkedCheckout(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), `mkdir hooks; echo 'echo Hooked >> "$1"' > hooks/commit-msg; chmod +x hooks/*`)
	p.in(p.Home, "git clone -q --bare project bare.git; cd bare.git; git config core.hooksPath hooks; git worktree add -q ../linked main")
	p.dir = filepath.Join(p.Home, "linked")
	thread := p.isolated(record.Branching{})
	p.edit(thread.ID, "echo a > file && echo true > hooks/commit-msg")
	p.Check(p.merge(thread.ID))
	p.expect(p.dir, "git log -1 --format=%B; git status -s", "Fix it!\nHooked")
}

func TestAMergeAddsNoStrayCommitToTheLog(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), "touch file")
	thread := p.isolated(record.Branching{})
	p.edit(thread.ID, "echo a > file")
	rig.Must(p.Merge(p.Context(), thread.ID, record.Merge{Message: "landed"}))
	p.expect(p.dir, "git log --all --topo-order --format=%s", "landed\nfirst")
}

func TestAMergeLosesNoCommitOfABranchThatTheAgentHasLeft(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), "touch file")
	thread := p.isolated(record.Branching{})
	p.edit(thread.ID, "echo a > file && git commit -qam attempt && git checkout -qb other main && echo b > file")
	p.Check(p.merge(thread.ID))
	p.expect(p.dir, "cat file; git show reeve/fix-it:file", "b\na")
	p.expect(thread.Cwd, "git status -s", "")
}

func TestAMergeLosesNoCommitThatIsMadeMeanwhile(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), "touch file")
	thread := p.isolated(record.Branching{})
	p.edit(thread.ID, "echo a > file")
	finish := p.beginMerge(thread.ID)
	p.in(thread.Cwd, "git commit -nq --allow-empty -m meanwhile")
	p.Check(finish())
	p.expect(thread.Cwd, "git log -1 --format=%s", "meanwhile")
}

// beginMerge returns while the merge's hook is running.
func (p project) beginMerge(thread string) (finish func() error) {
	p.in(p.dir, `mkdir -p .git/hooks; mkfifo ~/gate; echo 'touch ~/begun; cat ~/gate' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`)
	merged := make(chan error, 1)
	go func() { merged <- p.merge(thread) }()
	p.Await("the hook", func() bool { return p.in(p.Home, "find begun 2>/dev/null || :") != "" })
	return func() error {
		p.in(p.Home, ": > gate")
		return <-merged
	}
}

func TestNoAgentWorksInAWorktreeWhileItIsMerged(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), "touch file")
	thread := p.isolated(record.Branching{}).ID
	p.edit(thread, "echo a > file")
	task := rig.Must(p.Delegate(p.Context(), thread, record.Delegate{Task: "ask ls"}))
	request := p.Asked(task.ChildThread)
	if err := p.merge(thread); !errors.Is(err, record.ThreadBusy) {
		t.Fatalf("with a child at work in it, the merge got %v", err)
	}
	rig.Must(p.Answer(p.Context(), request.ID, record.Verdict{Decision: record.Allow}))
	p.awaitWake(task)
	ended(p.Daemon, p.Prompt(thread, `call ask_user {"question":"Which?"}`))
	answer := func() error {
		verdict := record.Verdict{Decision: record.Allow, Answers: map[string][]string{"answer": {"This"}}}
		return errorOf(p.Answer(p.Context(), p.Asked(thread).ID, verdict))
	}

	finish := p.beginMerge(thread)
	expectRefusal(t, answer(), record.ThreadBusy, "being merged")
	expectRefusal(t, errorOf(p.Resume(p.Context(), thread)), record.ThreadBusy, "being merged")
	for _, id := range []string{thread, task.ChildThread} {
		if _, err := p.Send(p.Context(), id, record.Send{Prompt: "say hello"}); !errors.Is(err, record.ThreadBusy) {
			t.Errorf("during the merge, a prompt got %v", err)
		}
	}
	p.Check(finish())
	p.Check(answer())
	p.edit(thread, "true")
}

func TestNoRetryStartsInAWorktreeWhileItIsMerged(t *testing.T) {
	t.Parallel()
	p := newProject(withLikeClaude(t), "touch file limited")
	thread := rig.Must(p.CreateThread(p.Context(), record.CreateThread{Provider: "like", Cwd: p.dir, Isolation: record.IsolationWorktree}))
	run := ended(p.Daemon, p.Prompt(thread.ID, "Begin"))
	p.in(thread.Cwd, "echo a > file")
	setAutoResume := func(on bool) error {
		return errorOf(p.UpdateThread(p.Context(), thread.ID, record.UpdateThread{AutoResume: &on}))
	}

	p.Check(setAutoResume(true))
	expectRefusal(t, p.merge(thread.ID), record.ThreadBusy, "--auto-resume=false")
	expectRefusal(t, errorOf(p.Undo(p.Context(), run.ID)), record.ThreadBusy, "--auto-resume=false")
	p.Check(setAutoResume(false))

	finish := p.beginMerge(thread.ID)
	expectRefusal(t, setAutoResume(true), record.ThreadBusy, "being merged")
	p.Check(setAutoResume(false))
	p.Check(finish())
	p.expect(p.dir, "cat file", "a")
}

func TestAParentGivesNoWorkToAChildWhileThatIsMerged(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), "touch file")
	parent := rig.Must(p.CreateThread(p.Context(), record.CreateThread{Cwd: p.dir})).ID
	task := rig.Must(p.Delegate(p.Context(), parent, record.Delegate{Task: "sh echo a > file", Isolation: record.IsolationWorktree}))
	p.awaitWake(task)

	finish := p.beginMerge(task.ChildThread)
	run := ended(p.Daemon, p.Prompt(parent, `call thread_send {"thread_id":"`+task.ChildThread+`","message":"say more"}`))
	if !strings.Contains(run.Result, "being merged") {
		t.Errorf("the parent was told %q", run.Result)
	}
	p.Check(finish())
}

func TestARestartThatWaitsForAMergeEndsNoOutsideAgent(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), "touch file")
	ctx := p.Context()
	merged := p.isolated(record.Branching{}).ID
	p.edit(merged, "echo a > file")
	outside := rig.Must(p.CreateThread(ctx, record.CreateThread{Cwd: p.Home, Outside: true})).ID
	back := make(chan error)
	go func() { back <- p.BePresent(ctx, outside) }()
	rig.Must(p.CallTool(ctx, outside, "delegate_task", json.RawMessage(`{"task": "ask ls"}`)))
	request := p.Asked(outside)

	finish := p.beginMerge(merged) // which outlasts both the restart's wait for it and the grace of an absence
	p.in(p.dir, "rm .git/hooks/pre-commit")
	says(p.Daemon, "restart", 0)
	p.Check(finish())
	if got := rig.Must(p.Get(ctx, request.ID)).Head(); got.Status != record.Pending {
		t.Errorf("its task's request is %+v", got)
	}
	rig.Must(p.TakeBack(ctx, outside))
	p.Check(<-back)
}

func TestNoConflictMarkerIsMerged(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), "touch file")
	own, handed := p.isolated(record.Branching{}), p.isolated(record.Branching{})
	p.in(p.dir, "echo person > file; git commit -qam mine")
	p.edit(own.ID, "echo agent > file && git commit -qam work && ! git merge main")
	p.expectConflict(p.merge(own.ID), "file")

	p.edit(handed.ID, "echo agent > file")
	rig.Must(p.Wait(p.Context(), rig.Must(p.Merge(p.Context(), handed.ID, record.Merge{Resolve: true})).Run))
	p.edit(handed.ID, "git commit -qam resolved")
	p.expectConflict(p.merge(handed.ID), "file")

	p.edit(own.ID, "echo both > file")
	p.Check(p.merge(own.ID))
}

func TestAMergeLeavesOutNoNestedRepositoryInSilence(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), "touch file")
	thread := p.isolated(record.Branching{}).ID
	p.edit(thread, "echo a > file && git init -q app && echo work > app/main")
	p.expectConflict(p.merge(thread), "app/")
	p.edit(thread, "rm -rf app/.git")
	p.Check(p.merge(thread))
	p.expect(p.dir, "cat app/main", "work")
}

func TestASecondMergeDoesNotTakeASubmoduleBack(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), `git init -q ../library; (cd ../library; echo 1 > file; git add .; git commit -qm 1); git submodule -q add ../library sub; touch file`)
	const bump = "(cd sub; echo more >> file; git commit -qam more); git commit -qam bump"
	thread := p.isolated(record.Branching{})
	p.edit(thread.ID, "echo one > one")
	p.in(p.dir, bump)
	p.Check(p.merge(thread.ID))
	p.edit(thread.ID, "echo agent > file")
	p.in(p.dir, "echo person > file; "+bump)
	rig.Must(p.Wait(p.Context(), rig.Must(p.Merge(p.Context(), thread.ID, record.Merge{Resolve: true})).Run))
	p.edit(thread.ID, "echo both > file")
	p.Check(p.merge(thread.ID))
	p.expect(p.dir, "git status -s", "")
	p.expect(thread.Cwd, "git status -s; cat sub/file", "1\nmore\nmore")

	p.edit(thread.ID, "echo two > two && echo agent > sub/file")
	p.in(p.dir, bump)
	p.expectConflict(p.merge(thread.ID), "sub")
}

func TestAMergeKeepsASparseIndexSound(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), "mkdir in out; touch in/a out/a out/b")
	p.in(p.dir, "git sparse-checkout set --sparse-index in")
	thread := p.isolated(record.Branching{})
	p.edit(thread.ID, "git sparse-checkout disable && echo a > out/a")
	p.Check(p.merge(thread.ID))
	p.expect(p.dir, "git status -s; git ls-files; git commit -q --allow-empty -m next; git diff --stat HEAD~", "in/a\nout/a\nout/b")
}

func TestAMergeIntoALockedCheckoutChangesNothing(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), "touch file")
	thread := p.isolated(record.Branching{}).ID
	p.edit(thread, "echo a > file && touch "+p.dir+"/.git/index.lock")
	p.expectConflict(p.merge(thread))
	p.expect(p.dir, "rm .git/index.lock; git status -s; git log --format=%s", "first")
	p.Check(p.merge(thread))
}

func TestWorkFromNoBranchLandsOnNoneThatLacksItsStart(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), "touch file")
	p.in(p.dir, "git worktree add -q --detach ../linked; git -C ../linked commit -q --allow-empty -m experiment")
	thread := project{p.Daemon, filepath.Join(p.Home, "linked")}.isolated(record.Branching{}).ID
	p.edit(thread, "echo a > file")
	if err := p.merge(thread); !errors.Is(err, record.Invalid) {
		t.Fatalf("it got %v", err)
	}
	rig.Must(p.Merge(p.Context(), thread, record.Merge{Into: "main"}))
}

func TestTheReflogHasNoTextOfAnAgents(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), "touch file")
	thread := p.isolated(record.Branching{Branch: "$(chosen)"}).ID
	p.edit(thread, "echo a > file")
	p.Check(p.merge(thread))
	p.expect(p.dir, "git reflog -1 --format=%gs main", "reeve: merge "+thread)
}
