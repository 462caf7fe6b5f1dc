//go:build live && linux

package browse

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// patience is how long anything is waited for. Reaching it is a failure, not a measurement.
const patience = time.Minute

// prelude is what expressions can use.
const prelude = `
	window.$ = selector => document.querySelector(selector);
	window.$$ = selector => [...document.querySelectorAll(selector)];
	window.find = (selector, text) => $$(selector).find(el => el.checkVisibility() && el.textContent.includes(text));
	window.drawn = () => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done(true))));`

const animationsOver = `drawn().then(() => Promise.allSettled(document.getAnimations().map(animation => animation.finished))).then(drawn)`

// Screen is a window's size.
type Screen struct {
	Name          string
	Width, Height int64
	Touch         bool
}

// The screens.
var (
	Desktop   = Screen{"desktop", 1440, 900, false}
	Phone     = Screen{"phone", 390, 844, true}
	Landscape = Screen{"landscape", 844, 390, true}
)

// Key is one, by its name in a page's events, and any other that is held down.
type Key struct{ Name, With string }

// The keys that write no character.
var (
	Enter        = Key{Name: "Enter"}
	ShiftEnter   = Key{Name: "Enter", With: "Shift"}
	ControlEnter = Key{Name: "Enter", With: "Control"}
	Escape       = Key{Name: "Escape"}
	ArrowUp      = Key{Name: "ArrowUp"}
)

// Page is a browser's window. An exception in it, or a breach of its content security policy, fails the test.
type Page struct {
	tb        testing.TB
	engine    engine
	window    window
	measuring bool
	provoked  atomic.Pointer[string]
}

// Open makes an empty window in a new profile.
func (b *Browser) Open(tb testing.TB) *Page {
	engine, err := b.running()
	if err != nil {
		tb.Fatal(err)
	}
	return (&Page{tb: tb, engine: engine}).OpenBeside()
}

// OpenBeside makes another window in the same profile.
func (p *Page) OpenBeside() *Page {
	next := &Page{tb: p.tb, engine: p.engine}
	window, err := p.engine.open(p.window, next.failed)
	p.check(err)
	p.tb.Cleanup(window.close)
	next.window = window
	next.OnLoad(prelude)
	next.Resize(Desktop)
	return next
}

// Provoke says that the test is about to cause an error with these words, which a browser may report at any time after.
func (p *Page) Provoke(words string) { p.provoked.Store(&words) }

func (p *Page) failed(text string) {
	if words := p.provoked.Load(); words == nil || !strings.Contains(text, *words) {
		p.tb.Errorf("the page failed: %s", text)
	}
}

func (p *Page) check(err error) {
	p.tb.Helper()
	if err != nil {
		p.tb.Fatal(err)
	}
}

func (p *Page) do(action func(context.Context) error) {
	p.tb.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	p.check(action(ctx))
}

// OnLoad has a script run at the start of each document.
func (p *Page) OnLoad(script string) {
	p.do(func(ctx context.Context) error { return p.window.onLoad(ctx, script) })
}

// Navigate loads an address.
func (p *Page) Navigate(url string) {
	p.do(func(ctx context.Context) error { return p.window.navigate(ctx, url) })
}

// Reload loads the page again.
func (p *Page) Reload() { p.do(p.window.reload) }

// Resize changes the screen.
func (p *Page) Resize(to Screen) {
	p.do(func(ctx context.Context) error { return p.window.resize(ctx, to) })
}

// Screenshot returns a PNG in the light or the dark scheme.
func (p *Page) Screenshot(scheme string) (png []byte) {
	p.do(func(ctx context.Context) (err error) {
		png, err = p.window.screenshot(ctx, scheme)
		return err
	})
	return png
}

// Eval returns the value of an expression, once any promise of it is kept.
func Eval[T any](p *Page, format string, args ...any) (value T) {
	p.tb.Helper()
	p.do(func(ctx context.Context) error {
		encoded, err := p.window.eval(ctx, fmt.Sprintf(format, args...))
		if err != nil {
			return err
		}
		return json.Unmarshal(encoded, &value)
	})
	return value
}

// Run runs statements.
func (p *Page) Run(format string, args ...any) {
	p.tb.Helper()
	Eval[bool](p, "(async () => {"+format+"; return true})()", args...)
}

// Until waits until an expression is true. One that throws, or is cut short by a reload, is tried again.
func (p *Page) Until(format string, args ...any) {
	p.tb.Helper()
	condition := fmt.Sprintf(format, args...)
	poll := fmt.Sprintf(`new Promise(done => (function poll() { try { if (%s) return done(true) } catch {} setTimeout(poll, 15) })())`, condition)
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(15 * time.Millisecond) {
		if _, err := p.window.eval(ctx, poll); err == nil {
			return
		}
	}
	p.tb.Fatalf("gave up waiting for %s\n%.3000s", condition, Eval[string](p, `document.body.innerText`))
}

// Assert is Until for what must be true already.
func (p *Page) Assert(format string, args ...any) {
	p.tb.Helper()
	if !Eval[bool](p, "(async () => Boolean("+format+"))()", args...) {
		p.tb.Fatalf("it is not so that %s\n%.3000s", fmt.Sprintf(format, args...), Eval[string](p, `document.body.innerText`))
	}
}

func quoted(text string) []byte {
	encoded, _ := json.Marshal(text) // a string always can be
	return encoded
}

// See waits for a visible element that has this text.
func (p *Page) See(selector, text string) {
	p.tb.Helper()
	p.Until(`find(%q, %s)`, selector, quoted(text))
}
