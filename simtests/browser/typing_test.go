//go:build live && linux

package browser

import (
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/browse"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// wouldAllow selects a request and allows it, if it is taken for shortcuts.
const wouldAllow = "jkaja"

func TestTypingOnAfterItsFieldHasClosedIsNoShortcut(t *testing.T) {
	p := newPage(t)
	asked, other := p.asking(question), p.asking("ask rm -r build")
	p.signIn("")
	p.awaitAnswerable(other)
	p.Write(card(asked)+" [placeholder^=Another]", "Neither")
	rig.Must(p.Stop(p.Context(), asked.Thread))
	p.See(card(asked), "Withdrawn")
	p.outwait()
	p.Type(wouldAllow)
	p.expectPending(other)
	p.Assert(`$(%q).value === "Neither"`, card(asked)+" textarea")

	// Nor is it once the field has gone.
	p.Run(`document.activeElement.blur()`)
	p.MoveTo(5, 500)
	p.Until(`!$(%q)`, card(asked))
	p.Type(wouldAllow)
	p.See(".toasts", "shortcuts are off")
	p.expectPending(other)

	p.Press(browse.Escape)
	p.Type("ja")
	if got := p.closed(other).Decision; got != record.Allow {
		t.Errorf("after Escape, the request got %q", got)
	}
}

func TestTypingOnAfterStartGoesToTheNewThread(t *testing.T) {
	p := newPage(t)
	other := p.asking("ask rm -r build")
	p.signIn("new")
	p.Write("[name=prompt]", "ask one")
	reply := make(chan struct{})
	p.proxy.apply(on("/v1/threads", after(t, reply)))
	p.Click("button", "Start thread")
	p.Type("i" + wouldAllow)
	close(reply)
	p.Until(`$(".card [value=allow]:enabled") && document.activeElement === $(".composer textarea")`)
	p.Type(wouldAllow)
	p.Assert(`$(".composer textarea").value === %q`, wouldAllow)
	p.expectPending(other)
	p.expectPending(p.Asked(p.threadShown()))
}

func TestTypingWithNoFieldIsNoShortcut(t *testing.T) {
	p := newPage(t)
	request := p.asking("ask rm -r build")
	p.signIn("")
	p.awaitAnswerable(request)
	// ACP takes no note, the inbox has no composer, and no shortcut is "w".
	for _, keys := range []string{"jmas above", "cjava", "jwait"} {
		p.Press(browse.Escape)
		p.Type(keys)
		p.expectPending(request)
	}
}

func TestAKeyThatDoesNothingSaysWhy(t *testing.T) {
	p := newPage(t)
	request := p.asking("ask ls")
	p.signIn("")
	p.awaitAnswerable(request)
	for _, step := range []struct{ key, sign string }{
		{"a", "No request is selected"}, {"jj", "No request waits after"}, {"s", "does not offer that"}, {"m", "stub takes no note"},
	} {
		p.Type(step.key)
		p.See(".toasts", step.sign)
	}
	p.proxy.offline()
	p.awaitLink("down")
	p.Press(browse.Escape)
	p.Type("a")
	p.See(".toasts", "Not connected")
}

func TestAHalfTypedAnswerOutlastsNavigationAndAReload(t *testing.T) {
	p := newPage(t)
	asked, elicited := p.asking(question), p.asking(form)
	p.signIn("")
	p.Write(card(asked)+" [placeholder^=Another]", "One line")
	p.Press(browse.ShiftEnter)
	p.Type("and another")
	p.Click(card(asked)+" button", "Note")
	p.Type("by the way")
	p.Click(card(elicited)+" label", "America")
	p.Write(card(elicited)+" [type=number]", "3")

	p.visit("threads/" + elicited.Thread)
	p.Until(`$(".dock [type=number]").value === "3"`)
	p.Reload()
	p.Click(card(elicited)+" button", "Answer")
	if got := string(p.closed(elicited).Content); got != `{"region":"us","replicas":3}` {
		t.Errorf("the content is %s", got)
	}
	p.visit("")
	p.Click(card(asked)+" button", "Answer")
	if got := p.closed(asked); quote(got.Answers) != `{"answer":["One line\nand another"]}` || got.Message != "by the way" {
		t.Errorf("the answer is %+v", got.Verdict)
	}
}
