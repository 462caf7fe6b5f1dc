//go:build live && linux

package browser

import (
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/browse"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func (p *page) threadShown() string {
	p.Until(`$(".composer")`)
	return eval[string](p, `location.hash.split("/").pop()`)
}

func (p *page) allThreads() []record.Thread {
	return rig.Must(client.Collect(p.Threads(p.Context(), client.ThreadFilter{})))
}

func TestAnotherProviderNeverWidensTheMode(t *testing.T) {
	p := newPage(t, rig.StubAs("opencode"), `mode = "full"`)
	p.signIn("new")
	choose := func(provider, wantMode string) {
		t.Helper()
		p.choose("[name=provider]", provider)
		p.Assert(`$("[name=mode]:checked").value === %q`, wantMode)
	}
	p.Until(`$("[name=provider]").value === "stub"`)
	p.Click("label", "Read-only")
	choose("opencode", "read-only")
	p.See("legend", "The default for opencode is full")

	p.Run(`sessionStorage.clear()`)
	p.Reload()
	p.Until(`$("[name=provider]").value === "stub"`)
	choose("opencode", "ask")
}

func TestStartingAgainAfterLostRepliesRunsThePromptOnce(t *testing.T) {
	p := newPage(t)
	p.signIn("new")
	p.Write("[name=prompt]", "say once")
	p.Write("[name=cwd]", p.Home)
	p.proxy.apply(on("/v1/threads", loseReply))
	p.Click("button", "Start thread")
	p.See(".error", "did not reply")

	p.proxy.apply(on("/runs", loseReply))
	p.Reload()
	p.Click("button", "Start thread")
	p.See(".ending", "Completed")
	p.proxy.apply(nil)
	p.Click(".composer button", "Send")
	p.Until(`$(".composer textarea").value === ""`)
	if threads, runs := p.allThreads(), rig.Must(p.Tree(p.Context(), p.threadShown())).Runs; len(threads) != 1 || len(runs) != 1 {
		t.Errorf("there are %d threads, and %d runs", len(threads), len(runs))
	}
}

func TestASlowWorktreeIsWaitedForAndThenShown(t *testing.T) {
	p := newPage(t)
	repository := p.makeRepository("shop", nil)
	p.signIn("new")
	p.Write("[name=cwd]", "~/shop")
	p.Click("label", "Use a git worktree")
	// The alarms of calls are kept, so that the test can ring those of a minute or less.
	p.Run(`const set = setTimeout; window.alarms = []; window.setTimeout = (ring, ms) => (ms >= 10000 && ms <= 60000 && alarms.push(ring), set(ring, ms))`)
	made := make(chan struct{})
	p.proxy.apply(on("/v1/threads", after(t, made)))
	p.Click("button", "Start thread")
	p.Run(`alarms.forEach(ring => ring()); await drawn()`)
	p.Assert(`find("button:disabled", "Making the worktree") && !find(".error", "")`)
	close(made)

	thread := get[record.Thread](p, p.threadShown())
	p.See(".heading", "shop on "+thread.Worktree.Branch)
	p.See(".facts", "Repository"+repository)
	p.See(".facts", "Directory"+thread.Worktree.Path)
	p.look("worktree")
}

func TestADirectoryMayBeginWithATilde(t *testing.T) {
	p := newPage(t)
	project := p.makeDirectory("project")
	p.signIn("new")
	p.Write("[name=cwd]", "~/project")
	p.Click("button", "Start thread")
	if got := get[record.Thread](p, p.threadShown()).Cwd; got != project {
		t.Errorf("it works in %s", got)
	}
}

func TestANewThreadsDraftOutlastsNavigationAndAReload(t *testing.T) {
	p := newPage(t)
	p.signIn("new")
	p.Write("[name=prompt]", "say kept")
	p.Write("[name=cwd]", p.Home)
	p.Click("label", "Edits")
	p.Click("nav a", "Inbox")
	p.Click("nav a", "New thread")
	p.Until(`$("[name=prompt]").value === "say kept"`)
	p.Reload()
	p.Click("button", "Start thread")
	p.See(".markdown", "kept")
	if got := get[record.Thread](p, p.threadShown()); got.Mode != record.ModeEdits {
		t.Errorf("the thread is %+v", got)
	}
	p.visit("new")
	p.Until(`$("[name=prompt]").value === ""`)
}

func TestRenamingAThreadLeavesItsModel(t *testing.T) {
	p := newPage(t)
	thread := p.Thread()
	p.signIn("threads/" + thread)
	p.Click("[aria-label=More]", "")
	p.Click(".menu button", "Settings")
	rig.Must(p.UpdateThread(p.Context(), thread, record.UpdateThread{Model: new("large")}))
	p.Write("[name=title]", "Renamed")
	p.Press(browse.Enter)
	p.See("h1", "Renamed")
	if got := get[record.Thread](p, thread).Model; got != "large" {
		t.Errorf("the model is %q", got)
	}
}
