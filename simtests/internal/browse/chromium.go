//go:build live && linux

package browse

import (
	"context"
	"encoding/json"
	"os"
	"strings"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"
)

type chromium struct {
	ctx context.Context
	end func()
}

func startChromium(program string) (engine, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // as root, it does not start with one
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("no-proxy-server", true),
		// Each window would otherwise start a renderer for an address bar that nobody sees.
		chromedp.Flag("disable-features", "Translate,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,SpareRendererForSitePerProcess"),
		chromedp.Flag("host-resolver-rules", "MAP "+Host+" 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("ignore-certificate-errors", true),
		chromedp.Flag("blink-settings", "primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4")) // a mouse
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, cancel := chromedp.NewContext(allocator)
	return &chromium{ctx, func() {
		cancel()
		release()
	}}, chromedp.Do(ctx)
}

func (c *chromium) close() { c.end() }

func (c *chromium) open(beside window, failed func(string)) (window, error) {
	parent, options := c.ctx, []chromedp.ContextOption{chromedp.WithNewBrowserContext()}
	if beside != nil {
		parent = beside.(*chromiumWindow).ctx
		options = nil
	}
	ctx, cancel := chromedp.NewContext(parent, options...)
	if err := chromedp.Do(ctx); err != nil {
		cancel()
		return nil, err
	}
	messages, read := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(read)
		for message, err := range messages {
			if err == nil && (message.Type == chromedp.ConsoleException || strings.Contains(message.Text, "Content Security Policy")) {
				failed(message.String())
			}
		}
	}()
	return &chromiumWindow{ctx, func() {
		cancel()
		<-read
	}}, nil
}

type chromiumWindow chromium

func (w *chromiumWindow) close() { w.end() }

// within gives the window's context, which chromedp needs, the end of another.
func (w *chromiumWindow) within(ctx context.Context) context.Context {
	bounded, cancel := context.WithCancel(w.ctx)
	context.AfterFunc(ctx, cancel)
	return bounded
}

func (w *chromiumWindow) eval(ctx context.Context, expression string) ([]byte, error) {
	return chromedp.Run(w.within(ctx), chromedp.Evaluate[json.RawMessage](expression, chromedp.EvalAwaitPromise))
}

func (w *chromiumWindow) onLoad(ctx context.Context, script string) error {
	_, err := chromedp.Call(w.within(ctx), page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
	return err
}

func (w *chromiumWindow) navigate(ctx context.Context, url string) error {
	return chromedp.Do(w.within(ctx), chromedp.Navigate(url))
}

func (w *chromiumWindow) reload(ctx context.Context) error {
	return chromedp.Do(w.within(ctx), chromedp.Reload())
}

func (w *chromiumWindow) resize(ctx context.Context, to Screen) error {
	if to.Touch {
		return chromedp.Do(w.within(ctx), chromedp.EmulateViewport(to.Width, to.Height, chromedp.EmulateMobile, chromedp.EmulateTouch))
	}
	return chromedp.Do(w.within(ctx), chromedp.EmulateViewport(to.Width, to.Height))
}

func (w *chromiumWindow) move(ctx context.Context, x, y float64) error {
	return chromedp.Do(w.within(ctx), chromedp.MouseEvent("mouseMoved", x, y))
}

func (w *chromiumWindow) click(ctx context.Context, x, y float64, nth int) error {
	return chromedp.Do(w.within(ctx), chromedp.MouseClickXY(x, y, chromedp.ClickCount(nth)))
}

func (w *chromiumWindow) key(ctx context.Context, key Key) error {
	event := input.DispatchKeyEventParams{Type: "keyDown", Key: key.Name, Text: key.Name}
	switch key.Name {
	case Enter.Name:
		event.Text = "\r"
		event.WindowsVirtualKeyCode = '\r'
	case Escape.Name:
		event.Text = ""
		event.WindowsVirtualKeyCode = '\x1b'
	case ArrowUp.Name:
		event.Text = ""
	}
	switch key.With {
	case "Shift":
		event.Modifiers = 8
	case "Control":
		event.Modifiers = 2
		event.Text = ""
	}
	_, err := chromedp.Call(w.within(ctx), input.DispatchKeyEvent, event)
	return err
}

func (w *chromiumWindow) screenshot(ctx context.Context, scheme string) ([]byte, error) {
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	if _, err := chromedp.Call(w.within(ctx), emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}); err != nil {
		return nil, err
	}
	if _, err := w.eval(ctx, animationsOver); err != nil {
		return nil, err
	}
	return chromedp.Run(w.within(ctx), chromedp.CaptureScreenshot())
}

// Busy returns how long the page's main thread has worked, in milliseconds of processor time. It is for Chromium.
func (p *Page) Busy() (ms float64) {
	ctx := p.window.(*chromiumWindow).ctx
	if !p.measuring {
		_, err := chromedp.Call(ctx, performance.Enable, performance.EnableParams{TimeDomain: "threadTicks"})
		p.check(err)
		p.measuring = true
	}
	result, err := chromedp.Call(ctx, performance.GetMetrics, struct{}{})
	p.check(err)
	for _, metric := range result.Metrics {
		if metric.Name == "TaskDuration" {
			ms = 1000 * metric.Value
		}
	}
	return ms
}
