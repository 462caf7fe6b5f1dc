//go:build live && linux

package browser

import (
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// doubleClick lets the page do all that the first click leads to, until a condition holds, and only then gives the second.
func (p *page) doubleClick(selector, text, firstIsDone string) {
	p.T.Helper()
	p.Point(selector, text)
	p.Run(`await drawn(); const later = Date.now() + 1000; Date.now = () => later`)
	x, y := p.Click(selector, text)
	p.Until("%s", firstIsDone)
	p.Assert(`await drawn() && document.elementFromPoint(%v, %v).closest("button") !== aim && document.elementFromPoint(%[1]v, %[2]v).closest("button")`, x, y)
	p.ClickAt(x, y, 2)
	p.Run(`await fetch("healthz"); await drawn()`)
}

func (p *page) expectStops(want int) {
	p.T.Helper()
	if got := p.proxy.pathsEndingIn("/stop"); len(got) != want {
		p.T.Errorf("the page stopped %v", got)
	}
}

func TestADoubleClickOnStopSparesTheRowThatTakesItsPlace(t *testing.T) {
	p := newPage(t)
	thread := p.Thread()
	p.Prompt(thread, "spawn First; return; spawn Second; return; spawn A; return; spawn B; return; spawn C; return; spawn D; return; spawn E; return; hang")
	p.signIn("threads/" + thread)
	p.Until(`$$("[data-kind=subagent]").length === 7`)
	for _, later := range rig.Must(p.Tree(p.Context(), thread)).Subagents[2:] { // they fill the tree's room for what has ended
		rig.Must(p.Stop(p.Context(), later.ID))
	}
	p.Until(`$$("[data-kind=subagent] .stop").length === 2`)
	p.doubleClick(`[aria-label="Stop subagent: First"]`, "", `!find("[data-kind=subagent]", "First")`)
	p.expectStops(1)
}

func TestADoubleClickOnCancelRemovesOneMessage(t *testing.T) {
	p := newPage(t)
	thread := p.Thread()
	p.Prompt(thread, "tools 40; hang")
	p.Prompt(thread, "say one")
	p.signIn("threads/" + thread)
	p.See("summary", "tool 39")
	p.Prompt(thread, "say two")
	p.doubleClick(`[aria-label="Cancel run: say two"]`, "", `$$(".prompt.queued").length === 1`)
	p.expectStops(1)
}

func TestADoubleClickInAMenuSparesWhatIsBeneathIt(t *testing.T) {
	p := newPage(t)
	thread := p.Thread()
	p.Finish(thread, "say ready")
	p.signIn("threads/" + thread)
	p.Click("[aria-label=More]", "")
	p.See(".menu button", "Compact") // it comes last, with the providers
	beneath := eval[[2]float64](p, `(box => [box.x + box.width / 2, box.y + box.height / 2])($(".tree .stop").getBoundingClientRect())`)
	// An entry that opens no dialog is put over the Stop, whatever the menu's order.
	p.Run(`$(".menu").style.translate = "0 " + (%v - find(".menu button", "Settle").getBoundingClientRect().top - 8) + "px";
		dispatchEvent(new Event("scroll"))`, beneath[1])
	p.Run(`await drawn(); const later = Date.now() + 1000; Date.now = () => later`)
	p.ClickAt(beneath[0], beneath[1], 1)
	p.Until(`!$(".menu:popover-open") && document.elementFromPoint(%v, %v).closest(".tree .stop")`, beneath[0], beneath[1])
	p.ClickAt(beneath[0], beneath[1], 2)
	p.Run(`await fetch("healthz"); await drawn()`)
	p.expectStops(0)
}

func TestTheNextRequestIsShownFromItsStart(t *testing.T) {
	p := newPage(t)
	long := func(word string) string { return "ask " + quote(strings.Repeat("echo "+word+"\n", 60)) }
	first := p.asking(long("one") + "; " + long("two"))
	p.signIn("threads/" + first.Thread)
	p.Click(card(first)+" [value=allow]", "")
	p.closed(first)
	second := p.Asked(first.Thread)
	p.See(card(first), "Allowed")
	p.outwait()
	p.awaitAnswerable(second)
	p.Assert(`$(%q).getBoundingClientRect().top >= $(".dock").getBoundingClientRect().top`, card(second))

	// So is one that a key selects, from either side.
	third := p.asking(long("three"))
	p.visit("")
	p.awaitAnswerable(third)
	for _, step := range []struct {
		keys string
		want record.Request
	}{{"jj", third}, {"k", second}} {
		p.Type(step.keys)
		p.Assert(`(top => top >= 50 && top < innerHeight)($(%q).getBoundingClientRect().top)`, card(step.want)+":focus h2")
	}
}
