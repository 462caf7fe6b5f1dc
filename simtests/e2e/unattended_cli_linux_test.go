package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// These are what the command line and a notifier say of sandboxes and limits.

// greeter returns the address of a server, and a directive with which the stub visits it through the proxy.
func greeter(t *testing.T) (host, visit string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "greetings") }))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String(), "sh curl -s -m 60 --noproxy '' " + server.URL
}

func TestAHostIsAskedInlineAndNotified(t *testing.T) {
	t.Parallel()
	host, visit := greeter(t)
	url, heard := listener(t)
	d := rig.Start(t, "[[notify]]", fmt.Sprintf("url = %q", url))
	tty := onTerminal(d, "run", "--mode", "auto", "--title", "Fetch", "--cwd", t.TempDir(), visit)
	tty.shows("asks to reach a host", host, "until the turn ends", "connections to "+host, "allow host "+host+" · in ", "[a]lways")
	n := expectNext(d, heard, "request", d.Asked("").ID)
	if n.Record.Host != host || n.Text != `stub asks in "Fetch": "connect to `+host+`"` {
		t.Errorf("got %+v", n)
	}
	tty.types("a\n")
	tty.shows("allowed always · connect to "+host, "greetings")
	tty.exits(0)
}

func TestRunAllowsAHostWithNoDaemon(t *testing.T) {
	t.Parallel()
	host, visit := greeter(t)
	tty := onTerminal(rig.New(t), "run", "--mode", "auto", "--allow", "host:"+host, "--cwd", t.TempDir(), visit)
	tty.shows("serves one", `allowed by the rule "host:`+host+`"`, "greetings")
	tty.exits(0)
}

func TestAConnectionThatGivesUpTakesItsQuestionAlong(t *testing.T) {
	t.Parallel()
	_, visit := greeter(t)
	dir := t.TempDir()
	d := rig.Start(t)
	const untilTold = " &\nuntil [ -e give-up ]\ndo sleep 0.01\ndone\nkill $!"
	tty := onTerminal(d, "run", "--mode", "auto", "--cwd", dir, visit+untilTold+"; hang")
	tty.shows("Allow?")
	d.Check(os.WriteFile(filepath.Join(dir, "give-up"), nil, 0o600))
	tty.shows("withdrawn: the connection gave up")
	tty.types("\x03")
	tty.exits(130)
}

func TestAutoIsRefusedWithTheRemedy(t *testing.T) {
	t.Parallel()
	d := rig.New(t)
	d.Env = append(d.Env, "PATH="+t.TempDir())
	d.Serve()
	thread := rig.Must(d.CreateThread(d.Context(), record.CreateThread{Provider: "stub", Cwd: t.TempDir()}))
	for _, args := range [][]string{{"run", "--provider", "stub", "--cwd", thread.Cwd, "say never"}, {"set", thread.ID}} {
		cmd := d.Command(append(args, "--mode", "auto")...)
		output, _ := cmd.CombinedOutput() // the status says all
		if cmd.ProcessState.ExitCode() != 1 || !strings.Contains(string(output), "sudo apt install bubblewrap") {
			t.Errorf("%s ended with %v: %s", args[0], cmd.ProcessState, output)
		}
	}
}

func TestRunSaysWhichLimitEndedIt(t *testing.T) {
	t.Parallel()
	tty := onTerminal(rig.New(t, "session_processes = 3"), "run", "sh sleep 60 & sleep 60 & sleep 60 & sleep 60 & wait")
	tty.shows("failed: its session went over a limit", "limits.session_processes is 3")
	tty.exits(1)
}
