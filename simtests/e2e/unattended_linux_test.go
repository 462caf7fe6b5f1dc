package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// inShell has the stub run a line without asking, and returns what that printed, and "ok" if it succeeded.
func inShell(d *rig.Daemon, thread, line string) string {
	run := d.Finish(thread, "sh "+line+" && echo ok")
	if run.Status != record.Completed {
		d.T.Fatalf("%s: the run is %+v", line, run)
	}
	return run.Result
}

func expectInShell(d *rig.Daemon, thread string, succeeds bool, lines ...string) {
	d.T.Helper()
	for _, line := range lines {
		if said := inShell(d, thread, line); strings.HasSuffix(said, "ok\n") != succeeds {
			d.T.Errorf("%s gave %q", line, said)
		}
	}
}

func putFiles(d *rig.Daemon, text string, names ...string) {
	for _, name := range names {
		path := filepath.Join(d.Home, name)
		d.Check(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))) //nolint:gosec // the test's own names
	}
}

func makeRepository(d *rig.Daemon) (dir string) {
	return newProject(d, "mkdir .claude; printf original | tee file .claude/settings.json").dir
}

func lastRequest(d *rig.Daemon, thread string) (last record.Request) {
	for request, err := range d.Requests(d.Context(), client.RequestFilter{Thread: thread}) {
		d.Check(err)
		if request.CreatedAt.After(last.CreatedAt) {
			last = request
		}
	}
	return last
}

func TestOneAnswerOfAlwaysDecidesAllThatAreAlikeForGood(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	dir := makeRepository(d)
	isolated := rig.Must(d.CreateThread(d.Context(), record.CreateThread{Cwd: dir, Isolation: record.IsolationWorktree})).ID
	beside, elsewhere := d.Project(record.ModeAsk).ID, d.Thread()
	for _, thread := range []string{isolated, beside, elsewhere} {
		d.Prompt(thread, "ask go test ./"+thread)
		d.Asked(thread)
	}
	request, always := d.Asked(isolated), record.Verdict{Decision: record.Allow, Always: true}
	if want := (record.Rule{Effect: record.Allow, Command: "go test *", Cwd: dir}); !slices.Equal(request.Proposed, []record.Rule{want}) {
		t.Fatalf("it proposes %v", request.Proposed)
	}
	phone := client.New(d.URL, tokenFor(d, record.ScopeAnswer))
	defer phone.Close()
	if _, err := phone.Answer(d.Context(), request.ID, always); !errors.Is(err, record.Forbidden) {
		t.Errorf("a token that can only answer got %v", err)
	}
	rig.Must(d.Answer(d.Context(), request.ID, always))
	rules := rig.Must(d.Rules(d.Context()))
	alike := rig.Must(d.Wait(d.Context(), lastRequest(d, beside).ID)).(record.Request)
	if alike.AnsweredBy != record.ByRule || len(rules) != 1 || !slices.Equal(alike.Rules, rules) || lastRequest(d, elsewhere).IsClosed() {
		t.Errorf("with the rules %v, the request that was alike is %+v", rules, alike)
	}

	d.Signal(os.Kill)
	d.Serve()
	if said := d.Finish(beside, "ask go test ./later").Result; said != "outcome: allow\n" {
		t.Errorf("after a kill, it got %q", said)
	}
	rig.Must(d.AddRule(d.Context(), record.Rule{Effect: record.Deny, Command: "go *"}))
	if got := rig.Must(d.Wait(d.Context(), lastRequest(d, elsewhere).ID)).(record.Request); got.Decision != record.Deny {
		t.Errorf("the request that outlived the daemon is %+v", got)
	}
	for _, rule := range rig.Must(d.Rules(d.Context())) {
		d.Check(d.RemoveRule(d.Context(), rule.ID))
	}
	d.Signal(os.Kill)
	d.Serve()
	d.Prompt(beside, "ask go test")
	d.Asked(beside)
}

func TestAConfinedAgentSeesNoSecret(t *testing.T) {
	t.Parallel()
	for _, mode := range []record.Mode{record.ModeReadOnly, record.ModeAuto} {
		t.Run(string(mode), func(t *testing.T) {
			t.Parallel()
			d := rig.New(t, "[providers.stub.env]", `GIVEN = "given"`)
			d.Env = append(d.Env, "DEPLOY_KEY=original")
			secrets := []string{".ssh/id", ".aws/credentials", ".config/gh/hosts.yml", ".config/reeve/environment", ".netrc", ".codex/auth.json", ".claude.json", "data/other"}
			putFiles(d, "original", append(secrets, "notes")...)
			d.Serve()
			thread := d.Project(mode).ID
			for _, name := range secrets {
				expectInShell(d, thread, false, "grep original ~/"+name)
			}
			expectInShell(d, thread, false, "cat ~/data/token", "touch ~/new", "echo a > ~/notes", "echo a >> ~/data/config.toml")
			expectInShell(d, thread, true, "grep original ~/notes", "mktemp", "touch $XDG_CACHE_HOME/a", "test $GIVEN = given")
			expectInShell(d, thread, mode == record.ModeAuto, "touch new", `test -z "$DEPLOY_KEY"`)

			rig.Must(d.Stop(d.Context(), thread))
			d.AwaitNoProcesses()
			if left := rig.Must(os.ReadDir(filepath.Join(d.Data, "scratch"))); len(left) > 0 {
				t.Errorf("the session has left %v", left)
			}
			expectInShell(d, thread, true, "test -e $XDG_CACHE_HOME/a")
		})
	}
}

func TestAutoCommitsAndCannotChangeWhatGitOrAProviderRuns(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	dir := makeRepository(d)
	for _, isolation := range []record.Isolation{record.IsolationWorktree, record.IsolationShared} {
		thread := rig.Must(d.CreateThread(d.Context(), record.CreateThread{Cwd: dir, Mode: record.ModeAuto, Isolation: isolation})).ID
		if said := inShell(d, thread, "echo a > file && git commit -qam second && git log -1 --format=%s"); said != "second\nok\n" {
			t.Errorf("%s: a commit gave %q", isolation, said)
		}
		expectInShell(d, thread, false, "git config core.pager a", "touch "+dir+"/.git/hooks/pre-commit", "mv .git moved", "echo a > .git",
			"echo a > .claude/settings.json", "mv .claude moved", "echo a | tee "+dir+"/.git/worktrees/*/commondir")
		expectInShell(d, thread, isolation == record.IsolationShared, "touch "+dir+"/new")
	}
}

func TestGitWorksInASandboxedWorktree(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	dir := makeRepository(d)
	putFiles(d, "[user]\nname = a\nemail = a@example.com\n[commit]\ngpgsign = true\n", ".gitconfig")
	shared := d.Project(record.ModeAuto).ID
	expectInShell(d, shared, true, "git status")
	isolated := rig.Must(d.CreateThread(d.Context(), record.CreateThread{Cwd: dir, Mode: record.ModeAuto, Isolation: record.IsolationWorktree})).ID
	expectInShell(d, isolated, true, "echo a > file && git commit -qam second", "git switch -qc other", "git rebase -f HEAD~1",
		"echo b > file && git stash -q && git stash pop -q")

	// The first sandbox was made before this worktree, and cannot see it.
	inShell(d, shared, "git worktree prune")
	expectInShell(d, isolated, true, "git commit -qam third")
}

func TestALinkThatOneAgentPlantsWidensNoLaterSandbox(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	dir := makeRepository(d)
	putFiles(d, "original", "other/file", ".ssh/id", "project/sub/file")
	expectInShell(d, d.Project(record.ModeAuto).ID, true, "ln -s ~/other .git/lfs && ln -s ~/.ssh .git/reftable",
		"git update-index --add --cacheinfo 120000,$(printf $HOME/other | git hash-object -w --stdin),sub && git commit -qm link")

	later := record.CreateThread{Cwd: dir, Mode: record.ModeAuto, Isolation: record.IsolationWorktree}
	expectInShell(d, rig.Must(d.CreateThread(d.Context(), later)).ID, false, "cat ~/.ssh/id", "touch ~/other/new")
	later.Cwd = filepath.Join(dir, "sub")
	if _, err := d.CreateThread(d.Context(), later); !errors.Is(err, record.Invalid) {
		t.Errorf("with a link in its directory's place, it got %v", err)
	}
}

func TestAutoReachesOnlyTheHostsThatAreAllowed(t *testing.T) {
	t.Parallel()
	var visits atomic.Int32
	newServer := func() (host string) {
		server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { visits.Add(1) }))
		t.Cleanup(server.Close)
		return server.Listener.Addr().String()
	}
	configured, ruled, other := newServer(), newServer(), newServer()
	d := rig.New(t)
	config := filepath.Join(d.Data, "config.toml")
	putFiles(d, strings.Replace(string(rig.Must(os.ReadFile(config))), "[limits]", fmt.Sprintf("hosts = [%q]\n[limits]", configured), 1), "data/config.toml")
	d.Serve()
	thread := d.Project(record.ModeAuto).ID
	expectInShell(d, thread, true, "curl -fsS "+configured)
	expectInShell(d, thread, false, "curl -fsS "+ruled)
	rig.Must(d.AddRule(d.Context(), record.Rule{Effect: record.Allow, Host: ruled}))
	expectInShell(d, thread, true, "curl -fsS "+ruled)
	if got := lastRequest(d, thread); got.AnsweredBy != record.ByRule || got.Host != ruled {
		t.Errorf("its request is %+v", got)
	}

	fetch := "curl -fsS --noproxy '' "
	run := d.Prompt(thread, "sh "+fetch+other+" && "+fetch+"-p "+other+" && echo twice")
	request := d.Asked(thread)
	d.Signal(os.Kill)
	d.Serve()
	if visits.Load() != 2 {
		t.Errorf("before any answer, there have been %d visits", visits.Load())
	}
	rig.Must(d.Answer(d.Context(), request.ID, record.Verdict{Decision: record.Allow}))
	if said := rig.Must(d.Wait(d.Context(), run)).(record.Run).Result; said != "twice\n" || visits.Load() != 4 {
		t.Errorf("it said %q, after %d visits", said, visits.Load())
	}

	// Even with the token, and leave to reach the port.
	rig.Must(d.AddRule(d.Context(), record.Rule{Effect: record.Allow, Host: strings.TrimPrefix(d.URL, "http://")}))
	if said := inShell(d, thread, fetch+"-H 'Authorization: Bearer "+d.Token+"' "+d.URL+"/v1/threads"); !strings.Contains(said, "403") {
		t.Errorf("the API gave %q", said)
	}
}

func TestNothingIsAllowedOnTheStrengthOfASandboxThatTheProcessIsNotIn(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	thread := d.Project(record.ModeAsk)
	setMode := func(mode record.Mode) {
		rig.Must(d.UpdateThread(d.Context(), thread.ID, record.UpdateThread{Mode: &mode}))
	}
	run := d.Prompt(thread.ID, "ask first; ask second")
	first := d.Asked(thread.ID)
	setMode(record.ModeAuto)
	rig.Must(d.Answer(d.Context(), first.ID, record.Verdict{Decision: record.Allow}))
	rig.Must(d.Answer(d.Context(), d.Asked(thread.ID).ID, record.Verdict{Decision: record.Deny}))
	rig.Must(d.Wait(d.Context(), run))
	if said := d.Finish(thread.ID, "ask third").Result; said != "outcome: allow\n" {
		t.Errorf("in the sandbox, it got %q", said)
	}
	expectInShell(d, thread.ID, false, "touch ~/outside")

	for _, mode := range []record.Mode{record.ModeAsk, record.ModeReadOnly} {
		task := rig.Must(d.Delegate(d.Context(), thread.ID, record.Delegate{Task: "sh touch ~/outside || echo $HTTP_PROXY", Mode: mode}))
		if said := rig.Must(d.Wait(d.Context(), task.ID)).(record.Task).Result; !strings.Contains(said, "Read-only") || !strings.Contains(said, "http://") {
			t.Errorf("a child in %s said %q", mode, said)
		}
	}
	setMode(record.ModeFull)
	expectInShell(d, thread.ID, true, "touch ~/outside")
}

func TestBubblewrapIsTheDaemonsWhateverAProvidersPathIs(t *testing.T) {
	t.Parallel()
	d := rig.Start(t, "[providers.stub.env]", `PATH = "/nowhere"`)
	if run := d.Finish(d.Project(record.ModeAuto).ID, "say ready"); run.Result != "ready" {
		t.Errorf("the run is %+v", run)
	}
}

func TestAutoIsRefusedWhereItCouldNotHold(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	thread := d.Project(record.ModeAuto)
	if _, err := d.CreateThread(d.Context(), record.CreateThread{Cwd: d.Home, Mode: record.ModeAuto}); !errors.Is(err, record.Invalid) {
		t.Errorf("in the home directory, it got %v", err)
	}
	d.Signal(syscall.SIGTERM)
	d.Env = append(d.Env, "PATH="+t.TempDir())
	d.Serve()
	const remedy = "apt install bubblewrap"
	_, createErr := d.CreateThread(d.Context(), record.CreateThread{Cwd: thread.Cwd, Mode: record.ModeAuto})
	_, updateErr := d.UpdateThread(d.Context(), d.Project(record.ModeAsk).ID, record.UpdateThread{Mode: new(record.ModeAuto)})
	for _, err := range []error{createErr, updateErr} {
		if !errors.Is(err, record.Unsupported) || !strings.Contains(err.Error(), remedy) {
			t.Errorf("without bubblewrap, it got %v", err)
		}
	}
	if run := d.Finish(thread.ID, "say unconfined"); run.Cause != record.CauseStartFailed || !strings.Contains(run.Error, remedy) {
		t.Errorf("a thread from before has %+v", run)
	}
}

func TestASandboxEndsWithItsShimThoughNoDaemonIsLeft(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	thread := d.Project(record.ModeAuto).ID
	d.Finish(thread, "escape")
	d.Signal(os.Kill)
	for pid, line := range d.Processes() {
		if strings.HasPrefix(line, "agent-shim") {
			d.Check(syscall.Kill(pid, syscall.SIGKILL))
		}
	}
	d.AwaitNoProcesses()
	d.Serve()
	d.Await("its folder to be removed", func() bool { return len(rig.Must(os.ReadDir(filepath.Join(d.Data, "scratch")))) == 0 })
}

func TestARunawaySessionIsEndedAndNothingElse(t *testing.T) {
	t.Parallel()
	d := rig.Start(t, `session_memory = "300MiB"`, "session_processes = 20")
	bystander := d.Thread()
	d.Prompt(bystander, "ask ls")
	request := d.Asked(bystander)
	before := len(d.Processes())
	for limit, script := range map[string]string{
		"session_processes is 20":   "sh seq 30 | xargs -P 30 -I x sleep 100",
		"session_memory is 300 MiB": "sh dd if=/dev/zero bs=400M count=1 | sleep 100",
	} {
		for _, mode := range []record.Mode{record.ModeFull, record.ModeAuto} {
			run := d.Finish(d.Project(mode).ID, script)
			if run.Status != record.Failed || run.Cause != record.CauseResourceLimit || !strings.Contains(run.Error, limit) {
				t.Errorf("in %s, the run is %+v", mode, run)
			}
			d.Await("its processes to end", func() bool { return len(d.Processes()) == before })
		}
	}
	rig.Must(d.Answer(d.Context(), request.ID, record.Verdict{Decision: record.Allow}))
}
