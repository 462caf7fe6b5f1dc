//go:build live && linux

package browser

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/browse"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

var screenshots = flag.String("screenshots", "", "save every view in this `directory`")

const report = "## What I found\n\nThe total **skips the first item**, and ignores `Count`. See [the guide](https://example.com/).\n\n" +
	"| Case | Before | After |\n|---|--:|--:|\n| One item | 0 | 12 |\n| Two of each | 7 | 38 |\n\n" +
	"```go\nfor _, item := range items {\n\tsum += item.Price * item.Count // a line that is too long for a phone\n}\n```\n\n" +
	"- [x] Reproduce it\n- [ ] Add a test\n\n> Refunds use the same loop."

// spills is true of an element that reaches beyond the screen, and is not in something that is meant to scroll or clip.
const spills = `el => el.checkVisibility() && el.getBoundingClientRect().right > document.documentElement.clientWidth + 1 && !el.closest("pre, table, .clip")`

// unnamed is true of a control that a screen reader has no name for.
const unnamed = `el => el.checkVisibility() && !(el.ariaLabel || el.labels?.length || el.matches("a, button") && el.textContent.trim())`

// look checks the view on each screen, and saves it in each scheme if that was asked for.
func (p *page) look(name string) {
	p.T.Helper()
	for _, s := range []browse.Screen{browse.Phone, browse.Landscape, browse.Desktop} {
		p.Resize(s)
		p.Until(`innerWidth === %d && !$(".unparsed")`, s.Width)
		p.Assert(`!$$("body *").some(%s) && !$$("a, button, input, select, textarea").some(%s)`, spills, unnamed)
		if *screenshots == "" || browserFor(p.T) == browse.Firefox && !*allInFirefox {
			continue
		}
		for _, scheme := range []string{"dark", "light"} {
			p.Until(`!$(".steady:disabled")`)
			picture := p.Screenshot(scheme)
			p.Check(os.WriteFile(filepath.Join(*screenshots, fmt.Sprintf("%s-%s-%s.png", name, s.Name, scheme)), picture, 0o600))
		}
	}
}

func TestEveryViewFitsTheScreenAndNamesItsControls(t *testing.T) {
	p := newPage(t)
	p.proxy.apply(rewriting(p.Home, "/src/stats"))
	start := func(provider, title, prompt string) string {
		thread := rig.Must(p.CreateThread(p.Context(), record.CreateThread{Provider: provider, Cwd: p.Home, Title: title})).ID
		p.Prompt(thread, prompt)
		return thread
	}
	visit := func(address, selector, text, name string) {
		p.visit(address)
		p.See(selector, text)
		p.look(name)
	}
	visit("", ".sign-in", "reeve open", "sign-in")
	p.signIn("")
	visit("", ".empty", "Nothing waits", "empty")

	story := start("stub", "Fix the cart’s total", "tool 90; say "+quote(report)+"; spawn Check the refunds; tools 2; say They have it too.; return; ask go test ./shop")
	p.allow(p.Asked(story))
	p.Finish(story, "fail The model is overloaded.")
	fix := p.Asked(start("stub", "Count each item", edit))
	release := start("demo", "Prepare the release", "Prepare the next release, and delegate what you can.")
	for _, request := range p.Pending(release, 3) {
		if request.Command == "go test ./stats" {
			p.allow(request)
			p.Asked(request.Thread)
		} else if !request.Blocking {
			rig.Must(p.Answer(p.Context(), request.ID, record.Verdict{Decision: record.Allow, Answers: map[string][]string{"answer": {"v1.4.0"}}}))
		}
	}
	visit("threads/"+release, ".markdown", "v1.4.0", "thread")
	p.Finish(story, question)
	deploy := p.Asked(start("stub", "Deploy a preview", form))
	p.Prompt(deploy.Thread, "Then run the smoke tests.")

	visit("", ".card", "Where should the preview", "inbox")
	visit("requests/"+deploy.ID, ".more", "in the inbox", "form")
	visit("threads/"+deploy.Thread, ".queued", "Queued", "queue")
	visit("tree", ".forest", "govulncheck", "tree")
	visit("threads", ".threads", "Deploy", "threads")
	visit("new", "select", "stub", "new")
	p.visit("threads/" + story)
	p.Click("summary", "a tool")
	p.See(".markdown table", "Before")
	p.look("timeline")
	p.Click("[aria-label=More]", "")
	p.look("menu")
	p.Click(".menu button", "Settings")
	p.look("settings")
	p.visit("threads/" + release)
	p.Resize(browse.Phone)
	p.Click(".toggle-tree", "")
	p.look("thread-tree")

	p.allow(fix)
	visit("requests/"+fix.ID, ".outcome", "Answered elsewhere", "closed")
	p.visit("")
	p.proxy.offline()
	p.See(".banner", "Reconnecting")
	p.look("offline")
	p.Press(browse.Escape)
	p.Type("?")
	p.See("dialog", "Keyboard shortcuts")
	p.look("keys")
}
