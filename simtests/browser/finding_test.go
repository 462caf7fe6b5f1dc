//go:build live && linux

package browser

import (
	"net/http"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/browse"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func TestTheListShowsOutcomesAndOnlyWhatIsSeenIsMarkedRead(t *testing.T) {
	p := newPage(t)
	const listed = `$$(".threads .name").map(el => el.textContent).join() === %q`
	start := func(name, dir, script string) string {
		thread := rig.Must(p.CreateThread(p.Context(), record.CreateThread{Cwd: dir, Name: name, Title: "Fix the cart’s total"})).ID
		p.Finish(thread, script)
		return thread
	}
	done := start("done", p.makeRepository("shop", nil), p.writing(files{"cart.go": "a\n"})+";"+costing(0.25))
	start("broken", p.Home, "fail overloaded")
	seen := start("seen", p.Home, "tokens 1200 300")
	rig.Must(p.MarkRead(p.Context(), seen, ""))
	p.signIn("threads")
	p.See(".threads li", "Completed · shop on main · stub · ask1 file +1 −0$0.25")
	p.See(".threads li", "1.5K tokens")
	p.look("outcomes")
	p.Click(".filters button", "Failed")
	p.Until(listed, "broken")
	p.Click(".filters button", "Failed")
	p.Click(".filters button", "Unread")
	p.Until(listed, "broken,done")

	p.Click(".threads a", "done")
	p.Until(`$$("nav .unread").length === 1`)
	p.Run(`history.back()`)
	p.Until(listed, "broken")

	// A run that ends out of sight stays unread: in a hidden tab, and beneath what is being read.
	p.visit("threads/" + done)
	p.See(".ending", "Completed")
	expectUnread := func(run record.Run) {
		t.Helper()
		p.Until(`$$("nav .unread").length === 2`)
		p.Run(`await fetch("healthz"); await drawn()`)
		if !get[record.Thread](p, done).Unread {
			t.Fatalf("%q was marked read", run.Prompt)
		}
	}
	p.Run(`turnTo(true)`)
	expectUnread(p.Finish(done, "tools 80"))
	p.Run(`turnTo(false)`)
	p.Until(`$$("nav .unread").length === 1 && find("summary", "tool 79")`)
	// The page is drawn between this scroll and its event, which comes only with the next frame.
	p.Run(`const { redraw } = await import(new URL("assets/dom.js", location));
		await drawn();
		requestAnimationFrame(() => ($(".timeline .scroller").scrollTop = 0));
		redraw();
		await drawn()`)
	p.Assert(`$(".timeline .scroller").scrollTop === 0`)
	last := p.Finish(done, "say more")
	p.See(".markdown", "more")
	expectUnread(last)
	p.Run(`const send = fetch; window.fetch = (path, init) => (path.endsWith("/read") && (window.marked = init.body), send(path, init))`)
	p.Click(".latest", "")
	p.Until(`$$("nav .unread").length === 1 && JSON.parse(marked).run === %q`, last.ID)
}

func TestASearchLeadsToItsPlaceInAThread(t *testing.T) {
	p := newPage(t)
	thread := rig.Must(p.CreateThread(p.Context(), record.CreateThread{Cwd: p.Home, Name: "cart", Title: "Fix the total"})).ID
	p.Finish(thread, "tools 60; say "+quote("The Needle is in "+markup("reply"))+"; tools 700; say over")
	p.signIn("")
	p.Type("/")
	p.See("h1", "Search")

	begun, cancelled := make(chan struct{}), make(chan struct{})
	p.proxy.apply(on("/v1/search", func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.URL.Query().Get("q") != "t" {
			next.ServeHTTP(w, r)
			return
		}
		close(begun)
		swallow(w, r, next)
		close(cancelled)
	}))
	p.Type("t")
	p.awaitClosed(begun, "the first search to begin")
	p.Type("ool")
	p.awaitClosed(cancelled, "it to be cancelled")
	p.Until(`$$(".hits li").length === 20 && $(".hits p").textContent === "tool 699" && !find(".error", "")`)
	p.Click("button", "Show more")
	p.Until(`$$(".hits li").length === 40 && $$(".hits p").at(-1).textContent === "tool 660"`)

	p.Run(`$("[type=search]").value = "needle"`)
	p.Write("[type=search]", "")
	p.Press(browse.Enter)
	p.Until(`$$(".hits strong").map(el => el.textContent).join() === "Needle,Needle"`)
	p.See(".hits p", "<img src=planted")
	p.look("search")
	p.Click(".hits a", "Reply")
	const isInSight = `!$(".unparsed") && (box => box.top > 0 && box.bottom < $(".composer").getBoundingClientRect().top)($(".found").getBoundingClientRect())`
	p.Until(`find(".found .markdown", "Needle") && %s`, isInSight)
	p.look("found")
	if !get[record.Thread](p, thread).Unread {
		t.Error("its end was not seen, but it was marked read")
	}
	p.Run(`history.back()`)
	p.Click(".hits a", "Prompt")
	p.Until(`find(".found .prompt", "tools 60") && %s`, isInSight)
	p.Click(".latest", "")
	p.Until(`find(".markdown", "over") && %s`, atEnd)
}

func (p *page) awaitClosed(event <-chan struct{}, what string) {
	p.T.Helper()
	select {
	case <-event:
	case <-p.Context().Done():
		p.T.Fatalf("gave up waiting for %s", what)
	}
}
