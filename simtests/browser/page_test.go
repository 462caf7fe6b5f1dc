//go:build live && linux

package browser

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/browse"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

var allInFirefox = flag.Bool("firefox", false, "run every test in Firefox")

// noGrace is the line of [limits] with which agents end with their daemon.
const noGrace = `detach_grace = "0s"`

// prelude stops the clock by which a closed card goes, and lets a test hide the tab.
const prelude = `
	window.elapsed = 0;
	performance.now = () => elapsed;
	window.turnTo = hidden => {
		Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
		document.hasFocus = () => !hidden;
		document.dispatchEvent(new Event("visibilitychange", {bubbles: true}));
	};`

// page is a browser's tab, its daemon and the proxy between them.
type page struct {
	*rig.Daemon
	*browse.Page
	proxy *proxy
}

// newPage starts a daemon with these lines of [limits], and opens an empty tab in a new profile.
func newPage(tb testing.TB, limits ...string) *page { return newPageWith(tb, rig.Start, limits...) }

func newPageWith(tb testing.TB, start func(testing.TB, ...string) *rig.Daemon, limits ...string) *page {
	if t, ok := tb.(*testing.T); ok {
		t.Parallel()
	}
	d := start(tb, limits...)
	p := &page{Daemon: d, proxy: newProxy(d), Page: browserFor(tb).Open(tb)}
	p.OnLoad(prelude)
	return p
}

func browserFor(tb testing.TB) *browse.Browser {
	if *allInFirefox || strings.HasPrefix(tb.Name(), "TestMainJobsInFirefox") {
		return browse.Firefox
	}
	return browse.Chromium
}

// newTab opens a window in the same profile.
func (p *page) newTab() *page {
	next := &page{Daemon: p.Daemon, proxy: p.proxy, Page: p.OpenBeside()}
	next.OnLoad(prelude)
	return next
}

// visit goes to an address within the page, such as "threads/ID".
func (p *page) visit(address string) { p.Run(`location.href = %q`, p.proxy.URL+"/#/"+address) }

// signIn goes there with a new code, and waits until the page is live.
func (p *page) signIn(address string) {
	p.T.Helper()
	// In a tab that has the page, only the fragment changes. The page then reloads itself, and until it has, it is still live.
	p.Run(`window.isReplaced = true`)
	p.Navigate(p.proxy.URL + "/#/" + address + "?code=" + rig.Must(p.SignIn(p.Context())).Code)
	p.Until(`!window.isReplaced`)
	p.awaitLink("live")
}

// outwait lets closed cards have had their time.
func (p *page) outwait() { p.Run(`elapsed += 60000`) }

// stopTime makes all that follows happen in one instant for the guard on clicks, however slow the machine is.
func (p *page) stopTime() { p.Run(`await drawn(); const now = Date.now(); Date.now = () => now`) }

func (p *page) awaitLink(state string) {
	p.T.Helper()
	p.Until(`$(".connection").dataset.state === %q`, state)
}

func eval[T any](p *page, format string, args ...any) T {
	p.T.Helper()
	return browse.Eval[T](p.Page, format, args...)
}

// choose picks an option of a select, as a person would in the browser's own list.
func (p *page) choose(selector, value string) {
	p.T.Helper()
	p.Until(`!$(%q).disabled && [...$(%[1]q).options].some(option => option.value === %q)`, selector, value)
	p.Run(`const select = $(%q); select.value = %q;
		for (const type of ["input", "change"]) select.dispatchEvent(new Event(type, {bubbles: true}));
		await drawn()`, selector, value)
}

// makeDirectory makes one in the home directory.
func (p *page) makeDirectory(name string) string {
	dir := filepath.Join(p.Home, name)
	p.Check(os.Mkdir(dir, 0o700))
	return dir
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

func get[R record.Record](p *page, id string) R { return rig.Must(p.Get(p.Context(), id)).(R) }

// expectPending first lets any answer that the page has sent arrive.
func (p *page) expectPending(r record.Request) {
	p.T.Helper()
	p.Run(`await fetch("healthz"); await drawn()`)
	if calls, _ := p.proxy.count("/v1/requests/" + r.ID + "/answer"); calls > 0 || get[record.Request](p, r.ID).IsClosed() {
		p.T.Fatalf("the request to %q was answered", r.Command)
	}
}

// release lets the stub pass "until NAME".
func (p *page) release(name string) { p.Check(os.WriteFile(filepath.Join(p.Home, name), nil, 0o600)) }

func (p *page) allow(r record.Request) {
	rig.Must(p.Answer(p.Context(), r.ID, record.Verdict{Decision: record.Allow}))
}

// card is the selector of a request's card.
func card(r record.Request) string { return ".card[data-id=" + r.ID + "]" }

func (p *page) awaitAnswerable(r record.Request) {
	p.T.Helper()
	p.Until(`!$(%q).disabled`, card(r)+" [value=allow]")
}

// quote writes a value as JSON that can stand in a script of the stub's, which is split at semicolons.
func quote(value any) string {
	return strings.ReplaceAll(string(rig.Must(json.Marshal(value))), ";", `\u003b`)
}

type object = map[string]any
