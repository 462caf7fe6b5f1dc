//go:build live && linux

package browser

import (
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
	"github.com/reeve-runtime/reeve/simtests/internal/stub"
)

// The stub's requests have no plan, so the proxy adds one.
func TestAPlanIsAChecklistAndItsCardHidesNothing(t *testing.T) {
	p := newPage(t)
	request := p.asking("update " + quote(object{"sessionUpdate": "plan", "entries": []object{
		{"content": "Reproduce it", "status": "completed"}, {"content": "Add a test", "status": "in_progress"}, {"content": markup("step"), "status": "pending"},
	}}) + "; permit " + quote(object{"kind": "other", "title": "Ready to code?"}))
	hidden := []string{`See [it](https://example.com/ "and push").`, "| a | b | and delete |", "[note]: <and publish>"}
	plan := report + "\n\n1. Tidy\u200b up\n2. " + markup("plan") + "\n\n" + hidden[0] + "\n\n| A | B |\n|-|-|\n" + hidden[1] + "\n\n" + hidden[2]
	p.proxy.apply(rewriting(`"decisions":`, `"plan":`+quote(plan)+`,"decisions":`))
	p.signIn("threads/" + request.Thread)
	p.See("summary", "Plan: 1 of 3 done")
	p.See(".checklist", "Done: Reproduce itUnder way: Add a testTo do: "+markup("step"))
	p.Assert(`!find("[data-kind=plan]", "[x]")`)
	p.See(".card .markdown h2", "What I found")
	p.See(".card .markdown a", "the guide (https://example.com/)")
	p.See(".card .markdown mark", `\u200b`)
	p.See(".card .markdown", markup("plan"))
	if got := eval[string](p, `$(".left-out pre").textContent`); got != strings.Join(hidden, "\n") {
		t.Errorf("the lines that are shown as written are:\n%s", got)
	}
	p.look("plan")
	p.visit("")
	p.See(".card .markdown h2", "What I found")
	p.Assert(`$$(".card :is(pre, table)").every(el => el.scrollWidth <= el.clientWidth)`)
	p.look("plan-card")
}

func TestAConversationIsImportedAndCompacted(t *testing.T) {
	p := newPage(t)
	p.writeFiles(p.Home, files{stub.Conversations: quote(object{"sessions": []object{
		{"sessionId": "old", "cwd": p.Home, "title": markup("title"), "updatedAt": "2026-01-02T03:04:05Z"},
		{"sessionId": "new", "cwd": p.Home, "title": "Fix the total", "updatedAt": "2026-02-03T04:05:06Z"},
	}})})
	list := func() {
		p.Until(`$("[name=provider] [value=stub]")`)
		p.choose("[name=provider]", "stub")
		p.Click("button", "List conversations")
	}
	p.signIn("new")
	p.Click("a", "Import a conversation")
	p.See("h1", "Import")
	p.Write("[name=cwd]", "~")
	list()
	p.See(".listed li:last-child", markup("title"))
	p.Click(`[aria-label="Import: Fix the total"]`, "")
	p.See(".empty", "This goes on with a conversation")
	if got := get[record.Thread](p, p.threadShown()); got.Conversation != "new" || got.Title != "Fix the total" {
		t.Errorf("the thread is %+v", got)
	}

	p.Click("[aria-label=More]", "")
	p.Click(".menu button", "Compact")
	p.Write("[name=instructions]", "sums")
	p.Click("dialog button", "Compact")
	p.See(".prompt", "Compacting the conversationsums")
	p.See(".markdown", "compacted")

	p.visit("import")
	list()
	p.See(".listed li:first-child", "Open its thread")
	p.look("import")

	p.proxy.apply(rewriting(`"features":`, `"withheld":`))
	p.Reload()
	p.visit("new")
	p.Until(`$("[name=provider]").value === "stub"`)
	p.Assert(`await drawn() && !find("a", "Import") && !find("button", "List its models") && !find("label", "Effort") && $(".attach").title === "Attach text files"`)
	p.Run(handing + `paste(await png("shot.png"))`)
	p.See(".chip", "stub takes no images")
}

func TestAThreadThatIsOutsideIsTakenBack(t *testing.T) {
	p := newPage(t)
	p.OnLoad(`window.confirm = () => true`)
	thread := rig.Must(p.CreateThread(p.Context(), record.CreateThread{Cwd: p.Home, Title: "An editor’s agent", Outside: true})).ID
	back, ctx := make(chan error, 1), p.Context()
	go func() { back <- p.BePresent(ctx, thread) }()
	p.signIn("threads/" + thread)
	p.See(".heading .status", "Outside")
	p.See(".held", "runs outside Reeve")
	p.look("outside")
	p.Click(".held button", "Take back")
	p.Check(<-back)
	p.Until(`!$(".held") && find(".heading .status", "Idle")`)
}
