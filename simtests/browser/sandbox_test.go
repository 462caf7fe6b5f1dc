//go:build live && linux

package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func TestAnAutoThreadIsSandboxedAndAsksForAHost(t *testing.T) {
	p := newPage(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "served") }))
	defer server.Close()
	host := strings.TrimPrefix(server.URL, "http://")
	p.makeDirectory("shop")
	p.signIn("new")
	p.Write("[name=cwd]", "~")
	p.Click("label", "Auto")
	p.Click("button", "Start thread")
	p.See(".error", "give it the directory of a project")
	p.Write("[name=cwd]", "/shop")
	p.Click("button", "Start thread")

	thread := p.threadShown()
	curl := "curl --silent --max-time 50 --noproxy '' " + server.URL
	p.Prompt(thread, "sh "+curl)
	request := p.Asked(thread)
	p.See(card(request), "stub asks to reach a host")
	p.See(card(request)+" .asked", host+"Allowing or denying it stands for this host until the turn ends.")
	p.See(card(request)+" .reach", "covers connections to "+host)
	p.See(card(request)+" .rule", "Allow host "+host)
	p.See(".tree [data-kind=session] > .branch", "sandboxed")
	p.look("network")
	p.Click(card(request)+" [value=allow]", "")
	p.See(".markdown", "served")

	// The next turn asks again, and its program leaves before anyone answers.
	p.Prompt(thread, "sh "+curl+" >/dev/null 2>&1 & echo $! >/tmp/pid; until leave; sh kill $(cat /tmp/pid); hang")
	p.Asked(thread)
	p.release("shop/leave")
	p.See(".rows .line", "Withdrawn: the connection gave up waiting")
}

func TestWhyAutoIsRefusedStaysInTheComposer(t *testing.T) {
	p := newPage(t)
	// With no bubblewrap on its PATH, the daemon can make no sandbox.
	p.Signal(os.Interrupt)
	p.Env = slices.Concat(p.Env, []string{"PATH=" + t.TempDir()})
	p.Serve()
	thread := rig.Must(p.CreateThread(p.Context(), record.CreateThread{Cwd: p.makeDirectory("shop"), Mode: record.ModeReadOnly})).ID
	p.Finish(thread, "say ready")
	p.signIn("threads/" + thread)
	p.See(".tree [data-kind=session] > .branch", "cannot write")
	p.choose(".composer select", "auto")
	p.See(".composer .error", "sudo apt install bubblewrap")
	p.Until(`$(".composer select").value === "read-only"`)
	p.look("auto-refused")
	p.choose(".composer select", "edits")
	p.See(".composer small", "edits in its directory")
	p.Assert(`!find(".composer .error", "")`)
}

func TestARunawaySessionSaysWhichLimitEndedIt(t *testing.T) {
	p := newPage(t, `session_processes = 3`)
	thread := p.Thread()
	p.Prompt(thread, "sh sleep 50 & sleep 50 & sleep 50 & sleep 50 & wait")
	p.signIn("threads/" + thread)
	p.See(".ending", "Failed: the session had too much memory or too many processes")
	p.See(".ending pre", "limits.session_processes is 3")
}
