package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func TestAWorktreeIsReadyToWorkIn(t *testing.T) {
	t.Parallel()
	const setup = `git submodule -q update --init && echo "$GREETING" | tee -a built && (touch ~/outside || :)`
	p := newProject(rig.Start(t, "[[project]]", `path = "~/project"`, "setup = '"+setup+"'"),
		`git init -q ../library; (cd ../library; echo lent > file; git add .; git commit -qm a); git submodule -q add ../library sub
		printf '.env\nother\nbuilt\n' > .gitignore; printf '\357\273\277.env\r\n' > .worktreeinclude; echo secret > .env; touch other`)
	for _, mode := range []record.Mode{record.ModeAuto, record.ModeAsk} {
		create := record.CreateThread{Cwd: p.dir, Mode: mode, Isolation: record.IsolationWorktree, Env: map[string]string{"GREETING": "hello"}}
		thread := rig.Must(p.CreateThread(p.Context(), create)).ID
		p.edit(thread, "test ! -e other")
		rig.Must(p.Stop(p.Context(), thread))
		if said := p.edit(thread, "cat .env sub/file built && echo $GREETING").Result; said != "secret\nlent\nhello\nhello\nok\n" {
			t.Errorf("in %s, it has %q", mode, said)
		}
		if _, err := os.Stat(filepath.Join(p.Home, "outside")); (err == nil) != (mode == record.ModeAsk) {
			t.Errorf("in %s, the setup's file outside gives %v", mode, err)
		}
		if left := rig.Must(p.DeleteThreadAndReport(p.Context(), thread)); len(left.KeptWorktrees) > 0 {
			t.Errorf("what was only provided has kept %+v", left)
		}
	}
	p.expect(p.dir, "git status -s; git -C sub status -s; git worktree list | wc -l", "1")
}

func TestASetupThatFailsFailsTheRunAndOneThatIsStoppedEnds(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t, "[[project]]", `path = "~/project"`, `setup = "echo no such package; test -e ~/mended; test -e ~/mended && touch ~/begun && sleep 600"`), "touch file")
	thread := p.isolated(record.Branching{}).ID
	if run := p.Finish(thread, "say ready"); run.Status != record.Failed || !strings.Contains(run.Error, "no such package") {
		t.Errorf("the run is %+v", run)
	}
	putFiles(p.Daemon, "", "mended")
	p.Prompt(thread, "say ready")
	p.Await("the setup to begin again", func() bool { return p.in(p.Home, "find begun 2>/dev/null || :") != "" })
	rig.Must(p.Stop(p.Context(), thread))
	p.AwaitNoProcesses()
}

func TestAWorktreeBeginsWhereItIsTold(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), "echo first > file")
	p.in(p.dir, "git branch old; echo second > file; git commit -qam second; echo mine >> file; echo mine > new")
	p.expect(p.isolated(record.Branching{Base: "old", Branch: "topic"}).Cwd, "git branch --show-current; cat *", "topic\nfirst")
	along := p.isolated(record.Branching{WithChanges: true})
	p.expect(along.Cwd, "git branch --show-current; git status -s", "reeve/fix-it\n M file\n?? new")
	p.edit(along.ID, "echo agent >> file")
	if files := rig.Must(p.Changes(p.Context(), along.ID)); len(files) != 1 || files[0].Added != 1 {
		t.Errorf("its work is %+v", files)
	}
	rig.Must(p.Merge(p.Context(), along.ID, record.Merge{}))
	p.expect(p.dir, "cat file new; git status -s", "second\nmine\nagent\nmine")

	for _, bad := range []record.Branching{{Base: "--all"}, {Base: "none"}, {Branch: "main"}, {Branch: "main/a"}, {Branch: "a b"}, {Branch: "-f"}, {Base: "old", WithChanges: true}} {
		if _, err := p.CreateThread(p.Context(), record.CreateThread{Cwd: p.dir, Branching: bad}); !errors.Is(err, record.Invalid) {
			t.Errorf("%+v got %v", bad, err)
		}
	}
	p.expect(p.dir, "git worktree list | wc -l", "3")
}

func TestEightWorktreesAreMadeAtOnce(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), "touch file")
	p.in(p.dir, "git branch reeve")
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if _, err := p.CreateThread(p.Context(), record.CreateThread{Cwd: p.dir, Isolation: record.IsolationWorktree, Title: "same"}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	p.expect(p.dir, "git branch --list 'reeve-same*' | wc -l; ls ~/data/worktrees/*/file | wc -l", "8\n8")
}

func TestAKillWhileAWorktreeIsMadeLeaksNothing(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), "echo '* filter=slow' > .gitattributes")
	p.in(p.dir, fmt.Sprintf(`git config --global filter.slow.smudge 'touch ~/begun; while kill -0 %d; do sleep 0.01; done; cat'`, p.Process().Pid))
	var group sync.WaitGroup
	killed := p.Client
	group.Go(func() {
		if _, err := killed.CreateThread(p.Context(), record.CreateThread{Cwd: p.dir, Isolation: record.IsolationWorktree}); err == nil {
			t.Error("it was made")
		}
	})
	p.Await("the checkout to begin", func() bool { return p.in(p.Home, "find begun 2>/dev/null || :") != "" })
	p.Signal(os.Kill)
	group.Wait()
	p.Serve()
	p.awaitNoChores()
	p.expect(p.dir, "git branch; ls -A .git/worktrees ~/data/worktrees | grep -v : || :", "* main")
}

func TestPruningKeepsAllWork(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), "echo a > file")
	unused, changed, busy, orphan := p.isolated(record.Branching{}), p.isolated(record.Branching{}), p.isolated(record.Branching{}), p.isolated(record.Branching{})
	p.edit(changed.ID, "echo b > file")
	p.edit(orphan.ID, "git commit -q --allow-empty -m mine")
	p.Check(p.DeleteThread(p.Context(), orphan.ID))
	p.Prompt(busy.ID, "ask ls")
	p.Asked(busy.ID)
	want := map[string]string{unused.Cwd: "", changed.Cwd: "not committed", busy.Cwd: "work to do", orphan.Cwd: "no other branch"}
	all := rig.Must(p.PruneWorktrees(p.Context()))
	for _, w := range all {
		_, err := os.Stat(w.Path)
		if !strings.Contains(w.Keep, want[w.Path]) || w.Removed != (w.Path == unused.Cwd) || w.Removed == (err == nil) || w.Size == 0 || len(all) != len(want) {
			t.Errorf("of %d, one is %+v, and its folder gives %v", len(all), w, err)
		}
	}
}

func TestDeletingAFamilyRemovesTheRefsOfAChildThatSharedItsWorktree(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), "touch file")
	for _, prune := range []bool{false, true} {
		thread := p.isolated(record.Branching{})
		p.awaitWake(rig.Must(p.Delegate(p.Context(), thread.ID, record.Delegate{Task: "say done"})))
		if prune {
			rig.Must(p.PruneWorktrees(p.Context()))
		}
		p.Check(p.DeleteThread(p.Context(), thread.ID))
		p.expect(p.dir, "git for-each-ref --format='%(refname)'", "refs/heads/main")
	}
}

func TestAKillWhileADeletedThreadsWorktreeIsRemovedLeavesNoCheckpoint(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), "touch file; git config --global core.filesRefLockTimeout 60000")
	thread := p.isolated(record.Branching{})
	p.edit(thread.ID, "true")
	lock := ".git/refs/heads/" + thread.Worktree.Branch + ".lock" // for which the last step of the removal waits
	p.in(p.dir, "touch "+lock)
	deleted := make(chan error)
	killed := p.Client
	go func() { deleted <- killed.DeleteThread(p.Context(), thread.ID) }()
	p.Await("the removal to begin", func() bool { return p.in(p.dir, "ls -A .git/worktrees") == "" })
	p.Signal(os.Kill)
	if <-deleted == nil {
		t.Fatal("the deletion was not cut short")
	}
	p.in(p.dir, "rm "+lock)
	p.Serve()
	p.awaitNoChores()
	p.expect(p.dir, "git for-each-ref --format='%(refname)'", "refs/heads/main")
}

func TestAnAgentCannotSteerWhereGitWrites(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), "mkdir sub; touch sub/file")
	thread := rig.Must(p.CreateThread(p.Context(), record.CreateThread{Cwd: p.dir + "/sub", Mode: record.ModeAuto, Isolation: record.IsolationWorktree})).ID
	p.edit(thread, "ln -s ~/marker ~/project/.git/logs/refs/heads/file && ln -s ~ ~/project/.git/logs/refs/heads/folder")
	for _, branch := range []string{"file", "folder/marker"} {
		if _, err := p.Delegate(p.Context(), thread, record.Delegate{Task: "say hello", Branching: record.Branching{Branch: branch}}); err == nil {
			t.Errorf("the branch %s was made", branch)
		}
	}
	p.in(p.Home, "test ! -e marker")

	p.edit(thread, "git init -q")
	rig.Must(p.Stop(p.Context(), thread))
	if run := p.edit(thread, "echo a > file"); !strings.Contains(p.patch(run.ID), "sub/file") {
		t.Errorf("in a repository of its own, it has %+v", run.Changes)
	}
}
