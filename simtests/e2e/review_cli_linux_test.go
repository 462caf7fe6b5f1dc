package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// committedFolder makes a repository in the home, with one file.
func committedFolder(d *rig.Daemon) string {
	dir := filepath.Join(d.Home, "repo")
	d.Check(os.Mkdir(dir, 0o700))
	script := exec.CommandContext(d.Context(), "sh", "-ec", "echo one > one\n"+newRepository)
	script.Dir = dir
	script.Env = d.Env
	d.Check(script.Run())
	return dir
}

func TestADiffOnATerminalIsOnlyText(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	thread := rig.Must(d.CreateThread(d.Context(), record.CreateThread{Provider: "stub", Cwd: committedFolder(d)}))
	run := d.Finish(thread.ID, `sh printf '\0\1' > binary && printf '++ a\033[2J\rb\342\200\256c\233\n' > one`)
	const spelled = `+++ a\x1b[2J\rb\u202ec` + "\ufffd"
	tty := onTerminal(d, "diff", run.ID)
	tty.shows("only a pipe gets its bytes.\x1b[0m\r\n\x1b[1mdiff --git a/one", "\x1b[1m+++ b/one", "\x1b[31m-one", "\x1b[32m"+spelled)
	tty.exits(0)

	d.Env = append(d.Env, "TERM=dumb") // which has no colour, and is no pipe
	tty = onTerminal(d, "diff", run.ID)
	tty.shows("\n" + spelled + "\r\n")
	tty.exits(0)
}

func TestSeveralProvidersAskOneAtATime(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	tty := onTerminal(d, "run", "-C", committedFolder(d), "--worktree", "-p", "stub", "-p", "stub", "touch made")
	pending := d.Pending("", 2)
	tty.shows("touch made", "Allow?")
	tty.types("y\n")
	tty.shows("allowed", "asks to run a command", "Allow?")
	if left := d.Pending("", 1); len(left) != 1 {
		t.Fatalf("one answer left %d of %d pending", len(left), len(pending))
	}
	tty.types("n\n")
	tty.shows("denied", "RESULT")
	tty.shows("lands it")
	tty.exits(0)
	made := rig.Must(filepath.Glob(filepath.Join(d.Data, "worktrees", "*", "made")))
	if len(made) != 1 {
		t.Errorf("one was allowed, and there are %v", made)
	}
}

func TestCtrlCStopsEveryProvider(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	tty := onTerminal(d, "run", "-C", committedFolder(d), "--worktree", "-p", "stub", "-p", "stub", "sh echo x > new; ask ls")
	d.Pending("", 2)
	tty.shows("Allow?")
	tty.types("\x03")
	tty.shows("stub #1", "interrupted (stopped)", "1 file +1 -0", "stub #2", "interrupted (stopped)", "1 file +1 -0")
	var ids []string
	for _, thread := range rig.Must(client.Collect(d.Threads(d.Context(), client.ThreadFilter{}))) {
		ids = append(ids, thread.ID)
	}
	tty.shows("interrupted; stopped " + strings.Join(ids, ", "))
	tty.exits(130)
	d.AwaitNoProcesses()
}

func TestAFieldThatFitsStaysBesideItsLabel(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	title := strings.Repeat("t", 142) // which all but fills its line, so that the next field would not fit after it
	thread := rig.Must(d.CreateThread(d.Context(), record.CreateThread{Provider: "stub", Cwd: d.Home, Title: title}))
	d.Env = append(d.Env, "NO_COLOR=1")
	tty := onTerminal(d, "show", thread.ID)
	tty.shows("title         " + title + "\r\n  provider      stub\r\n")
	tty.exits(0)
}
