//go:build live && linux

package browser

import (
	"os"
	"regexp"
	"syscall"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/browse"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
	"github.com/reeve-runtime/reeve/simtests/internal/stub"
)

func TestAWorkerIsAddedDrainedAndRemoved(t *testing.T) {
	const label, version = "<img/src=x/onerror=alert(1)>", "<b>1.0</b>"
	p := newPageWith(t, rig.StartWithWorkers)
	p.signIn("workers")
	p.Run(`navigator.clipboard.writeText = async text => { window.copied = text }`)
	p.See(".first-steps", "[workers]")
	p.look("workers-none")
	p.Write("[name=name]", "big")
	p.Press(browse.Enter)
	p.Click(".secret button", "Copy")
	p.See(".worker", "Has yet to join")
	command := regexp.MustCompile(`^REEVE_JOIN='([^']+)' reeve worker run$`).FindStringSubmatch(eval[string](p, `copied`))
	if command == nil {
		t.Fatalf("what was copied is %s", eval[string](p, `copied`))
	}

	big := &rig.Worker{Daemon: rig.New(t, "max_sessions = 3", "[worker]\nmax_mode = \"edits\"", "labels = "+quote([]string{"gpu", label})), Join: command[1]}
	big.Launch()
	p.See(".worker", "Ready for")
	p.proxy.apply(rewriting(quote(rig.Must(p.Worker(p.Context(), "big")).Version), quote(version)))
	twin := &rig.Worker{Daemon: rig.New(t), Join: big.Join}
	twin.Launch()
	p.Prompt(rig.Must(p.CreateThread(p.Context(), record.CreateThread{Cwd: big.Home, Placement: record.Placement{Worker: "big"}})).ID, "hang")
	for _, text := range []string{"Sessions1 of 3", "gpu, " + label, "stub", "Widest modeedits", "Version" + version, "Its last attempt to join was refused"} {
		p.See(".worker", text)
	}
	p.Assert(`!$(".worker dl :is(img, b)") && !find(".first-steps", "")`)
	p.look("workers")
	twin.Signal(os.Kill)

	p.Reload()
	p.Click(`[aria-label="Drain: big"]`, "")
	p.See(".worker", "Draining")
	p.Assert(`!(document.body.textContent + JSON.stringify([localStorage, sessionStorage])).includes(%q)`, big.Join)
	p.Click(`[aria-label="Cancel the drain: big"]`, "")
	p.See(".worker", "Ready for")

	p.Run(`window.confirm = question => { window.question = question; return false }`)
	p.Click(`[aria-label="Remove: big"]`, "")
	p.Assert(`question.includes("ends its 1 session") && await fetch("healthz")`)
	rig.Must(p.Worker(p.Context(), "big"))
	p.Run(`window.confirm = () => true`)
	p.Click(`[aria-label="Remove: big"]`, "")
	p.See("main", "There are no workers")
	if big.Exited() == 0 {
		t.Error("the removed worker exited with no error")
	}
	p.visit("threads")
	p.Click(".threads a", "its worker was lost")
	p.See(".held", "Worker big has been removed")
	p.See(".held", "cannot be forked elsewhere")
}

func TestWithNoWorkerThePageSaysNothingOfMachines(t *testing.T) {
	p := newPage(t)
	request := p.asking("ask ls")
	p.signIn("workers")
	p.See("main", "There are no workers")
	p.Write("[name=name]", "big")
	p.Press(browse.Enter)
	p.See("#refusal", "This daemon takes no workers")
	for view, selector := range map[string]string{
		"": ".card", "threads": ".threads", "threads/" + request.Thread: ".facts", "tree": ".forest .tree", "new": "[name=cwd]", "import": "[name=cwd]",
	} {
		p.visit(view)
		p.Run(`await drawn()`)
		p.See(selector, "")
		p.Assert(`await drawn() && !/\b(worker|machine)/i.test(document.body.innerText) && !$(".machine, nav .workers")`)
	}
}

func TestAThreadIsPlacedOnAWorkerFromItsForm(t *testing.T) {
	p := newPageWith(t, rig.StartWithWorkers)
	p.StartWorker("big")
	gpu := p.StartWorker("gpu", "[worker]\nlabels = [\"cuda\"]\nmax_mode = \"read-only\"", rig.StubAs("only-there")+"\nprotocol = \"acp\"")
	p.signIn("new")
	p.See(".field", "Directory on the daemon’s machine")
	p.Until(`$("[name=provider] [value=stub]") && !$("[name=provider] [value=only-there]")`)
	p.choose("[name=worker]", "gpu")
	p.See(".field", "Directory on gpu")
	p.Until(`$("[name=provider] [value=only-there]") && $("[name=mode]:checked").value === "read-only"`)
	p.choose("[name=provider]", "only-there")
	p.Click("button", "List its models")
	p.choose(".model select", "large")
	p.Click("[name=worktree]", "")
	p.See(".field", "Directory on the daemon’s machine")
	p.Click("[name=worktree]", "")

	p.choose("[name=worker]", "auto")
	p.See(".field", "Among big, gpu.")
	p.Write("[name=labels]", "cuda")
	p.See(".field", "Among gpu.")
	p.Write("[name=cwd]", "~")
	p.Write("[name=prompt]", "say over there")
	p.Reload()
	p.See(".field", "Among gpu.")
	p.look("new-on-worker")
	p.Click("button", "Start thread")
	p.See(".markdown", "over there")
	p.See(".heading .machine", "gpu")
	if got := get[record.Thread](p, p.threadShown()); got.Worker != "gpu" || got.Provider != "only-there" || got.Cwd != gpu.Home {
		t.Errorf("the form made %+v", got)
	}

	p.writeFiles(gpu.Home, files{stub.Conversations: quote(object{"sessions": []object{{"sessionId": "far", "cwd": gpu.Home, "title": "Train it"}}})})
	p.visit("import")
	p.See("h1", "Import")
	p.choose("[name=worker]", "gpu")
	p.choose("[name=provider]", "only-there")
	p.Click("button", "List conversations") // the directory is that of the worker's latest thread
	p.Click(`[aria-label="Import: Train it"]`, "")
	p.See("h1", "Train it")
	if got := get[record.Thread](p, p.threadShown()); got.Worker != "gpu" || got.Conversation != "far" {
		t.Errorf("the import made %+v", got)
	}

	// A draft for a worker that has gone must not start on another machine.
	p.visit("new")
	p.See("h1", "New thread")
	p.choose("[name=worker]", "big")
	p.Check(p.RemoveWorker(p.Context(), "big"))
	p.Reload()
	p.Until(`$("[name=worker]").selectedOptions[0].text === "big (removed)" && find("button", "Start thread").disabled`)

	token := rig.Must(p.CreateToken(p.Context(), record.CreateToken{Name: "phone", Scope: record.ScopeAnswer}))
	p.Run(`localStorage["reeve-token"] = %q`, token.Secret)
	p.Reload()
	p.Click("nav .workers", "")
	p.See(".worker", "cuda")
	p.Assert(`find("main", "cannot add or remove a worker") && !find("main button", "")`)
}

func TestWhatIsGivenToAWorkerThatIsAwayShowsAsNotYetDelivered(t *testing.T) {
	p := newPageWith(t, rig.StartWithWorkers)
	big := p.StartWorker("big")
	shop := p.makeRepository("shop", files{"a.txt": "one\n"})
	create := record.CreateThread{Cwd: shop, Title: "Fix the cart", Isolation: record.IsolationWorktree, Placement: record.Placement{Worker: "big"}}
	thread := rig.Must(p.CreateThread(p.Context(), create)).ID
	p.Finish(thread, p.writing(files{"a.txt": "two\n"}))
	p.Await("the turn to be fetched", func() bool { return get[record.Thread](p, thread).Worktree.Fetched != "" })
	p.Prompt(thread, "ask make deploy; hang")
	there, here := p.Asked(thread), p.asking("ask ls")
	stopped := big.Thread()
	p.Prompt(stopped, "ask rm -r build")
	p.Asked(stopped)

	p.signIn("")
	p.See(card(there)+" h2 .machine", "big")
	p.See(card(here)+" h2 .machine", "local")
	p.look("inbox-workers")
	p.visit("worktrees")
	p.See(".listed li:has(.machine)", "from "+shop+" on the daemon’s machine")
	p.look("worktrees-workers")

	big.Signal(syscall.SIGTERM)
	p.visit("threads/" + stopped)
	p.See(".held", "Worker big is away")
	p.Click(".bar .stop", "")
	p.See(".held", "The Stop is recorded, and not yet delivered")
	p.visit("threads")
	p.See(".threads li:has(.machine)", "Stop not yet delivered")
	p.look("threads-away")
	p.visit("tree")
	p.See(".forest [data-key="+stopped+"] [data-kind=session]", "not yet delivered to big")
	p.look("tree-away")

	p.visit("threads/" + thread)
	p.See(card(there), "big is away, and gets the answer when it is back")
	p.See(".facts", "Repository, on the daemon’s machine"+shop)
	p.look("thread-away")
	p.Click(card(there)+" [value=allow]", "")
	p.See(card(there), "Not yet delivered: big is away")
	p.See(".rows .line", "Not yet delivered: big is away")
	p.look("undelivered")

	p.Click(".held button", "Fork to another machine")
	p.See("dialog", "It is given a transcript")
	p.look("fork-away")
	p.Click("dialog button.primary", "Fork")
	p.See(".heading a", "Original thread")
	fork := get[record.Thread](p, p.threadShown())
	if fork.Worker != "" {
		t.Errorf("the fork is on %s", fork.Worker)
	}
	p.expectFile(fork.Cwd, "a.txt", "two\n")

	p.visit("threads/" + thread)
	p.See(".rows .line", "Not yet delivered")
	big.Serve()
	p.See(".markdown", "outcome: allow")
	p.Until(`!$(".undelivered, .held, [data-away]")`)
	p.visit("threads")
	p.See(".threads [data-key="+stopped+"]", "Stopped")
}
