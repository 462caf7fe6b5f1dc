//go:build live && linux

package browser

import (
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/browse"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// The stub's questions have no descriptions, so the proxy adds them.
func TestAQuestionsOptionsAreDescribed(t *testing.T) {
	p := newPage(t)
	request := p.asking(question)
	p.proxy.apply(rewriting(`"SQLite"]`, `"SQLite"],"descriptions":["A server, for many writers.","One file."]`))
	p.signIn("")
	p.See(card(request)+" label", "SQLiteOne file.")
	p.look("options")
}

func TestALongPromptIsFoldedAndCanBeReadWhole(t *testing.T) {
	p := newPage(t)
	thread := p.Thread()
	p.Finish(thread, "say read;\n"+strings.Repeat("A line of the plan, which is long.\n", 600)+"The last line.")
	p.signIn("threads/" + thread)
	p.See(".prompt", "say read")
	p.Assert(`$(".prompt").offsetHeight < innerHeight / 2`)
	p.look("long-prompt")
	p.Click(".prompt button", "Show all")
	p.See(".prompt", "The last line.")
	p.Assert(`await drawn() && $(".prompt").getBoundingClientRect().top > 0`)
}

func TestListsKeepTheirNumbersAndLinksTheirFiles(t *testing.T) {
	p := newPage(t)
	thread := p.Thread()
	p.Finish(thread, "say "+quote("0. none\n1. one\n\nThen:\n\n998. many\n999. more\n1000. most\n\nSee [the total](shop/cart.go:12)."))
	p.signIn("threads/" + thread)
	p.Until(`$$("ol").map(list => list.start).join() === "0,998"`)
	p.Assert(`parseFloat(getComputedStyle($$("ol")[1]).paddingLeft) > 40`)
	p.See(".markdown p", "See the total (shop/cart.go:12).")
	p.look("lists")
}

func TestAPhoneReachesTheTreeAndTheParent(t *testing.T) {
	p := newPage(t)
	root := rig.Must(p.CreateThread(p.Context(), record.CreateThread{Cwd: p.Home, Title: "Parent"})).ID
	task := rig.Must(p.Delegate(p.Context(), root, record.Delegate{Task: "spawn Scout; ask ls", Title: "Child"}))
	p.Asked(task.ChildThread)
	for _, screen := range []browse.Screen{browse.Phone, browse.Landscape} {
		p.Resize(screen)
		p.signIn("tree")
		p.See(".tree", "Scout")
		p.Assert(`$$(".tree :is(a, button)").every(el => el.offsetHeight >= 44 && el.offsetWidth >= 44)`)
		p.visit("threads/" + task.ChildThread)
		p.Click(".back[aria-label='Parent thread']", "")
		p.See("h1", "Parent")
	}
}

func TestAPhoneOnItsSideHasRoomForTheTimeline(t *testing.T) {
	p := newPage(t)
	request := p.asking("tools 20; ask ls")
	p.Resize(browse.Landscape)
	p.signIn("threads/" + request.Thread)
	p.awaitAnswerable(request)
	p.Assert(`$(".timeline").offsetHeight > 0.65 * innerHeight && $("[value=allow]").getBoundingClientRect().bottom < innerHeight`)
}
