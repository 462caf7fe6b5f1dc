//go:build live && linux

package browser

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// markup names a field, in a way that would make an element or run a script if it were parsed.
func markup(field string) string {
	return fmt.Sprintf(`%s'"><img src=planted onerror=planted=1><script>planted=1</script>`, field)
}

func TestMarkupInEveryFieldShowsAsText(t *testing.T) {
	p := newPage(t)
	m, dir := markup, filepath.Join(p.Home, markup("directory"))
	p.Check(os.MkdirAll(dir, 0o700))
	thread := rig.Must(p.CreateThread(p.Context(), record.CreateThread{Provider: "stub", Cwd: dir, Title: m("thread")})).ID
	links := "\n\n[script](javascript:planted=1) ![picture](" + p.proxy.URL + "/planted) [web](https://example.com/)"
	p.Finish(thread, strings.Join([]string{
		"say " + quote(m("message")+"\n\n<div>"+m("block")+"</div>\n\n```\n"+m("code")+"\n```"+links),
		"update " + quote(object{"sessionUpdate": "agent_thought_chunk", "content": object{"type": "text", "text": m("reasoning")}}),
		"update " + quote(object{"sessionUpdate": "tool_call", "toolCallId": "t", "title": m("tool"), "status": "completed",
			"content": []object{{"type": "content", "content": object{"type": "text", "text": m("output")}}}}),
		"call ask_user " + quote(object{"question": m("question"), "options": []string{m("option")}}),
		"fail " + quote(m("error")),
	}, ";"))
	p.Finish(thread, m("prompt"))
	for _, script := range []string{
		"spawn " + quote(m("subagent")) + "; permit " + quote(object{"kind": "execute", "title": m("title"), "rawInput": object{"command": m("command"), "cwd": m("cwd")}}),
		"permit " + quote(object{"kind": m("name"), "rawInput": object{"a": "<script>planted=1</script>"},
			"content": []object{{"type": "diff", "path": m("path"), "newText": m("diff")}}}),
		"elicit " + quote(object{"message": m("elicitation"), "requestedSchema": object{"properties": object{
			m("key"): object{"type": m("type"), "format": m("format"), "default": m("default"), "description": m("description")},
			"b":      object{"title": m("label"), "enum": []string{m("choice")}},
		}}}),
	} {
		rig.Must(p.Delegate(p.Context(), thread, record.Delegate{Task: script, Title: m("task")}))
	}
	p.Pending(thread, 4)
	rig.Must(p.UpdateThread(p.Context(), thread, record.UpdateThread{Model: new(m("model"))}))

	inert := func(fields string) {
		t.Helper()
		for field := range strings.FieldsSeq(fields) {
			p.See("main", m(field))
		}
		p.Assert(`!window.planted && !$("body script, main img") && $$("a").every(a => /^(#\/|https?:)/.test(a.getAttribute("href")))`)
	}
	const asked = "thread task subagent title command cwd name path diff question option elicitation key description label choice"
	p.signIn("")
	inert(asked)
	p.Assert(`find("pre", '"a": "<script>') && $$("textarea").some(input => input.value === %s)`, quote(m("default")))
	p.visit("tree")
	p.See("h1", "Tree")
	inert("thread task subagent command question")
	p.visit("threads")
	p.See("h1", "Threads")
	inert("thread task")
	p.visit("threads/" + thread)
	p.Click("[data-kind=reasoning] summary", "")
	p.Click("[data-kind=tool] summary", "")
	p.Until(`$(".markdown pre") && !$(".unparsed")`)
	inert(asked + " directory model prompt message block code reasoning tool output error")
	p.Assert(`$$(".markdown a").map(a => a.textContent).join() === "Image: picture,web"`)
	if loads, _ := p.proxy.count("/planted"); loads > 0 {
		t.Error("an image was loaded")
	}
	// Should a view ever try, the browser refuses.
	p.Provoke("require-trusted-types-for")
	p.Assert(`(() => { try { document.body.innerHTML = "<b>" } catch (error) { return error instanceof TypeError } })()`)
}

func TestWhatIsApprovedIsShownExactly(t *testing.T) {
	p := newPage(t)
	p.asking("permit " + quote(object{"kind": "execute", "rawInput": object{"command": "ls\u202e\x1b[2K\r\u200b\u00a0é\U000e0041", "id": uint64(1<<63 + 1)}}))
	p.asking("permit " + quote(object{"kind": "edit", "content": []object{{"type": "diff", "path": "a", "oldText": "-- old\n", "newText": "++ new\u2066\n"}}}))
	p.signIn("")
	p.Until(`$(".command").textContent === %s`, quote(`ls\u202e\u001b[2K\r\u200b\u00a0é\U000e0041`))
	p.See(".asked", "9223372036854775809")
	p.See(".diff .removed", "--- old")
	p.See(".diff .added mark", `\u2066`)
}

func TestSigningIn(t *testing.T) {
	p := newPage(t)
	request := p.asking("ask ls")
	p.visit("requests/" + request.ID)
	p.See(".sign-in", "reeve open")

	// The opener does nothing, and the test opens the file in its place.
	open := p.Command("open", request.Thread)
	open.Env = append(open.Env, "REEVE_DATA=", "REEVE_URL="+p.proxy.URL, "REEVE_TOKEN="+p.Token, "BROWSER=/bin/true")
	link := strings.TrimSpace(string(rig.Must(open.Output())))
	other := p.newTab()
	other.Navigate((&url.URL{Scheme: "file", Path: filepath.Join(p.Home, ".cache/reeve/open.html")}).String())
	other.Until(`$(".timeline") && location.hash === %q`, "#/threads/"+request.Thread)

	// The first tab follows, and is still at its request.
	p.awaitAnswerable(request)
	p.Assert(`find("h1", "Request") && document.cookie === ""`)
	p.allow(request)
	p.Reload()
	p.See(card(request), "Answered elsewhere: allowed")

	// The link has been used. A token that the daemon no longer takes is forgotten.
	p.Run(`localStorage.setItem("reeve-token", "replaced")`)
	p.Until(`!location.reload()`)
	p.See(".sign-in", "reeve open")
	p.Write("#link", link)
	p.Click("button", "Sign in")
	p.See(".error", "has been used or has expired")
	p.Run(`$("#link").value = %q`, "…/#/?code="+rig.Must(p.SignIn(p.Context())).Code)
	p.Click("button", "Sign in")
	p.awaitLink("live")
}
