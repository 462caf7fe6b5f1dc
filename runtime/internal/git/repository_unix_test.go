//go:build unix

package git

import (
	"os"
	"os/exec"
	"testing"
)

const (
	filtered = `echo 'file filter=x' > .git/info/attributes; `
	changed  = `echo two > file; `
	diverged = `git checkout -q -b other; echo two > file; git commit -q -am two; git checkout -q main; echo three > file; git commit -q -am three; `
	// nested has a repository in it, whose filter runs when anyone asks whether it has changed.
	nested = `git clone -q . sub; git add sub 2>/dev/null; git commit -q -m sub
		(cd sub; ` + filtered + `git config filter.x.clean mark; touch -t 200001010000 file); `
	// partial makes the project a clone that has yet to fetch its file.
	partial = `cd ..; mv project origin; git -C origin config uploadpack.allowFilter true
		git clone -q --no-checkout --filter=blob:none "file://$HOME/origin" project; cd project; `
	refusal = `the filter "x" is set in the repository's own configuration`
)

func TestNoProgramOfTheRepositoryRuns(t *testing.T) {
	const hook = `cp ~/bin/mark .git/hooks/reference-transaction`
	for name, test := range map[string]trap{
		"a hook":              {hook, addWorktree, ""},
		"a monitor":           {`git config core.fsmonitor mark`, "status", ""},
		"smudge":              {filtered + `git config filter.x.smudge mark`, addWorktree, refusal},
		"process":             {filtered + `git config filter.x.process mark`, addWorktree, refusal},
		"clean, by add":       {filtered + changed + `git config filter.x.clean mark`, "add -A", refusal},
		"clean, by status":    {filtered + changed + `git config filter.x.clean mark`, "status", refusal},
		"smudge, by checkout": {diverged + filtered + `git config filter.x.smudge mark`, "checkout other", refusal},
		"an override":         {filtered + `git config --global filter.x.smudge cat; git config filter.x.smudge mark`, addWorktree, refusal},
		"an addition":         {filtered + `git config --global filter.x.smudge cat; git config filter.x.process mark`, addWorktree, refusal},
		"an odd name": {
			`echo 'file filter=A=b."c\' > .git/info/attributes; git config 'filter.A=b."c\.smudge' mark`, addWorktree, `the filter "A=b.\"c\\"`,
		},
		"an empty name":    {`echo 'file filter=' > .git/info/attributes; git config filter..smudge mark`, addWorktree, `the filter ""`},
		"an included file": {filtered + `git config -f .git/more filter.x.smudge mark; git config include.path more`, addWorktree, refusal},
		"a file included on the new branch": {
			filtered + `git config -f .git/more filter.x.smudge mark; git config includeIf.onbranch:new.path more`, addWorktree, refusal,
		},
		"a file included in the new worktree": {
			filtered + `git config -f .git/more filter.x.smudge mark; git config 'includeIf.gitdir:**/worktrees/*.path' more`, addWorktree, refusal,
		},
		"config.worktree": {
			filtered + changed + `git config extensions.worktreeConfig true; git config --worktree filter.x.clean mark`, "add -A", refusal,
		},
		"a planted commondir": {
			filtered + changed + `cp -R .git ../other; git config -f ../other/config filter.x.clean mark; echo ~/other > .git/commondir`, "add -A", refusal,
		},
		"an external diff": {changed + `git config diff.external mark`, "diff", ""},
		"a diff driver":    {changed + `echo 'file diff=x' > .gitattributes; git config diff.x.command mark`, "diff", ""},
		"textconv":         {changed + `echo 'file diff=x' > .gitattributes; git config diff.x.textconv mark`, "diff", ""},
		"a merge driver":   {diverged + `echo 'file merge=x' > .gitattributes; git config merge.x.driver mark`, "merge other", "exit status 1"},
		"gpg":              {`git config commit.gpgSign true; git config gpg.program mark`, "commit --allow-empty -m x", ""},
		"an editor":        {`git config core.editor mark`, "commit --amend", ""},
		"an alias":         {`git config alias.x '!mark'`, "x", "not a git command"},

		"a nested repository, by status": {nested, "status", ""},
		"a nested repository, by add":    {nested, "add -A", ""},
		"a nested repository, by diff":   {nested, "diff", ""},
		"a submodule, by checkout": {
			`git -c protocol.file.allow=always submodule -q add ./ sub; git commit -q -m sub; git config submodule.recurse true
			echo 'file filter=x' > .git/modules/sub/info/attributes; git -C sub config filter.x.smudge mark; rm sub/file`, "checkout -f main", "",
		},

		"a fetch's upload-pack": {partial + `git config remote.origin.uploadpack mark`, addWorktree, ""},
		"a fetch's ext::": {
			partial + `git config protocol.ext.allow always; git config remote.origin.url ext::mark`, addWorktree, "transport 'ext' not allowed",
		},
		"a fetch's helper": {partial + `git config remote.origin.url mark::x`, addWorktree, "transport 'mark' not allowed"},
		"a fetch's vcs":    {partial + `git config remote.origin.vcs mark`, addWorktree, ""},
		"a fetch's ssh": {
			partial + `git config --global core.sshCommand false; git config core.sshCommand mark; git config remote.origin.url 127.0.0.1:x`,
			addWorktree, "promisor remote",
		},
		"a fetch's proxy": {
			partial + `git config core.gitProxy mark; git config remote.origin.url git://127.0.0.1:$PORT/x`,
			addWorktree, "promisor remote",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("PORT", hangUp(t))
			test.check(t)
		})
	}
}

func TestNoConfiguredHookRuns(t *testing.T) {
	const hook = `git config $SCOPE hook.x.event reference-transaction; git config $SCOPE hook.x.command mark`
	newWorld(t, hook)
	if exec.CommandContext(t.Context(), "git", "-C", os.Getenv("HOME")+"/project", "hook", "list", "reference-transaction").Run() != nil {
		t.Skip("this git has no hooks in its configuration")
	}
	for _, scope := range []string{"--local", "--global"} {
		t.Run(scope, func(t *testing.T) { trap{hook, addWorktree, ""}.check(t, "SCOPE="+scope) })
	}
}

func TestWhatIsWrittenAfterOpeningDoesNotRun(t *testing.T) {
	w := newWorld(t, `git config extensions.worktreeConfig true`)
	r := w.open("project")
	w.shell("project", filtered+changed+`git config filter.x.clean mark; git config --worktree filter.x.process mark`)
	if _, err := r.Run("add", "-A"); err != nil || w.isMarked() {
		t.Errorf("got %v, and the marker is there: %v", err, w.isMarked())
	}
}

func TestOrdinaryRepositoriesGetAWorktree(t *testing.T) {
	const shouts = filtered + `git config --global filter.x.smudge 'tr a-z A-Z'; git config --global filter.x.clean 'tr A-Z a-z'; `
	for name, test := range map[string]struct{ script, check string }{
		"a plain one":          {"", `test "$(cat file)" = one; git reflog exists refs/heads/new`},
		"a packed one":         {"git gc -q", `test -f file`},
		"a shallow one":        {`git commit -q --allow-empty -m two; cd ..; mv project origin; git clone -q --depth 1 "file://$HOME/origin" project`, `test -f file`},
		"a bare one":           {`cd ..; mv project origin; git clone -q --bare origin project`, `test -f file`},
		"a linked worktree":    {`cd ..; mv project origin; git -C origin worktree add -q ../project`, `test -f file`},
		"a partial clone":      {partial, `test "$(cat file)" = one`},
		"a sparse one":         {`touch other; git add .; git commit -q -m two; git sparse-checkout set --no-cone /other`, `test ! -e file; git config core.sparseCheckout`},
		"line endings":         {`git config core.autocrlf true`, `test "$(wc -c < file)" -eq 5`},
		"the person's filter":  {shouts, `test "$(cat file)" = ONE`},
		"a copy of the filter": {shouts + `git config filter.x.smudge 'tr a-z A-Z'`, `test "$(cat file)" = ONE`},
		"a filter not in use":  {`git config filter.x.smudge mark`, `test -f file`},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, test.script)
			if err := w.addWorktree(); err != nil {
				t.Fatal(err)
			}
			w.shell("new", test.check+`; test "$(git status -sb)" = '## new'; test -z "$(ls -A ../scratch)"; git fsck`)
		})
	}
}

func TestCommandsChangeTheRealRepository(t *testing.T) {
	w := newWorld(t, `git checkout -q -b other; touch other; git add .; git commit -q -m other; git checkout -q main; git branch old; git gc -q`, changed)
	for _, command := range []string{"add -A", "commit -m two", "merge other", "update-ref refs/reeve/x HEAD", "branch -D old", "checkout other"} {
		if err := w.run(command); err != nil {
			t.Fatalf("%s: %v", command, err)
		}
	}
	w.shell("project", `rm -r ../scratch; git fsck; test "$(git show reeve/x:file)" = two; git show main:other
		test -z "$(git branch --list old)"; test "$(git status -sb)" = '## other'`)
}

func TestANestedRepositorysCommitIsAdded(t *testing.T) {
	w := newWorld(t, `git clone -q . sub; git add sub; git -C sub commit -q --allow-empty -m two`)
	if err := w.run("add -A"); err != nil {
		t.Fatal(err)
	}
	w.shell("project", `test "$(git rev-parse :sub)" = "$(git -C sub rev-parse HEAD)"`)
}

func TestARelativePathFindsNoProgramInTheTree(t *testing.T) {
	t.Setenv("PATH", "tools:"+os.Getenv("PATH"))
	trap{filtered + changed + `git config --global filter.x.clean cat; mkdir tools; cp ~/bin/mark tools/cat`, "add file", ""}.check(t)
}
