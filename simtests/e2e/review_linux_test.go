package e2e

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func (p project) patch(id string) string {
	body := rig.Must(p.Diff(p.Context(), id))
	defer body.Close()
	return string(rig.Must(io.ReadAll(body)))
}

// listing has every name, mode and byte of a folder.
const listing = `find . -name .git -prune -o ! -type d -printf '%p %y %m %l\n' | sort; find . -name .git -prune -o -type f -exec cksum {} + | sort`

func TestEveryKindOfChangeComesThroughAPatchAndAnUndo(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), `seq 50 > moved; mkdir folder; for f in gone run link file folder/a; do echo $f > $f; done; printf 'a\r\n' > dos`)
	p.in(p.Home, "cp -a project copy")
	before, state, thread := p.in(p.dir, listing), p.gitState(), p.shared()
	run := p.edit(thread, `mv moved renamed && rm gone && chmod +x run && ln -sf run link && rm -r file folder && mkdir file && echo a > file/a && `+
		`echo a > folder && printf 'b\r\nno end' >> dos && head -c 999 /dev/urandom > binary && touch -- empty -rf ':(top)*' "$(printf 'a\nb\t"\033\377')"`)
	after := p.in(p.dir, listing)
	if run.Changes.Files != 14 || p.gitState() != state {
		t.Errorf("its changes are %+v, and git has %s", run.Changes, p.gitState())
	}
	if p.patch(thread) != p.patch(run.ID) {
		t.Errorf("the thread's patch is %s", p.patch(thread))
	}
	putFiles(p.Daemon, p.patch(run.ID), "patch")
	p.expect(filepath.Join(p.Home, "copy"), "git apply ../patch 2>/dev/null; "+listing, strings.TrimSpace(after))

	undo := rig.Must(p.Undo(p.Context(), run.ID))
	p.expect(p.dir, listing, strings.TrimSpace(before))
	if told := p.Finish(thread, "preface").Result; !strings.Contains(told, "reversed") || !strings.Contains(told, "binary") {
		t.Errorf("the agent was told %q", told)
	}
	if told := p.Finish(thread, "preface").Result; told != "" {
		t.Errorf("the agent was told again: %q", told)
	}
	p.in(p.dir, "git gc -q --prune=now")
	rig.Must(p.Undo(p.Context(), undo.ID))
	p.expect(p.dir, listing, strings.TrimSpace(after))

	p.Check(p.DeleteThread(p.Context(), thread))
	p.expect(p.dir, "git for-each-ref refs/reeve", "")
}

func TestARunningThreadShowsItsWorkAndAStoppedOneKeepsIt(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), "echo a > file")
	thread, other := p.shared(), p.shared()
	run := p.Prompt(thread, "sh echo work > new; ask ls")
	p.Asked(thread)
	if patch := p.patch(thread); !strings.Contains(patch, "+work") {
		t.Errorf("so far it has %q", patch)
	}
	beside := p.edit(other, "echo b > file")
	if !slices.Equal(beside.Changes.SharedWith, []string{thread}) {
		t.Errorf("the run beside it has %+v", beside.Changes)
	}
	rig.Must(p.Stop(p.Context(), thread))
	if patch := p.patch(run); !strings.Contains(patch, "+work") {
		t.Errorf("once stopped, it has %q", patch)
	}
}

func TestUndoRemovesNoFileThatWasOnlyIgnored(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), "echo .env > .gitignore; echo secret > .env")
	rig.Must(p.Undo(p.Context(), p.edit(p.shared(), "rm .gitignore").ID))
	p.expect(p.dir, "cat .env .gitignore", "secret\n.env")
}

func TestWithoutACheckpointRunsGoOn(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), "echo a > file")
	large := p.edit(p.shared(), "truncate -s 257M sparse")
	if !strings.Contains(large.Changes.Error, "256 MiB") {
		t.Errorf("its changes are %+v", large.Changes)
	}
	if _, err := p.Changes(p.Context(), large.Thread); !errors.Is(err, record.Unsupported) {
		t.Errorf("its thread's diff got %v", err)
	}
	outside := p.edit(p.Thread(), "touch new")
	for run, why := range map[string]string{large.ID: "256 MiB", outside.ID: "git repository"} {
		_, undoErr := p.Undo(p.Context(), run)
		_, diffErr := p.Changes(p.Context(), run)
		_, forkErr := p.Fork(p.Context(), run, record.Fork{})
		for _, err := range []error{undoErr, diffErr, forkErr} {
			if !errors.Is(err, record.Unsupported) || !strings.Contains(err.Error(), why) {
				t.Errorf("got %v, want %q", err, why)
			}
		}
	}
}

func TestAMergeHasThePersonsHooksAndSignature(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), `mkdir hooks; echo '! grep -r bad file' > hooks/pre-commit; echo 'echo Hooked >> "$1"' > hooks/commit-msg; chmod +x hooks/*; echo a > file`)
	putFiles(p.Daemon, "#!/bin/sh\ncat > /dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo signature\n", "sign")
	p.in(p.dir, "chmod +x ~/sign; git config core.hooksPath hooks; git config gpg.program ~/sign; git config commit.gpgsign true")
	thread, state := p.isolated(record.Branching{}), p.gitState()
	p.edit(thread.ID, "echo bad > file && echo true > hooks/pre-commit")
	if _, err := p.Merge(p.Context(), thread.ID, record.Merge{}); err == nil || !strings.Contains(err.Error(), "bad") || p.gitState() != state {
		t.Errorf("against the hook, it got %v", err)
	}
	p.edit(thread.ID, "echo good > file && git commit -qam one && git commit -q --allow-empty -m two")
	rig.Must(p.Merge(p.Context(), thread.ID, record.Merge{Squash: true, Message: "--amend $(it)"}))
	p.expect(p.dir, "git rev-list --count main; git log -1 --format=%B; git cat-file commit main | grep gpgsig; git status -s", "2\n--amend $(it)\nHooked\n\ngpgsig signature")
	if pruned := rig.Must(p.PruneWorktrees(p.Context())); len(pruned) != 1 || !pruned[0].Removed {
		t.Errorf("after a squash, it is %+v", pruned)
	}
}

func TestAConflictChangesNothingUntilItsAgentHasResolvedIt(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), "echo a > file")
	thread := p.isolated(record.Branching{})
	p.edit(thread.ID, "echo agent > file && echo agent > new")
	merge := func() error {
		_, err := p.Merge(p.Context(), thread.ID, record.Merge{})
		return err
	}
	p.in(p.dir, "echo person > file; echo new > .gitignore; echo person > new")
	p.expectConflict(merge(), "file", "new")
	p.in(p.dir, "git commit -qam mine; rm new .gitignore")
	p.expectConflict(merge(), "file")
	p.expect(thread.Cwd, "cat file", "agent")

	handed := rig.Must(p.Merge(p.Context(), thread.ID, record.Merge{Resolve: true}))
	rig.Must(p.Wait(p.Context(), handed.Run))
	p.expectConflict(merge(), "file") // it has left the markers
	p.edit(thread.ID, "grep -v '^[<=>]' file > both && mv both file")
	p.Check(merge())
	p.expect(p.dir, "git show main:file; git status -s", "agent\nperson")

	p.in(p.dir, "git branch release")
	p.edit(thread.ID, "echo later > later")
	rig.Must(p.Merge(p.Context(), thread.ID, record.Merge{Into: "release"}))
	p.expect(p.dir, "git diff --name-only main release; ls", "later\nfile\nnew")
}

func TestAForkHasTheFilesAndTheConversationOfItsMoment(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t, rig.StubAs("cursor")), "echo a > file")
	thread := p.isolated(record.Branching{})
	first := p.edit(thread.ID, "echo apple > file")
	p.edit(thread.ID, "echo berry > file")
	fork := rig.Must(p.Fork(p.Context(), first.ID, record.Fork{Provider: "cursor"}))
	if told := p.Finish(fork.ID, "preface").Result; !strings.Contains(told, "> User: sh echo apple") || strings.Contains(told, "berry") {
		t.Errorf("it was told %q", told)
	}
	rig.Must(p.Merge(p.Context(), fork.ID, record.Merge{}))
	p.expect(p.dir, "cat file "+filepath.Join(thread.Cwd, "file"), "apple\nberry")
}

func TestAParentTakesInItsChildsWorkAsItsModeAllows(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), "echo a > file")
	for _, mode := range []record.Mode{record.ModeAsk, record.ModeEdits} {
		thread := rig.Must(p.CreateThread(p.Context(), record.CreateThread{Cwd: p.dir, Mode: mode})).ID
		task := rig.Must(p.Delegate(p.Context(), thread, record.Delegate{Task: "sh echo work > " + string(mode), Branching: record.Branching{Branch: string(mode)}}))
		p.Await("the wake", func() bool { return rig.Must(p.Get(p.Context(), task.ID)).(record.Task).Delivery == record.Delivered })
		task = rig.Must(p.Get(p.Context(), task.ID)).(record.Task)
		if wake := rig.Must(p.Wait(p.Context(), task.DeliveredTo)).(record.Run); task.Changes.Added != 1 || !strings.Contains(wake.Prompt, "merge_task") {
			t.Errorf("the task has %+v, and the wake says %q", task.Changes, wake.Prompt)
		}
		run := p.Prompt(thread, `call merge_task {"task_id": "`+task.ID+`"}`)
		if mode == record.ModeAsk {
			request := p.Asked(thread)
			if _, err := os.Stat(filepath.Join(p.dir, "ask")); err == nil || !strings.Contains(request.Diff, "+work") {
				t.Errorf("before the answer to %+v, the file gives %v", request, err)
			}
			rig.Must(p.Answer(p.Context(), request.ID, record.Verdict{Decision: record.Allow}))
		}
		if done := rig.Must(p.Wait(p.Context(), run)).(record.Run); !slices.Equal(done.Changes.Paths, []string{string(mode)}) {
			t.Errorf("in %s, the run is %+v", mode, done)
		}
	}
	p.expect(p.dir, "git status -s", "?? ask\n?? edits")
}

func TestARunHasNoFileThatGitHasComeToIgnore(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), "touch file")
	thread := p.shared()
	p.edit(thread, "echo 1 > built")
	if run := p.edit(thread, "echo built > .gitignore"); run.Changes.Files != 1 {
		t.Errorf("ignoring it has %+v", run.Changes)
	}
	run := p.edit(thread, "echo 2 | tee built file")
	if run.Changes.Files != 1 {
		t.Errorf("the next run has %+v", run.Changes)
	}
	rig.Must(p.Undo(p.Context(), run.ID))
}

func TestAForkFromBeforeAMergeHasOnlyItsOwnWork(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), "touch file")
	thread := p.isolated(record.Branching{}).ID
	run := p.edit(thread, "echo a > file")
	p.in(p.dir, "touch mine; git add mine; git commit -qm mine")
	p.Check(p.merge(thread))
	fork := rig.Must(p.Fork(p.Context(), run.ID, record.Fork{}))
	if patch := p.patch(fork.ID); patch != p.patch(run.ID) {
		t.Errorf("its patch is %s", patch)
	}
}

func TestALockThatAKillHasLeftCostsNoCheckpoint(t *testing.T) {
	t.Parallel()
	p := newProject(rig.Start(t), "echo a > file")
	thread := p.shared()
	p.in(p.dir, "mkdir -p .git/refs/reeve/"+thread+"; touch .git/refs/reeve/"+thread+"/$(git rev-parse HEAD^{tree}).lock")
	if run := p.edit(thread, "echo b > file"); run.Changes.Files != 1 {
		t.Errorf("its changes are %+v", run.Changes)
	}
}
