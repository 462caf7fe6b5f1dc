//go:build live && linux

package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// prelude is what the tests' expressions can use. It also stops the clock by which a closed card goes.
const prelude = `
	window.elapsed = 0;
	performance.now = () => elapsed;
	window.$ = selector => document.querySelector(selector);
	window.$$ = selector => [...document.querySelectorAll(selector)];
	window.find = (selector, text) => $$(selector).find(el => el.checkVisibility() && el.textContent.includes(text));
	window.turnTo = hidden => {
		Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
		document.hasFocus = () => !hidden;
		document.dispatchEvent(new Event("visibilitychange", {bubbles: true}));
	};`

// page is a browser's tab, its daemon and the proxy between them.
type page struct {
	*rig.Daemon
	proxy *proxy
	tab   context.Context
}

// newPage starts a daemon with these lines of [limits], and opens an empty tab in a new profile.
func newPage(tb testing.TB, limits ...string) *page {
	if t, ok := tb.(*testing.T); ok {
		t.Parallel()
	}
	shared, err := browser()
	if err != nil {
		tb.Fatal(err)
	}
	d := rig.Start(tb, limits...)
	return (&page{Daemon: d, proxy: newProxy(d), tab: shared}).newTab(chromedp.WithNewBrowserContext())
}

// newTab opens a window in the same profile. An exception or a breach of the content security policy fails the test.
func (p *page) newTab(options ...chromedp.ContextOption) *page {
	tab, closeTab := chromedp.NewContext(p.tab, options...)
	next := &page{Daemon: p.Daemon, proxy: p.proxy, tab: tab}
	p.Check(chromedp.Do(tab))
	messages, read := chromedp.Console(tab), make(chan struct{})
	go func() {
		defer close(read)
		for message, err := range messages {
			if err == nil && (message.Type == chromedp.ConsoleException || strings.Contains(message.Text, "Content Security Policy")) {
				p.T.Errorf("the page failed: %s", message)
			}
		}
	}()
	p.T.Cleanup(func() {
		closeTab()
		<-read
	})
	next.onLoad(prelude)
	next.resize(desktop)
	return next
}

type screen struct {
	name          string
	width, height int64
}

var desktop, phone = screen{"desktop", 1440, 900}, screen{"phone", 390, 844}

func (p *page) resize(to screen) {
	if to == phone {
		p.do(chromedp.EmulateViewport(to.width, to.height, chromedp.EmulateMobile, chromedp.EmulateTouch))
	} else {
		p.do(chromedp.EmulateViewport(to.width, to.height))
	}
}

func (p *page) prefer(scheme string) {
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	rig.Must(chromedp.Call(p.tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}))
}

func (p *page) onLoad(script string) {
	rig.Must(chromedp.Call(p.tab, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: script}))
}

func (p *page) do(actions ...chromedp.Action[chromedp.Void]) {
	p.T.Helper()
	ctx, cancel := context.WithTimeout(p.tab, rig.Patience)
	defer cancel()
	p.Check(chromedp.Do(ctx, actions...))
}

// visit goes to an address within the page, such as "threads/ID".
func (p *page) visit(address string) {
	eval[string](p, `location.href = %q`, p.proxy.URL+"/#/"+address)
}

// signIn goes there with a new code, and waits until the page is live.
func (p *page) signIn(address string) {
	p.T.Helper()
	p.visit(address + "?code=" + rig.Must(p.SignIn(p.Context())).Code)
	p.awaitLink("live")
}

// outwait lets closed cards have had their time.
func (p *page) outwait() { eval[int](p, `elapsed += 60000`) }

func (p *page) awaitLink(state string) {
	p.T.Helper()
	p.await(`$(".connection").dataset.state === %q`, state)
}

func eval[T any](p *page, format string, args ...any) T {
	p.T.Helper()
	ctx, cancel := context.WithTimeout(p.tab, rig.Patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	p.Check(err)
	return value
}

// await waits until an expression is true. One that throws, or is cut short by a reload, is tried again.
func (p *page) await(format string, args ...any) {
	p.T.Helper()
	condition := fmt.Sprintf(format, args...)
	poll := fmt.Sprintf(`new Promise(done => (function poll() { try { if (%s) return done(true) } catch {} setTimeout(poll, 15) })())`, condition)
	ctx, cancel := context.WithTimeout(p.tab, rig.Patience)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(15 * time.Millisecond) {
		if _, err := chromedp.Run(ctx, chromedp.Evaluate[bool](poll, chromedp.EvalAwaitPromise)); err == nil {
			return
		}
	}
	p.T.Fatalf("gave up waiting for %s\n%.3000s", condition, eval[string](p, `document.body.innerText`))
}

// assert is await for what must be true already.
func (p *page) assert(format string, args ...any) {
	p.T.Helper()
	if !eval[bool](p, "(async () => Boolean("+format+"))()", args...) {
		p.T.Fatalf("it is not so that %s\n%.3000s", fmt.Sprintf(format, args...), eval[string](p, `document.body.innerText`))
	}
}

// see waits for a visible element that has this text.
func (p *page) see(selector, text string) {
	p.T.Helper()
	p.await(`find(%q, %s)`, selector, quote(text))
}

// point moves the mouse to an element, and returns where that is.
func (p *page) point(selector, text string) (x, y float64) {
	p.T.Helper()
	p.await(`(window.aim = find(%q, %s)) && !aim.disabled`, selector, quote(text))
	at := eval[[2]float64](p, `{
		window.hit = false;
		aim.addEventListener("click", () => { hit = true }, {once: true});
		aim.scrollIntoView({block: "nearest"});
		const box = aim.getBoundingClientRect();
		[box.x + box.width / 2, box.y + box.height / 2];
	}`)
	p.do(chromedp.MouseEvent("mouseMoved", at[0], at[1]))
	return at[0], at[1]
}

// click presses the mouse on an element, and aims again if it had moved meanwhile.
func (p *page) click(selector, text string) {
	p.T.Helper()
	p.Await("a click on "+selector, func() bool {
		p.do(chromedp.MouseClickXY(p.point(selector, text)))
		return eval[bool](p, `window.hit !== false`)
	})
}

// press types as a keyboard does: a key that the page has taken as a shortcut writes nothing.
func (p *page) press(keys string) {
	for key := range strings.SplitSeq(keys, "") {
		rig.Must(chromedp.Call(p.tab, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: key, Text: key}))
	}
}

func (p *page) write(selector, text string) {
	p.T.Helper()
	p.click(selector, "")
	rig.Must(chromedp.Call(p.tab, input.InsertText, input.InsertTextParams{Text: text}))
}

// asking starts a thread on a script, and returns the request that it makes.
func (p *page) asking(script string) record.Request {
	thread := p.Thread()
	p.Prompt(thread, script)
	return p.Asked(thread)
}

// closed waits for a request to close.
func (p *page) closed(r record.Request) record.Request {
	return rig.Must(p.Wait(p.Context(), r.ID)).(record.Request)
}

func (p *page) allow(r record.Request) {
	rig.Must(p.Answer(p.Context(), r.ID, record.Verdict{Decision: record.Allow}))
}

// card is the selector of a request's card.
func card(r record.Request) string { return ".card[data-id=" + r.ID + "]" }

func (p *page) awaitAnswerable(r record.Request) {
	p.T.Helper()
	p.await(`!$(%q).disabled`, card(r)+" [value=allow]")
}

// quote writes a value as JSON that can stand in a script of the stub's, which is split at semicolons.
func quote(value any) string {
	return strings.ReplaceAll(string(rig.Must(json.Marshal(value))), ";", `\u003b`)
}

type object = map[string]any
