//go:build live && linux

package browse

import (
	"context"
	"strings"
	"time"
)

// glance is how long a person looks before they click again.
const glance = 100 * time.Millisecond

// MoveTo moves the mouse.
func (p *Page) MoveTo(x, y float64) {
	p.do(func(ctx context.Context) error { return p.window.move(ctx, x, y) })
}

// ClickAt clicks whatever is there, as the nth click in a row.
func (p *Page) ClickAt(x, y float64, nth int) {
	p.do(func(ctx context.Context) error { return p.window.click(ctx, x, y, nth) })
}

// Point moves the mouse to an element, and returns where that is.
func (p *Page) Point(selector, text string) (x, y float64) {
	p.tb.Helper()
	p.Until(`(window.aim = find(%q, %s)) && !aim.disabled`, selector, quoted(text))
	at := Eval[[2]float64](p, `(() => {
		window.hit = false;
		aim.addEventListener("click", () => { hit = true }, {once: true});
		aim.scrollIntoView({block: "nearest"});
		const box = aim.getBoundingClientRect();
		return [box.x + box.width / 2, box.y + box.height / 2];
	})()`)
	p.MoveTo(at[0], at[1])
	return at[0], at[1]
}

// Click presses the mouse on an element until that gets a click, and returns where.
func (p *Page) Click(selector, text string) (x, y float64) {
	p.tb.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(glance) {
		x, y = p.Point(selector, text)
		p.ClickAt(x, y, 1)
		if Eval[bool](p, `window.hit !== false`) {
			return x, y
		}
	}
	p.tb.Fatalf("%s took no click\n%.3000s", selector, Eval[string](p, `document.body.innerText`))
	return x, y
}

// Press presses one key.
func (p *Page) Press(key Key) {
	p.do(func(ctx context.Context) error { return p.window.key(ctx, key) })
}

// Type presses a key for each character, wherever the focus is.
func (p *Page) Type(text string) {
	for character := range strings.SplitSeq(text, "") {
		p.Press(Key{Name: character})
	}
}

// Write clicks a field, and types in it.
func (p *Page) Write(selector, text string) {
	p.tb.Helper()
	p.Click(selector, "")
	p.Type(text)
}
