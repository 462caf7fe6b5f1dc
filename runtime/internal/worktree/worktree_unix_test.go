//go:build unix

package worktree

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

const makeRepository = `
git init -q -b main library && git -C library commit -q --allow-empty -m first
git init -q -b main $FORMAT project && cd project
mkdir dir && echo one > file && echo one > dir/file && echo one > notebook && echo one > dos && echo one > run && chmod +x run && ln -s file link
echo ignored > .gitignore && printf 'notebook filter=strip\ndos eol=crlf\n' > .gitattributes && git config --global filter.strip.clean 'head -n 1'
[ -n "$FORMAT" ] || git submodule -q add ../library sub
git add . && git commit -q -m first`

func shell(t *testing.T, dir, script string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
}

// newWorktree is in a home directory that is a repository too.
func newWorktree(t *testing.T, format string) (project string, _ record.Worktree) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("FORMAT", format)
	shell(t, home, `git init -q; git config --global user.name A; git config --global user.email a@example.com; git config --global protocol.file.allow always`)
	shell(t, home, makeRepository)
	project = filepath.Join(home, "project")
	w, err := add(t, project, "w")
	if err != nil {
		t.Fatal(err)
	}
	return project, w
}

// add clears up after a failure, as a chore does.
func add(t *testing.T, project, name string) (noted record.Worktree, _ error) {
	order := Order{Dir: project, Scratch: t.TempDir()}
	start, _, err := Plan(order)
	if err != nil {
		return noted, err
	}
	checkout, err := Add(order, start, filepath.Join(project, "..", "worktrees", name), func(w record.Worktree) error { noted = w; return nil })
	if err != nil && noted.Path != "" {
		err = errors.Join(err, Discard(noted, noted.Commit, t.TempDir()))
	}
	return checkout.Worktree, err
}

func removeUnused(t *testing.T, w record.Worktree) error {
	if err := CheckUnused(w, nil, t.TempDir()); err != nil {
		return err
	}
	return Discard(w, Tip(w, t.TempDir()), t.TempDir())
}

func TestAWorktreeThatHoldsAnythingIsKept(t *testing.T) {
	const commit = "git commit -q --allow-empty -m mine"
	for name, test := range map[string]struct{ script, reason string }{
		"a new file":                   {"echo x > new", `not committed: "new"`},
		"an ignored file":              {"echo x > ignored", `"ignored"`},
		"a staged change":              {"echo x > file; git add file; echo one > file", "changes that are not committed"},
		"a deletion":                   {"rm file", "changes that are not committed"},
		"a submodule's folder":         {"echo x > sub/new", `submodule "sub", it has a file that is not committed: "new"`},
		"a submodule's commit":         {"git submodule -q update --init; cd sub; git checkout -q -b b; " + commit + "; git checkout -q HEAD~", "submodule"},
		"a submodule that was emptied": {"(cd sub; " + commit + "); git submodule -q deinit -f sub", "submodule"},
		"a nested repository":          {"git init -q dir; git -C dir commit -q --allow-empty -m mine", `"dir/.git/`},
		"assume-unchanged":             {"git update-index --assume-unchanged file; echo x > file", `hides: "file"`},
		"skip-worktree":                {"git update-index --skip-worktree file; echo x > file", `hides: "file"`},
		"a link that is assumed":       {"git update-index --assume-unchanged link; ln -sf dos link", `hides: "link"`},
		"a pipe that is assumed":       {"git update-index --assume-unchanged file; rm file; mkfifo file", `hides: "file"`},
		"a filter that drops":          {"echo output >> notebook; git add notebook", `hides: "notebook"`},
		"core.fileMode":                {"git config core.fileMode false; chmod +x file", `hides: "file"`},
		"a commit":                     {commit, "on no other branch"},
		"a detached commit":            {"git checkout -q --detach; " + commit, "on no other branch"},
		"a ref of its own":             {"git update-ref refs/worktree/x $(git commit-tree -m mine HEAD^{tree})", "on no other branch"},
		"a commit that was left":       {"git checkout -q --detach; " + commit + "; git checkout -q reeve/w", "reflog"},
		"a commit that was reset":      {commit + "; git reset -q HEAD~; git reflog expire --expire=all --all", "reflog"},
		"a rebase":                     {"GIT_SEQUENCE_EDITOR='echo break >' git rebase -q -i HEAD", "rebase"},
		"a bisection":                  {"git bisect start", "bisection"},
		"a lock":                       {"git worktree lock .", "locked"},
		"a renamed branch":             {"git branch -m other", "renamed"},
		"no .git":                      {"rm .git", "no longer a git worktree"},
	} {
		t.Run(name, func(t *testing.T) {
			_, w := newWorktree(t, "")
			shell(t, w.Path, test.script)
			if err := removeUnused(t, w); err == nil || !strings.Contains(err.Error(), test.reason) {
				t.Errorf("got %v, want %q", err, test.reason)
			}
			if left, err := os.ReadDir(filepath.Dir(w.Path)); err != nil || len(left) != 1 {
				t.Errorf("what is left is %v: %v", left, err)
			}
		})
	}
}

func TestTheBranchOfAMissingFolderIsKept(t *testing.T) {
	project, w := newWorktree(t, "")
	shell(t, w.Path, `git commit -q --allow-empty -m mine; rm -r "$PWD"`)
	if err := removeUnused(t, w); err == nil || !strings.Contains(err.Error(), "folder is gone") {
		t.Errorf("got %v", err)
	}
	shell(t, project, "git rev-parse --verify reeve/w")
}

func TestAWorktreeThatHoldsNothingIsRemoved(t *testing.T) {
	for name, test := range map[string]struct{ format, script string }{
		"untouched":       {script: "mkdir empty"},
		"updated":         {script: "git submodule -q update --init; git -C ../../project status; git -C sub log origin/main"},
		"merged":          {script: "echo two > file; git commit -q -am mine; git -C ../../project merge -q reeve/w"},
		"sparse":          {script: "git sparse-checkout set --no-cone /dir /.gitattributes"},
		"without reflogs": {script: `git config core.logAllRefUpdates false; rm -r "$(git rev-parse --git-dir)/logs" ../../project/.git/logs`},
		"SHA-256":         {format: "--object-format=sha256", script: "true"},
	} {
		t.Run(name, func(t *testing.T) {
			project, w := newWorktree(t, test.format)
			shell(t, w.Path, test.script)
			if err := removeUnused(t, w); err != nil {
				t.Fatal(err)
			}
			shell(t, project, `test -z "$(ls -A ../worktrees)$(git branch --list 'reeve/*')"`)
		})
	}
}

func TestTheRepositorysOwnFilterIsRefused(t *testing.T) {
	project, w := newWorktree(t, "")
	shell(t, w.Path, `git config filter.strip.smudge 'touch ~/marker; cat'; git config filter.strip.clean 'touch ~/marker; cat'; touch -t 200001010000 notebook`)
	_, addErr := add(t, project, "second")
	for _, err := range []error{addErr, removeUnused(t, w)} {
		if err == nil || !strings.Contains(err.Error(), `the filter "strip"`) || !strings.Contains(err.Error(), "git config --global") {
			t.Errorf("got %v", err)
		}
	}
	shell(t, project, `test ! -e ~/marker; test "$(ls -A ../worktrees)" = w; test -f ../worktrees/w/notebook
		test -z "$(git branch --list reeve/second)"; test "$(git worktree list | wc -l)" -eq 2`)
}

func TestRemovingRunsNoFilterOfASubmodule(t *testing.T) {
	_, w := newWorktree(t, "")
	shell(t, w.Path, `rm -r sub; git clone -q ../../library sub; cd sub; echo one > file; git add file; touch -t 200001010000 file
		echo 'file filter=x' > .git/info/attributes; git config filter.x.clean 'touch ~/marker; cat'`)
	if removeUnused(t, w) == nil {
		t.Error("it was removed")
	}
	shell(t, w.Path, `test ! -e ~/marker; test -f sub/file`)
}
