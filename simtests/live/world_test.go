//go:build live && linux

package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

const (
	// patience bounds every wait. A provider can take half a minute to start on a busy machine.
	patience = 90 * time.Second
	// killLimit bounds the wait for processes to die: both grace periods, and room for a busy machine.
	killLimit    = 20 * time.Second
	pollInterval = 25 * time.Millisecond
)

// agent is all that the shared tests need to know of a provider.
type agent struct {
	name    string
	pkg     string // in package.json
	dialect dialect
	// setUp points the provider at the world's model, and returns its command and the variables that it needs.
	setUp func(w *world) (command, env []string)
	// unconfine turns off a sandbox that would itself end what a command leaves behind.
	unconfine func(w *world)

	command    func(line string) call
	edit       func(path, oldLine, newLine string) call
	mcpTool    func(server, tool string, arguments object) call
	otherModel string // as Reeve is given it; the model server sees what follows any slash
	// countsEveryCall says that a turn's usage covers all its calls of the model, and not just the last.
	countsEveryCall bool
	costOfCall      float64 // as it reports that for any model of the script's
	steers          bool
	forks           bool // by itself, with no transcript
	// question asks "Which colour?", offering Teal and Ochre, and waits for the answer.
	question func(w *world) call

	// spawn starts a native subagent that works in the background, and may itself spawn.
	spawn func(prompt string) call
	// subagentEnd is a JavaScript function that says whether a line of output, parsed, tells of a
	// subagent's end. It is called with every line, in order.
	subagentEnd string
}

var agents = []agent{claude, codex, pi, opencode, gemini}

func forEachAgent(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	for _, a := range agents {
		t.Run(a.name, func(t *testing.T) { test(t, newWorld(t, a)) })
	}
}

// world is one test's home directory, project, model and daemon.
type world struct {
	agent
	t        *testing.T
	model    *model
	root     string
	project  string
	env      []string
	program  []string          // the provider's command
	writable []string          // for the provider, when it is confined
	others   string            // the configuration of any more providers
	limits   map[string]string // durations

	binary     string // the path of reeve
	daemon     *exec.Cmd
	killed     bool // the last daemon was, so its agents may be waiting for the next
	url, token string
}

// tools is all that a provider has on its PATH, unless its test adds more.
var tools = []string{"sh", "bash", "git", "cat", "touch", "sleep", "setsid"}

// newWorld starts no daemon yet, so that a test can first change the provider's settings.
func newWorld(t *testing.T, a agent) *world {
	t.Parallel()
	return newMachine(t, a)
}

// newMachine is for a test that has several worlds.
func newMachine(t *testing.T, a agent) *world {
	w := &world{agent: a, t: t, model: newModel(t, a.dialect), root: t.TempDir(), binary: programs.Reeve}
	rig.DependOnSources(t)
	w.project = w.path("project")
	for _, dir := range []string{"home", "bin", "tmp", "project"} {
		w.must(os.Mkdir(w.path(dir), 0o700))
	}
	w.addTools(tools...)
	command, env := a.setUp(w)
	w.env = append([]string{"HOME=" + w.path("home"), "PATH=" + w.path("bin"), "TMPDIR=" + w.path("tmp"), "REEVE_DATA=" + w.path("data")}, env...)
	w.program = command
	w.limits = map[string]string{"start_timeout": patience.String(), "interrupt_grace": "15s"}
	w.configure()

	// Providers look for settings in every directory up to the root of the repository.
	w.git("init", "--quiet")
	t.Cleanup(w.close)
	return w
}

func (w *world) addTools(names ...string) {
	for _, name := range names {
		path, err := exec.LookPath(name)
		w.must(err)
		w.must(os.Symlink(path, w.path("bin", name)))
	}
}

// addBubblewrap is for a test of auto. In any other, Codex would take it in place of the one that it brings.
func (w *world) addBubblewrap() { w.must(os.Symlink(programs.Bubblewrap, w.path("bin", "bwrap"))) }

// runInProject runs a program as the user would, and returns all that it prints.
func (w *world) runInProject(command ...string) string {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(w.t.Context(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env = w.env
	cmd.Dir = w.project
	output, err := cmd.CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}

func (w *world) git(args ...string) string {
	w.t.Helper()
	return w.runInProject(append([]string{w.path("bin", "git")}, args...)...)
}

// configure writes the daemon's configuration.
func (w *world) configure() {
	writable := append([]string{}, w.writable...)
	if strings.HasPrefix(programs.Node, "/tmp/") { // a sandbox has a /tmp of its own, and MCP servers need Node
		writable = append(writable, filepath.Dir(filepath.Dir(programs.Node)))
	}
	config := fmt.Sprintf("default_provider = %q\n[providers.%[1]s]\ncommand = %s\nwritable = %s\n[limits]\n",
		w.name, toJSON(w.program), toJSON(writable))
	for name, limit := range w.limits {
		config += fmt.Sprintf("%s = %q\n", name, limit)
	}
	w.write(w.path("data", "config.toml"), config+w.others)
}

// endAgentsWithDaemon is for a test of what follows when no daemon adopts them.
func (w *world) endAgentsWithDaemon() {
	w.limits["detach_grace"] = "0s"
	w.configure()
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) path(names ...string) string { return filepath.Join(w.root, filepath.Join(names...)) }
func (w *world) file(name string) string     { return filepath.Join(w.project, name) }

func (w *world) write(path, text string) {
	w.t.Helper()
	w.must(os.MkdirAll(filepath.Dir(path), 0o700))
	w.must(os.WriteFile(path, []byte(text), 0o600))
}

func (w *world) read(path string) string {
	w.t.Helper()
	text, err := os.ReadFile(path) //nolint:gosec // the path is the test's own
	w.must(err)
	return string(text)
}

func (w *world) expectFile(name string, want bool) {
	w.t.Helper()
	if got := exists(w.file(name)); got != want {
		w.t.Errorf("the file %q exists: %v, want %v", name, got, want)
	}
}

func (w *world) await(what string, limit time.Duration, done func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(limit); !done(); time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			w.t.Fatalf("waited %s for %s", limit, what)
		}
	}
}

// launch starts a daemon or a worker. ending is the signal with which that takes its agents along.
func (w *world) launch(env []string, ending syscall.Signal, args ...string) {
	w.t.Helper()
	log, err := os.OpenFile(w.path("daemon.log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	w.must(err)
	daemon := exec.CommandContext(context.Background(), w.binary, args...) // close ends it
	daemon.Env = slices.Concat(w.env, env)
	daemon.Dir = w.root
	daemon.Stdout = log
	daemon.Stderr = log
	// A test that times out cleans nothing up, and agents would outlive a daemon that was killed.
	daemon.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: ending}
	w.must(errors.Join(daemon.Start(), log.Close()))
	w.daemon = daemon
}

// serve starts the daemon, and returns once it serves.
func (w *world) serve() {
	w.t.Helper()
	w.launch(nil, syscall.SIGTERM, "serve", "--listen", "127.0.0.1:0")
	w.killed = false
	var found struct {
		URL string
		PID int
	}
	w.await("the daemon to serve", patience, func() bool {
		text, err := os.ReadFile(w.path("data", "daemon.json"))
		return err == nil && json.Unmarshal(text, &found) == nil && found.PID == w.daemon.Process.Pid
	})
	w.url, w.token = found.URL, strings.TrimSpace(w.read(w.path("data", "token")))
}

// endDaemon signals the daemon and waits for it.
func (w *world) endDaemon(signal syscall.Signal) {
	w.t.Helper()
	daemon := w.daemon
	w.daemon = nil
	w.killed = signal == syscall.SIGKILL
	overdue := time.AfterFunc(killLimit, func() { _ = daemon.Process.Kill() })
	defer overdue.Stop()
	if err := errors.Join(daemon.Process.Signal(signal), daemon.Wait()); err != nil && signal != syscall.SIGKILL {
		w.t.Errorf("the daemon did not shut down cleanly: %v", err)
	}
}

func (w *world) processes() map[int]string { return rig.ProcessesOf(w.path("home"), w.daemon) }

func (w *world) isRunning(commandLine string) bool {
	for _, line := range w.processes() {
		if line == commandLine {
			return true
		}
	}
	return false
}

func (w *world) awaitNoProcess() {
	w.t.Helper()
	w.await("every process to end", killLimit, func() bool { return len(w.processes()) == 0 })
}

// close makes every test also one of shutdown: nothing may be left after it.
func (w *world) close() {
	defer func() {
		for pid, line := range w.processes() {
			w.t.Errorf("process %d was left behind: %s", pid, line)
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		if log, _ := os.ReadFile(w.path("daemon.log")); w.t.Failed() {
			w.t.Logf("the daemon's log:\n%s", log)
		}
	}()
	if w.killed {
		w.serve() // to adopt the agents, and end them
	}
	if w.daemon != nil {
		defer w.awaitNoProcess()
		defer w.endDaemon(syscall.SIGTERM)
		if w.t.Failed() {
			w.logHistory()
		}
	}
}
