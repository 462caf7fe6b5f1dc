//go:build live && linux

package browser

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/browse"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

const (
	edit = `permit {"kind":"edit","title":"Edit cart.go","content":[{"type":"diff","path":"shop/cart.go",
		"oldText":"func Total(items []Item) (sum int) {\n\tfor _, item := range items[1:] {\n\t\tsum += item.Price\n\t}\n\treturn sum\n}\n",
		"newText":"func Total(items []Item) (sum int) {\n\tfor _, item := range items {\n\t\tsum += item.Price * item.Count\n\t}\n\treturn sum\n}\n"}]}`
	form = `elicit {"message":"Where should the preview be deployed?","requestedSchema":{"type":"object","required":["region","replicas"],"properties":{
		"region":{"type":"string","title":"Region","oneOf":[{"const":"eu","title":"Europe"},{"const":"us","title":"America"}]},
		"replicas":{"type":"integer","title":"Replicas","description":"From 1 to 8","minimum":1,"maximum":8},
		"public":{"type":"boolean","title":"Public"},
		"tags":{"type":"array","title":"Tags","items":{"enum":["canary","nightly"]}},
		"contact":{"type":"string","title":"Contact","format":"email"}}}}`
	question = `call ask_user {"question":"Which database?","options":["Postgres","SQLite"]}`
)

// takingNotes makes the stub's commands look like Claude's, whose denials carry a note. ACP's do not.
var takingNotes = rewriting(`"kind":"command",`, `"kind":"command","note_with":["deny"],`)

func TestApprovalsAreAnsweredByClicking(t *testing.T) {
	p := newPage(t)
	allowed, denied, always := p.asking(edit), p.asking("ask rm -r build"), p.asking(`permit {"kind":"execute","rawInput":{"command":"make"}}`)
	p.proxy.apply(takingNotes)
	p.signIn("")
	p.Until(`document.title === "(3) Reeve"`)
	p.See(card(allowed)+" .removed", "items[1:]")
	p.See(card(allowed)+" .added", "item.Count")
	p.Assert(`!$(%q)`, card(denied)+" [value=allow_session]")

	p.Click(card(allowed)+" [value=allow]", "")
	p.Until(`$(%q).textContent === "Allowed"`, card(allowed)+" .outcome")
	p.Click(card(denied)+" button", "Note")
	p.Type("keep it")
	p.Click(card(denied)+" button", "Deny")
	p.Click(card(always)+" button", "Allow for session")
	got := []record.Verdict{p.closed(allowed).Verdict, p.closed(denied).Verdict, p.closed(always).Verdict}
	want := []record.Verdict{{Decision: record.Allow}, {Decision: record.Deny, Message: "keep it"}, {Decision: record.AllowSession}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("the answers are %+v", got)
	}
	p.Until(`document.title === "Reeve"`)
}

func TestFormsAreFilledInOnAPhone(t *testing.T) {
	p := newPage(t)
	chosen, typed, elicited := p.asking(question), p.asking(question), p.asking(form)
	p.Resize(browse.Phone)
	p.signIn("")

	p.Click(card(elicited)+" button", "Answer") // which lacks what is required, and so sends nothing
	p.Click(card(elicited)+" label", "Europe")
	p.Click(card(elicited)+" label", "No")
	p.Click(card(elicited)+" label", "nightly")
	p.Write(card(elicited)+" [type=number]", "3")
	p.Click(card(elicited)+" button", "Answer")
	if got := string(p.closed(elicited).Content); got != `{"public":false,"region":"eu","replicas":3,"tags":["nightly"]}` {
		t.Errorf("the content is %s", got)
	}

	p.Click(card(typed)+" label", "SQLite")
	p.Write(card(typed)+" [placeholder^=Another]", "Neither")
	p.Click(card(typed)+" button", "Answer")
	p.Click(card(chosen)+" label", "SQLite")
	p.Click(card(chosen)+" button", "Answer")
	if got := quote([]any{p.closed(chosen).Answers, p.closed(typed).Answers}); got != `[{"answer":["SQLite"]},{"answer":["Neither"]}]` {
		t.Errorf("the answers are %s", got)
	}
}

func TestKeysAnswerOnlyTheSelectedCard(t *testing.T) {
	p := newPage(t)
	first, second := p.asking("ask one"), p.asking("ask two")
	p.proxy.apply(takingNotes)
	p.signIn("")
	p.awaitAnswerable(first)
	p.awaitAnswerable(second)
	p.Type("ajjm" + "sad")
	p.Press(browse.Enter)
	if got := p.closed(second); got.Decision != record.Deny || got.Message != "sad" || p.Asked("").ID != first.ID {
		t.Fatalf("the second card got %+v", got.Verdict)
	}
	p.Press(browse.Escape)
	p.Type("ka")
	if got := p.closed(first).Decision; got != record.Allow {
		t.Errorf("the first card got %q", got)
	}
}

func TestNoCardSlidesUnderThePointer(t *testing.T) {
	p := newPage(t)
	first, second := p.asking("ask one"), p.asking("ask two")
	p.signIn("")
	x, y := p.Point(card(first)+" [value=allow]", "")
	p.Until(`$(".cards:hover")`)
	top := eval[float64](p, `$(%q).offsetTop`, card(second))
	rig.Must(p.Stop(p.Context(), first.Owner))
	p.See(card(first), "Withdrawn: the run was stopped")

	// By the page's clock the card's time is up, and a frame has been drawn since.
	p.outwait()
	p.See(card(p.asking("ask three")), "three")
	p.Assert(`$(%q).offsetTop === %v && document.elementFromPoint(%v, %v).closest(%q)`, card(second), top, x, y, card(first))

	// With the pointer gone, as a finger is, the next card moves up, and at that moment takes no click.
	p.awaitAnswerable(second)
	p.stopTime()
	p.MoveTo(5, 500)
	p.Until(`!$(%q) && document.elementFromPoint(%v, %v).matches("[value=allow]:enabled")`, card(first), x, y)
	p.ClickAt(x, y, 1)
	p.See(".toasts", "the click was ignored")
	p.expectPending(second)
}

func TestAnAgentsNextRequestComesIntoViewOnItsThread(t *testing.T) {
	p := newPage(t)
	next := filepath.Join(p.Home, "next")
	first := p.asking("ask one; until " + next + "; ask two")
	p.signIn("threads/" + first.Thread)
	x, y := p.Point(card(first)+" [value=allow]", "")
	p.Until(`$(".cards:hover")`)

	// One from a task does not lift the card that is being aimed at.
	task := rig.Must(p.Delegate(p.Context(), first.Thread, record.Delegate{Task: "ask other; hang"}))
	other := p.Asked(task.ChildThread)
	p.awaitAnswerable(other)
	p.Assert(`document.elementFromPoint(%v, %v).matches(%q)`, x, y, card(first)+" [value=allow]")
	p.allow(other)
	p.See(card(other), "Answered elsewhere")

	// The agent's next one waits until the outcome has been seen, and then needs no scrolling.
	p.Click(card(first)+" [value=allow]", "")
	p.See(card(first), "Allowed")
	p.Check(os.WriteFile(next, nil, 0o600))
	p.See(".dock h2", "1 waiting for you")
	p.Assert(`$$(".card").length === 2 && !$(".card[data-status=pending]")`)
	p.outwait()
	p.Until(`$$(".card .command").map(el => el.textContent).join() === "two" && $(".dock").scrollHeight === $(".dock").clientHeight`)
}

func TestACutRequestCannotBeAllowedUntilItIsWhole(t *testing.T) {
	p := newPage(t)
	long := p.asking("ask " + quote(strings.Repeat("echo harmless\n", 2000)+"rm -r /the/end"))
	p.proxy.apply(on(long.ID, drop))
	p.signIn("")
	p.See(card(long), "the rest could not be fetched")
	p.Until(`!$("[value=deny]").disabled`)
	p.Assert(`$("[value=allow]").disabled`)

	p.proxy.apply(nil)
	p.Click("button", "Try again")
	p.awaitAnswerable(long)
	p.Assert(`find(".command", "rm -r /the/end") && find(".caution", "2,001 lines")`)
}

func TestStopOnANestedSubagentEndsOnlyItsBranch(t *testing.T) {
	p := newPage(t)
	request := p.asking("spawn Outer; spawn Sibling; return; spawn Middle; spawn Inner; ask deploy; hang")
	p.signIn("threads/" + request.Thread)
	p.Until(`$(".askers").textContent.endsWith("OuterMiddleInner")`)
	p.Click(`[data-kind=run] [data-kind=subagent] [aria-label="Stop subagent: Middle"]`, "")
	p.See(card(request), "Withdrawn: the subagent was stopped")
	p.Until(`$$(".tree [data-kind=subagent] > .branch .dot").map(dot => dot.dataset.status).join() === "running,running,interrupted,interrupted"`)
	p.Assert(`$$(".tree .stop").map(stop => stop.ariaLabel.split(":")[0]).join() === "Stop thread,Stop run,Stop subagent,Stop subagent"`)
	if got := p.closed(request); got.Cause != record.CauseStopped {
		t.Errorf("the request closed as %+v", got.Header)
	}
}

func TestATasksRequestShowsOnItsParent(t *testing.T) {
	p := newPage(t)
	parent := rig.Must(p.CreateThread(p.Context(), record.CreateThread{Provider: "stub", Cwd: p.Home, Title: "Parent"}))
	p.signIn("threads/" + parent.ID)
	rig.Must(p.Delegate(p.Context(), parent.ID, record.Delegate{Task: "spawn Scout; ask ls", Title: "Child"}))
	p.See(".dock .askers", "ParentChildScout")
	p.See(".tree [data-kind=task] [data-kind=thread] [data-kind=request]", "ls")
	p.Click(`[aria-label="Stop task: Child"]`, "")
	p.See(".dock .outcome", "Withdrawn")
	p.See(".rows .line", "DelegatedChildInterrupted")
}

func TestAThreadFromItsFormToTheArchive(t *testing.T) {
	p := newPage(t)
	p.signIn("new")
	p.See("option:checked, select", "stub")
	p.Run(`$("[name=provider]").value = "stub"`)
	p.Write("[name=prompt]", "say **one**; hang")
	p.Write("[name=cwd]", "/no/such/place")
	p.Click("label", "Edits")
	p.Click("button", "Start thread")
	p.See(".error", "does not exist")
	p.Run(`$("[name=cwd]").value = %q`, p.Home)
	p.Click("button", "Start thread")
	p.See(".markdown strong", "one")
	id := eval[string](p, `location.hash.split("/").pop()`)
	thread := func() record.Thread { return rig.Must(p.Get(p.Context(), id)).(record.Thread) }
	if got := thread(); got.Provider != "stub" || got.Mode != record.ModeEdits || got.Cwd != p.Home {
		t.Errorf("the thread is %+v", got)
	}

	p.Write(".composer textarea", "tool 5000")
	p.Click(".composer button", "Queue")
	p.See(".prompt.queued", "tool 5000")
	p.Click(`[aria-label^="Stop run: say"]`, "")
	p.See(".ending", "Interrupted: it was stopped")
	p.Click("summary", "a tool")
	p.Click("button", "Show all 5 KiB")
	p.Until(`$("details pre").textContent.length === 5000`)

	for _, step := range []struct{ entry, status string }{
		{"Settle", "Settled"}, {"Unsettle", "Idle"}, {"Snooze for a day", "Snoozed until"}, {"Archive", "Archived"},
	} {
		p.Click("[aria-label=More]", "")
		p.Click(".menu button", step.entry)
		p.See(".heading .status", step.status)
	}
	if !thread().Archived {
		t.Error("the thread is not archived")
	}
	p.visit("threads")
	p.See(".empty", "No active threads")
	p.Reload()
	p.Click(".segments button", "Archived")
	p.Click(".threads a", "say **one**")

	p.See(".heading .status", "Archived")
	p.proxy.offline()
	p.awaitLink("down")
	p.Check(p.DeleteThread(p.Context(), id))
	p.proxy.apply(nil)
	p.See(".empty", "This thread was not found")
}

func TestSendingAgainAfterALostReplyMakesOneRun(t *testing.T) {
	p := newPage(t)
	thread := p.Thread()
	p.signIn("threads/" + thread)
	p.proxy.apply(on("/runs", loseReply))
	p.Write(".composer textarea", "say hello")
	p.Click(".composer button", "Send")
	p.See(".toasts", "did not reply")
	p.See(".ending", "Completed")
	p.proxy.apply(nil)
	p.Reload()
	p.Click(".composer button", "Send")
	p.Until(`$(".composer textarea").value === ""`)
	if runs := rig.Must(p.Tree(p.Context(), thread)).Runs; len(runs) != 1 || runs[0].Result != "hello" {
		t.Errorf("the runs are %+v", runs)
	}
}

// The stub speaks ACP, which cannot steer, so the proxy adds the offer.
func TestSteerIsOfferedWhereActionsHasIt(t *testing.T) {
	p := newPage(t)
	thread := p.asking("ask ls").Thread
	p.signIn("threads/" + thread)
	p.See(".composer button", "Queue")
	p.Assert(`!find("button", "Steer")`)

	p.proxy.apply(rewriting(`"actions":["send"`, `"actions":["send","steer"`))
	p.Reload()
	p.Write(".composer textarea", "say left")
	p.Run(`const send = fetch; window.fetch = (path, init) => (path.endsWith("/runs") && (window.sent = init.body), send(path, init))`)
	p.Click(".composer button", "Steer")
	p.See(".prompt.queued", "say left")
	p.Assert(`JSON.parse(sent).steer === true`)
}
