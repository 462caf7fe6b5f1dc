package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// project is a repository in a daemon's home, with one commit on main.
type project struct {
	*rig.Daemon
	dir string
}

// newProject's script makes what is committed.
func newProject(d *rig.Daemon, script string) project {
	putFiles(d, "[user]\nname = a\nemail = a@example.com\n[init]\ndefaultBranch = main\n[protocol \"file\"]\nallow = always\n", ".gitconfig")
	p := project{d, filepath.Join(d.Home, "project")}
	p.in(d.Home, "git init -q project; cd project; "+script+"; git add .; git commit -qm first")
	return p
}

// in runs a person's script, which must succeed, and returns its output.
func (p project) in(dir, script string) string {
	p.T.Helper()
	cmd := exec.CommandContext(p.Context(), "sh", "-ec", script)
	cmd.Dir = dir
	cmd.Env = p.Env
	output, err := cmd.CombinedOutput()
	if err != nil {
		p.T.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func (p project) expect(dir, script, want string) {
	p.T.Helper()
	if got := strings.TrimSpace(p.in(dir, script)); got != want {
		p.T.Errorf("%s gave %q, want %q", script, got, want)
	}
}

func (p project) shared() string {
	return rig.Must(p.CreateThread(p.Context(), record.CreateThread{Cwd: p.dir})).ID
}

func (p project) isolated(how record.Branching) record.Thread {
	return rig.Must(p.CreateThread(p.Context(), record.CreateThread{Cwd: p.dir, Isolation: record.IsolationWorktree, Title: "Fix it!", Branching: how}))
}

// edit has an agent run a script, which has no semicolon and must succeed.
func (p project) edit(thread, script string) record.Run {
	p.T.Helper()
	run := p.Finish(thread, "sh "+script+" && echo ok")
	if !strings.HasSuffix(run.Result, "ok\n") {
		p.T.Fatalf("%s: the run is %+v", script, run)
	}
	return run
}

// gitState is all of a person's that a checkpoint must not touch.
func (p project) gitState() string {
	return p.in(p.dir, "git ls-files --stage -t; git rev-parse HEAD; git symbolic-ref -q HEAD || :; git stash list; git for-each-ref refs/heads/main")
}

func (p project) expectConflict(err error, files ...string) {
	p.T.Helper()
	if problem, _ := errors.AsType[*record.Problem](err); problem == nil || problem.Code != record.Conflict || !slices.Equal(problem.Files, files) {
		p.T.Errorf("got %v, want a conflict in %q", err, files)
	}
}

func (p project) awaitNoChores() {
	p.Await("every chore to be finished", func() bool {
		left, _ := os.ReadDir(filepath.Join(p.Data, "chores")) // there is no folder before the first
		return len(left) == 0
	})
}
