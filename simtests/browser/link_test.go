//go:build live && linux

package browser

import (
	"os"
	"sync/atomic"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// assertUnanswerable waits for a card to say that it cannot be answered, and then tries to all the same.
func (p *page) assertUnanswerable(r record.Request) {
	p.T.Helper()
	p.See(card(r), "Not connected, so this cannot be answered.")
	p.Assert(`$$(".card button[value]").every(button => button.disabled)`)
	p.Assert(`(() => {
		const send = fetch, sent = [];
		window.fetch = path => sent.push(path);
		for (const button of $$(".card button[value]")) button.onclick(new Event("click"));
		window.fetch = send;
		return sent.length === 0;
	})()`)
}

func TestCardsAreTrueAfterTheSocketIsClosed(t *testing.T) {
	for _, view := range []string{"inbox", "thread"} {
		t.Run(view, func(t *testing.T) {
			p := newPage(t)
			kept := p.asking("ask kept")
			p.signIn(map[string]string{"thread": "threads/" + kept.Thread}[view])
			p.awaitAnswerable(kept)

			p.proxy.offline()
			p.assertUnanswerable(kept)
			p.See(".banner", "Reconnecting")
			task := rig.Must(p.Delegate(p.Context(), kept.Thread, record.Delegate{Task: "ask meanwhile"}))
			meanwhile := p.Asked(task.ChildThread)
			p.Assert(`!$(%q)`, card(meanwhile))

			p.proxy.apply(nil)
			p.awaitAnswerable(meanwhile)
			p.Click(card(kept)+" [value=allow]", "")
			if got := p.closed(kept).Decision; got != record.Allow {
				t.Errorf("the answer is %q", got)
			}
		})
	}
}

func TestASilentLinkIsNoticed(t *testing.T) {
	p := newPage(t, `heartbeat = "400ms"`)
	kept := p.asking("ask kept")
	p.signIn("")
	p.awaitAnswerable(kept)

	p.proxy.apply(swallow)
	p.proxy.mute()
	p.assertUnanswerable(kept)
	meanwhile := p.asking("ask meanwhile")
	before, _ := p.proxy.count(events)
	p.Await("an attempt that is also met with silence", func() bool {
		calls, _ := p.proxy.count(events)
		return calls > before
	})

	p.proxy.apply(nil)
	p.awaitAnswerable(kept)
	p.awaitAnswerable(meanwhile)
}

// No timer could notice this in the test's time: by the page's clock, only two heartbeats are missed.
func TestAStaleLinkIsReplacedOnReturningToTheTab(t *testing.T) {
	p := newPage(t, `heartbeat = "1h"`)
	p.signIn("")
	p.See(".empty", "Nothing waits")
	p.proxy.mute()
	meanwhile := p.asking("ask meanwhile")
	p.Run(`const now = Date.now; Date.now = () => now() + 2 * 3600e3; turnTo(false)`)
	p.awaitAnswerable(meanwhile)
}

func TestAnAnswerElsewhereOutlastsReconnectsThatDieHalfway(t *testing.T) {
	p := newPage(t)
	kept, answered := p.asking("ask kept"), p.asking("ask answered")
	p.signIn("")
	p.awaitAnswerable(answered)

	p.proxy.offline()
	p.assertUnanswerable(kept)
	meanwhile := p.asking("ask meanwhile")
	p.allow(answered)
	p.Finish(answered.Thread, "say done")

	var deaths atomic.Int32
	p.proxy.apply(on(events, dieHalfway(&deaths)))
	for n := range int32(5) {
		p.Await("another reconnect", func() bool { return deaths.Load() > n })
		p.assertUnanswerable(kept)
	}

	p.proxy.apply(nil)
	p.awaitLink("live")
	p.See(card(answered), "Answered elsewhere: allowed")
	p.outwait()
	p.Until(`$$(".card").map(card => card.dataset.id).join() === %q`, kept.ID+","+meanwhile.ID)
	p.Assert(`document.title === "(2) Reeve"`)
	p.awaitAnswerable(kept)
}

func TestASnapshotClosesTheCardsThatItLacks(t *testing.T) {
	p := newPage(t)
	kept, answered := p.asking("ask kept"), p.asking("ask answered")
	p.proxy.apply(on(events, rewriting("id: ", "id: unusable")))
	p.signIn("")
	p.awaitAnswerable(answered)
	p.proxy.offline()
	p.awaitLink("down")
	p.allow(answered)
	p.proxy.apply(nil)
	p.See(card(answered), "Answered elsewhere: allowed")
	p.awaitAnswerable(kept)
}

func TestAReplyDoesNotCloseACard(t *testing.T) {
	p := newPage(t, `heartbeat = "1h"`)
	request := p.asking("ask ls")
	p.signIn("")
	p.awaitAnswerable(request)
	p.proxy.mute()
	p.Click("[value=allow]", "")
	p.Until(`performance.getEntriesByType("resource").some(entry => entry.name.endsWith("/answer"))`)
	p.closed(request)
	p.Assert(`await new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn))) &&
		$(".card").dataset.status === "pending" && $("[value=allow]").disabled`)

	p.proxy.CloseClientConnections()
	p.Until(`$(".outcome").textContent === "Allowed"`)
}

func TestACardClosesWhenItsAgentDiesWithTheDaemon(t *testing.T) {
	p := newPage(t, noGrace)
	request := p.asking("ask ls")
	p.signIn("")
	p.awaitAnswerable(request)
	p.Signal(os.Kill)
	p.assertUnanswerable(request)
	p.Serve()
	p.See(card(request), "Withdrawn: the daemon was restarted")
	p.awaitAnswerable(p.asking("ask again"))
}

func TestACardAndItsDraftOutlastAKillAndARestart(t *testing.T) {
	p := newPage(t)
	approval, asked := p.asking("ask ls"), p.asking(question)
	p.signIn("")
	p.awaitAnswerable(approval)
	p.Write(card(asked)+" [placeholder^=Another]", "Before the kill,")
	p.Run(`window.neverReloaded = true`)

	p.Signal(os.Kill)
	p.assertUnanswerable(approval)
	p.Serve()
	p.awaitAnswerable(approval)
	p.Type(" after it,") // with no click, so the field has kept the focus too

	p.Check(p.Command("restart").Run())
	p.awaitAnswerable(p.asking("ask again")) // which only the new daemon can have sent
	p.Type(" and after the restart")
	p.Assert(`window.neverReloaded`)

	p.Click(card(asked)+" button", "Answer")
	if got := quote(p.closed(asked).Answers); got != `{"answer":["Before the kill, after it, and after the restart"]}` {
		t.Errorf("the answer is %s", got)
	}
	p.Click(card(approval)+" [value=allow]", "")
	if run := rig.Must(p.Wait(p.Context(), approval.Owner)).(record.Run); run.Status != record.Completed || run.Result != "outcome: allow\n" {
		t.Errorf("the turn that asked is %+v", run)
	}
}

// A browser opens six connections to one origin, and six tabs on a thread would want twelve.
func TestManyTabsLeaveRoomForAnAnswer(t *testing.T) {
	first := newPage(t)
	request := first.asking("ask one; ask two")
	first.signIn("threads/" + request.Thread)
	tabs := []*page{first}
	for i := range 5 {
		if i < 3 {
			tabs[i].Run(`turnTo(true)`)
		}
		tab := first.newTab()
		tab.visit("threads/" + request.Thread)
		tab.awaitAnswerable(request)
		tabs = append(tabs, tab)
	}

	tabs[5].Click("[value=allow]", "")
	first.closed(request)
	first.asking("ask three")
	for _, hidden := range tabs[:3] {
		hidden.Until(`document.title === "(2) Reeve"`)
	}

	// Of the three windows that show, one has had to pause, and a click brings it back.
	paused := tabs[3]
	first.Await("a window to pause", func() bool {
		paused = map[*page]*page{tabs[3]: tabs[4], tabs[4]: tabs[3]}[paused]
		return eval[bool](paused, `Boolean(find(".banner", "Paused"))`)
	})
	paused.Click("h1", "")
	paused.visit("")
	paused.awaitAnswerable(first.Asked(request.Thread))
	tabs[1].Run(`turnTo(false)`)
	tabs[1].visit("")
	tabs[1].awaitAnswerable(first.Asked(request.Thread))
}

func TestNotificationsAreOptInAndCloseWithTheirRequest(t *testing.T) {
	p := newPage(t)
	p.OnLoad(`window.shown = []; window.Notification = class {
		static permission = "granted";
		static requestPermission = async () => "granted";
		constructor(title, {tag}) { if (tag) shown.push(Object.assign(this, {title, tag})) }
		close() { this.closed = true }
	}`)
	p.signIn("")
	p.Run(`turnTo(true)`)
	p.asking("ask unnoticed")
	p.Until(`document.title === "(1) Reeve"`)
	p.Run(`$("[aria-label=Notifications]").click()`)
	p.See("[aria-label=Notifications][aria-pressed=true]", "")

	request := p.asking("ask noticed")
	p.Until(`shown.map(n => n.tag + " " + n.title).join() === %q`, request.ID+" stub asks to run a command")
	p.Assert(`!shown[0].onclick() && location.hash === %q`, "#/requests/"+request.ID)
	p.allow(request)
	p.Until(`shown[0].closed`)
}
