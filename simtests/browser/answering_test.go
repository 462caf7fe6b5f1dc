//go:build live && linux

package browser

import (
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/reeve-runtime/reeve/actors/record"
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

func TestApprovalsAreAnsweredByClicking(t *testing.T) {
	p := newPage(t)
	allowed, denied, always := p.asking(edit), p.asking("ask rm -r build"), p.asking(`permit {"kind":"execute","rawInput":{"command":"make"}}`)
	p.signIn("")
	p.await(`document.title === "(3) Reeve"`)
	p.see(card(allowed)+" .removed", "items[1:]")
	p.see(card(allowed)+" .added", "item.Count")
	p.assert(`!$(%q)`, card(denied)+" [value=allow_session]")

	p.click(card(allowed)+" [value=allow]", "")
	p.await(`$(%q).textContent === "Allowed"`, card(allowed)+" .outcome")
	p.click(card(denied)+" button", "Note")
	p.press("keep it")
	p.click(card(denied)+" button", "Deny")
	p.click(card(always)+" button", "Allow for session")
	got := []record.Verdict{p.closed(allowed).Verdict, p.closed(denied).Verdict, p.closed(always).Verdict}
	want := []record.Verdict{{Decision: record.Allow}, {Decision: record.Deny, Message: "keep it"}, {Decision: record.AllowSession}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("the answers are %+v", got)
	}
	p.await(`document.title === "Reeve"`)
}

func TestFormsAreFilledInOnAPhone(t *testing.T) {
	p := newPage(t)
	chosen, typed, elicited := p.asking(question), p.asking(question), p.asking(form)
	p.resize(phone)
	p.signIn("")

	p.click(card(elicited)+" button", "Answer") // which lacks what is required, and so sends nothing
	p.click(card(elicited)+" label", "Europe")
	p.click(card(elicited)+" label", "No")
	p.click(card(elicited)+" label", "nightly")
	p.write(card(elicited)+" [type=number]", "3")
	p.click(card(elicited)+" button", "Answer")
	if got := string(p.closed(elicited).Content); got != `{"public":false,"region":"eu","replicas":3,"tags":["nightly"]}` {
		t.Errorf("the content is %s", got)
	}

	p.click(card(typed)+" label", "SQLite")
	p.write(card(typed)+" [placeholder^=Another]", "Neither")
	p.click(card(typed)+" button", "Answer")
	p.click(card(chosen)+" label", "SQLite")
	p.click(card(chosen)+" button", "Answer")
	if got := quote([]any{p.closed(chosen).Answers, p.closed(typed).Answers}); got != `[{"answer":["SQLite"]},{"answer":["Neither"]}]` {
		t.Errorf("the answers are %s", got)
	}
	p.visit("requests/" + typed.ID)
	p.see(".said", "Neither")
}

func TestKeysAnswerOnlyTheSelectedCard(t *testing.T) {
	p := newPage(t)
	first, second := p.asking("ask one"), p.asking("ask two")
	p.signIn("")
	p.awaitAnswerable(first)
	p.awaitAnswerable(second)
	p.press("ajjm" + "sad")
	p.do(chromedp.KeyEvent(kb.Enter))
	if got := p.closed(second); got.Decision != record.Deny || got.Message != "sad" || p.Asked("").ID != first.ID {
		t.Fatalf("the second card got %+v", got.Verdict)
	}
	p.press("ka")
	if got := p.closed(first).Decision; got != record.Allow {
		t.Errorf("the first card got %q", got)
	}
}

func TestNoCardSlidesUnderThePointer(t *testing.T) {
	p := newPage(t)
	first, second := p.asking("ask one"), p.asking("ask two")
	p.signIn("")
	x, y := p.point(card(first)+" [value=allow]", "")
	p.await(`$(".cards:hover")`)
	top := eval[float64](p, `$(%q).offsetTop`, card(second))
	rig.Must(p.Stop(p.Context(), first.Owner))
	p.see(card(first), "Withdrawn: the run was stopped")

	// By the page's clock the card's time is up, and a frame has been drawn since.
	p.outwait()
	p.see(card(p.asking("ask three")), "three")
	p.assert(`$(%q).offsetTop === %v && document.elementFromPoint(%v, %v).closest(%q)`, card(second), top, x, y, card(first))

	// With the pointer gone, as a finger is, the next card moves up, and at that moment takes no click.
	p.awaitAnswerable(second)
	eval[bool](p, `!new MutationObserver(() => window.wasHeld ??= $(%q).disabled).observe($(".cards"), {childList: true})`, card(second)+" [value=allow]")
	p.do(chromedp.MouseEvent("mouseMoved", 5, 500))
	p.await(`!$(%q)`, card(first))
	p.assert(`wasHeld`)
	p.awaitAnswerable(second)
}

func TestAnAgentsNextRequestComesIntoViewOnItsThread(t *testing.T) {
	p := newPage(t)
	next := filepath.Join(p.Home, "next")
	first := p.asking("ask one; until " + next + "; ask two")
	p.signIn("threads/" + first.Thread)
	x, y := p.point(card(first)+" [value=allow]", "")
	p.await(`$(".cards:hover")`)

	// One from a task does not lift the card that is being aimed at.
	task := rig.Must(p.Delegate(p.Context(), first.Thread, record.Delegate{Task: "ask other; hang"}))
	other := p.Asked(task.ChildThread)
	p.awaitAnswerable(other)
	p.assert(`document.elementFromPoint(%v, %v).matches(%q)`, x, y, card(first)+" [value=allow]")
	p.allow(other)
	p.see(card(other), "Answered elsewhere")

	// The agent's next one waits until the outcome has been seen, and then needs no scrolling.
	p.click(card(first)+" [value=allow]", "")
	p.see(card(first), "Allowed")
	p.Check(os.WriteFile(next, nil, 0o600))
	p.see(".dock h2", "1 waiting for you")
	p.assert(`$$(".card").length === 2 && !$(".card[data-status=pending]")`)
	p.outwait()
	p.await(`$$(".card .command").map(el => el.textContent).join() === "two" && $(".dock").scrollHeight === $(".dock").clientHeight`)
}

func TestACutRequestCannotBeAllowedUntilItIsWhole(t *testing.T) {
	p := newPage(t)
	long := p.asking("ask " + quote(strings.Repeat("echo harmless\n", 2000)+"rm -r /the/end"))
	p.proxy.apply(on(long.ID, drop))
	p.signIn("")
	p.see(card(long), "the rest could not be fetched")
	p.await(`!$("[value=deny]").disabled`)
	p.assert(`$("[value=allow]").disabled`)

	p.proxy.apply(nil)
	p.click("button", "Try again")
	p.awaitAnswerable(long)
	p.assert(`find(".command", "rm -r /the/end") && find(".caution", "2,001 lines")`)
}

func TestStopOnANestedSubagentEndsOnlyItsBranch(t *testing.T) {
	p := newPage(t)
	request := p.asking("spawn Outer; spawn Sibling; return; spawn Middle; spawn Inner; ask deploy; hang")
	p.signIn("threads/" + request.Thread)
	p.await(`$(".askers").textContent.endsWith("OuterMiddleInner")`)
	p.click(`[data-kind=run] [data-kind=subagent] [aria-label="Stop subagent: Middle"]`, "")
	p.see(card(request), "Withdrawn: the subagent was stopped")
	p.await(`$$(".tree [data-kind=subagent] > .branch .dot").map(dot => dot.dataset.status).join() === "running,running,interrupted,interrupted"`)
	p.assert(`$$(".tree .stop").map(stop => stop.ariaLabel.split(":")[0]).join() === "Stop thread,Stop run,Stop subagent,Stop subagent"`)
	if got := p.closed(request); got.Cause != record.CauseStopped {
		t.Errorf("the request closed as %+v", got.Header)
	}
}

func TestATasksRequestShowsOnItsParent(t *testing.T) {
	p := newPage(t)
	parent := rig.Must(p.CreateThread(p.Context(), record.CreateThread{Provider: "stub", Cwd: p.Home, Title: "Parent"}))
	p.signIn("threads/" + parent.ID)
	rig.Must(p.Delegate(p.Context(), parent.ID, record.Delegate{Task: "spawn Scout; ask ls", Title: "Child"}))
	p.see(".dock .askers", "ParentChildScout")
	p.see(".tree [data-kind=task] [data-kind=thread] [data-kind=request]", "ls")
	p.click(`[aria-label="Stop task: Child"]`, "")
	p.see(".dock .outcome", "Withdrawn")
	p.see(".rows .line", "DelegatedChildInterrupted")
}

func TestAThreadFromItsFormToTheArchive(t *testing.T) {
	p := newPage(t)
	p.signIn("new")
	p.see("option:checked, select", "stub")
	eval[string](p, `$("[name=provider]").value = "stub"`)
	p.write("[name=prompt]", "say **one**; hang")
	p.write("[name=cwd]", "/no/such/place")
	p.click("label", "Edits")
	p.click("button", "Start thread")
	p.see(".error", "does not exist")
	eval[string](p, `$("[name=cwd]").value = %q`, p.Home)
	p.click("button", "Start thread")
	p.see(".markdown strong", "one")
	id := eval[string](p, `location.hash.split("/").pop()`)
	thread := func() record.Thread { return rig.Must(p.Get(p.Context(), id)).(record.Thread) }
	if got := thread(); got.Provider != "stub" || got.Mode != record.ModeEdits || got.Cwd != p.Home {
		t.Errorf("the thread is %+v", got)
	}

	p.write(".composer textarea", "tool 5000")
	p.click(".composer button", "Queue")
	p.see(".prompt.queued", "tool 5000")
	p.click(`[aria-label^="Stop run: say"]`, "")
	p.see(".ending", "Interrupted: it was stopped")
	p.click("summary", "a tool")
	p.click("button", "Show all 5 KiB")
	p.await(`$("details pre").textContent.length === 5000`)

	for _, step := range []struct{ entry, status string }{
		{"Settle", "Settled"}, {"Unsettle", "Idle"}, {"Snooze for a day", "Snoozed until"}, {"Archive", "Archived"},
	} {
		p.click("[aria-label=More]", "")
		p.click(".menu button", step.entry)
		p.see(".heading .status", step.status)
	}
	if !thread().Archived {
		t.Error("the thread is not archived")
	}
	p.visit("threads")
	p.see(".empty", "No active threads")
	p.do(chromedp.Reload())
	p.click(".segments button", "Archived")
	p.click(".threads a", "say **one**")

	p.see(".heading .status", "Archived")
	p.proxy.offline()
	p.awaitLink("down")
	p.Check(p.DeleteThread(p.Context(), id))
	p.proxy.apply(nil)
	p.see(".empty", "This thread was not found")
}

func TestSendingAgainAfterALostReplyMakesOneRun(t *testing.T) {
	p := newPage(t)
	thread := p.Thread()
	p.signIn("threads/" + thread)
	p.proxy.apply(on("/runs", func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		edited(w, r, next, func(string) string { return "{" })
	}))
	p.write(".composer textarea", "say hello")
	p.click(".composer button", "Send")
	p.see(".toasts", "did not reply")
	p.see(".ending", "Completed")
	p.proxy.apply(nil)
	p.click(".composer button", "Send")
	p.await(`$(".composer textarea").value === ""`)
	if runs := rig.Must(p.Tree(p.Context(), thread)).Runs; len(runs) != 1 || runs[0].Result != "hello" {
		t.Errorf("the runs are %+v", runs)
	}
}

// The stub speaks ACP, which cannot steer, so the proxy adds the offer.
func TestSteerIsOfferedWhereActionsHasIt(t *testing.T) {
	p := newPage(t)
	thread := p.asking("ask ls").Thread
	p.signIn("threads/" + thread)
	p.see(".composer button", "Queue")
	p.assert(`!find("button", "Steer")`)

	p.proxy.apply(rewriting(`"actions":["send"`, `"actions":["send","steer"`))
	p.do(chromedp.Reload())
	p.write(".composer textarea", "say left")
	eval[bool](p, `{ const send = fetch; window.fetch = (path, init) => (path.endsWith("/runs") && (window.sent = init.body), send(path, init)); true }`)
	p.click(".composer button", "Steer")
	p.see(".prompt.queued", "say left")
	p.assert(`JSON.parse(sent).steer === true`)
}
