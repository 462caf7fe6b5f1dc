package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
	"github.com/reeve-runtime/reeve/simtests/internal/tty"
)

// shell runs reeve commands in one directory.
type shell struct {
	*rig.Daemon
	dir string
}

// says runs a command, which is to exit with a status and print something like each pattern. One that starts with ! must not match.
func (s shell) says(status int, args []string, patterns ...string) string {
	s.T.Helper()
	cmd := s.Command(args...)
	cmd.Dir = s.dir
	out, _ := cmd.CombinedOutput() // the status says all
	if cmd.ProcessState.ExitCode() != status {
		s.T.Fatalf("%q should exit with %d, but: %v\n%s", args, status, cmd.ProcessState, out)
	}
	for _, pattern := range patterns {
		pattern, isUnwanted := strings.CutPrefix(pattern, "!")
		if regexp.MustCompile(pattern).Match(out) == isUnwanted {
			s.T.Errorf("%q: a match of %s is %v, in\n%s", args, pattern, isUnwanted, out)
		}
	}
	return string(out)
}

// argv splits words, and keeps each of the rest whole.
func argv(words string, rest ...string) []string { return append(strings.Fields(words), rest...) }

// ownProvider gives a worker one that its daemon lacks.
func ownProvider() string { return rig.StubAs("only") + "\nprotocol = \"acp\"" }

func unplug(w *rig.Worker) {
	w.Signal(os.Kill)
	w.AwaitStatus(record.Away)
}

func TestTheCommandLinePlacesWorkAndSaysWhereItIs(t *testing.T) {
	t.Parallel()
	d := rig.StartWithWorkers(t)
	p := newProject(d, "echo one > a.txt")
	sh := shell{d, p.dir}
	w := d.NewWorker("big", ownProvider(), "[worker]\nlabels = [\"gpu\"]")
	sh.says(1, argv("providers --worker big"), "has yet to join")
	sh.says(0, argv("run --name near", "say hi"))
	sh.says(0, argv("ls"), "!WORKER")
	w.Serve()

	sh.says(0, argv("providers --worker big"), `only +acp +installed`)
	sh.says(0, argv("providers"), "!only")
	sh.says(0, argv("models only --worker big"), "small")
	sh.says(1, argv("import -p only --worker big -C /nowhere"), "on worker big")
	sh.says(0, argv("__complete run --worker", ""), "big\tready · gpu\nauto")
	sh.says(0, argv("__complete delegate near --label", ""), "gpu\tbig")

	sh.says(0, argv("run --name home -p only --label gpu -C ~/", "sh pwd"), "big:"+w.Home, "(?m)^"+w.Home+"$")
	sh.says(0, argv("run --name twin --worker big", "say the same path, on another machine"))
	sh.says(0, argv("run --name fix --worker big --worktree -C ../project", "sh echo two >> a.txt"), "!queued")
	sh.says(0, argv("ls"), `near +completed +stub +local`, `fix +completed +stub +big .* project@reeve/fix`)
	sh.says(0, argv("ls --here"), "near", "fix", "!twin", "!home")
	sh.says(0, argv("show fix"), `worker +big`, `repository +`+p.dir+`, on the daemon's machine`)
	sh.says(0, argv("tree fix"), "stub on worker big", `pid \d+ on worker big`)
	sh.says(0, argv("worktrees"), ` big +reeve/fix`)
	sh.says(0, argv("merge fix"), "merged fix into main")
	sh.says(0, argv("run -p stub -p only --worker auto --worktree", "say both"), `only on worker big +thr_\w+ +completed`)
	sh.says(1, argv("run -p stub -p none --worker big --worktree", "say both"), "reeve providers --worker big")

	d.Check(os.Mkdir(filepath.Join(w.Home, "there"), 0o700))
	task := sh.says(0, argv("delegate near --worker big -C ~/there", "sh pwd"))
	sh.says(0, argv("wait "+task), w.Home+"/there")
	task = sh.says(0, argv("delegate twin --worker local -C ..", "sh pwd"))
	sh.says(0, argv("wait "+task), "(?m)^"+d.Home+"$")

	// Only the worker knows the first provider, and the second takes no image.
	d.Check(os.WriteFile(filepath.Join(p.dir, "a.png"), []byte("\x89PNG\r\n\x1a\n"), 0o600))
	sh.says(0, argv("run -p only --worker big --attach a.png", "attached"), "image")
	sh.says(1, argv("run -p demo --worker auto --name refused --attach a.png", "attached"), "demo")
	sh.says(1, argv("show refused"), "no thread has that name")
}

func TestNoCommandHangsOrLiesWhileAWorkerIsAway(t *testing.T) {
	t.Parallel()
	d := rig.StartWithWorkers(t)
	w := d.StartWorker("big", "max_sessions = 2")
	sh, there := shell{d, d.Home}, shell{w.Daemon, w.Home}
	there.says(1, argv("status"), `worker big of the daemon at \S+: connected, with 0 sessions`, "!reeve-worker://")
	there.says(0, argv("doctor stub"), "It is connected")
	there.says(1, argv("ls"), "this machine is worker big")

	asking := tty.Open(d, argv("run --name asks --worker big", "ask make all")...)
	asking.Shows("stub on worker big asks to run a command", "Allow?")
	request := d.Asked("").ID
	hanging := tty.Open(d, argv("run --name hangs --worker big", "say begun; hang")...)
	hanging.Shows("begun")
	sh.says(0, argv("run -d --name waits --worker big", "say at last"), "queued, since worker big is full")
	sh.says(0, argv("requests"), `asks +big .* make all`)

	unplug(w)
	hanging.Shows("! worker big is away", "Waiting: worker big is away")
	there.says(1, argv("status"), "not running, with 2 sessions")
	sh.says(0, argv("status"), "1 worker, 0 ready; big is away")
	sh.says(0, argv("tree"), "queued, worker big is away")
	sh.says(124, argv("wait waits --timeout 500ms"))
	sh.says(0, argv("approve "+request), "allowed, not yet delivered: worker big is away")
	asking.Shows("allowed, not yet delivered")
	sh.says(0, argv("show "+request), "delivered +not yet")
	hanging.Types("\x03")
	hanging.Shows("The Stop is recorded, but not yet delivered")
	hanging.Exits(130)
	sh.says(0, argv("stop hangs"), "hangs is stopping", "not yet delivered")
	sh.says(0, argv("ls"), "stopping, Stop not yet delivered")

	w.Serve()
	look(t, asking.Shows("worker big is back", "outcome: allow", "completed"))
	asking.Exits(0)
	sh.says(0, argv("wait waits"), "at last")
	sh.says(1, argv("wait hangs"), "it was stopped")
	sh.says(0, argv("logs asks"), "✓ allowed · make all")

	sh.says(0, argv("worker drain big"))
	sh.says(0, argv("send -d hangs", "ask again"), "queued, since worker big is draining")
	sh.says(0, argv("ls"), "working, worker big is draining")
	sh.says(0, argv("worker drain big --cancel"))
	d.Asked("")
	sh.says(0, argv("worker rm big"))
	sh.says(1, argv("wait hangs"), "failed: its worker was lost")
	sh.says(0, argv("ls"), "failed, worker lost")
}

func TestTheInboxStartsAThreadOnAWorkerAndFollowsItThroughAnAbsence(t *testing.T) {
	t.Parallel()
	d := rig.StartWithWorkers(t)
	p := newProject(d, "echo one > a.txt")
	w := d.StartWorker("big", ownProvider(), "[worker]\nlabels = [\"gpu\"]")
	namedThread(d, "near", p.dir)
	s := tty.Open(d, "inbox")
	if screen := s.Shows("near · about near"); strings.Contains(screen, "WORKER") {
		t.Errorf("no thread has a worker:\n%s", screen)
	}

	s.Types("c")
	s.Shows("‹ local ›", "‹ no ›")
	s.Types("ask make all; hang\t/project\t\tgpu\r")
	s.Shows("only a worker has labels")
	s.Types(keyRight + keyRight)
	s.Shows("‹ big ›  ready · 0 of 64 sessions · gpu", "‹ yes ›")
	s.Types("\t\t\t\tfar")
	look(t, s.Shows("Name       far"))
	s.Types("\r")
	screen := s.Shows("on big: $ make all", "stub on worker big asks to run a command", "a worktree of ~/project", canAnswer)
	look(t, screen)
	if !regexp.MustCompile(`far .* waiting \(1\) big +project@.*\n.*near .* local +project`).MatchString(screen) {
		t.Error("the rows do not say where each runs")
	}

	unplug(w)
	look(t, s.Shows("worker big is away", canAnswer))
	s.Types("y\r")
	look(t, s.Shows("✓ allowed, not yet delivered", "worker away big"))
	w.Serve()
	look(t, s.Shows("worker big is back", "outcome: allow", "x stop"))

	unplug(w)
	s.Shows("worker away big")
	s.Types("x\r")
	look(t, s.Shows("The Stop is recorded, but not yet delivered", "stopping"))
	w.Serve()
	s.Shows("far idle")
}

func TestAnEditorAndANotifierAreToldThatARequestIsFromAWorker(t *testing.T) {
	t.Parallel()
	url, heard := listener(t)
	d := rig.StartWithWorkers(t, "[[notify]]", fmt.Sprintf("url = %q", url))
	w := d.StartWorker("big", ownProvider())
	thread := rig.Must(d.CreateThread(d.Context(), record.CreateThread{Provider: "only", Cwd: d.Home, Placement: record.Placement{Worker: "big"}})).ID
	e := startEditor(d, withFormsAndNotices)
	if listed := e.must("session/list", object{"cwd": d.Home}).line; strings.Contains(listed, thread) {
		t.Errorf("a worker's directory is taken for the editor's: %s", listed)
	}
	e.open("session/load", thread)
	e.awaitLine("session_info_update", "(on worker big)")
	e.awaitLine(`"notice"`, "works on worker big")
	id := e.prompt(`permit {"kind":"edit","locations":[{"path":"/notes"}],"content":[{"type":"diff","path":"/notes","oldText":"one\n","newText":"two\n"}]}`)
	request := e.permission(`"title":"On worker big: `, `+two`)
	if strings.Contains(request.line, `"path"`) {
		t.Errorf("the editor would open its own file: %s", request.line)
	}
	if n := expectNext(d, heard, "request", d.Asked("").ID); !strings.HasPrefix(n.Text, "only on worker big asks") {
		t.Errorf("the notification says %q", n.Text)
	}

	unplug(w)
	e.awaitLine(`"notice"`, "Worker big is away")
	e.write(picking(request, "allow"))
	e.awaitLine("delivered once its worker is back")
	w.Serve()
	e.expectEnd(id, "end_turn")
	e.expectSaid(e.must("session/set_config_option", object{"configId": "mode", "value": "edits"}).line, "The large one")
}
